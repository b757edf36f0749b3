-- +goose Up

-- Only the workers of a row's class claim it. They pass on what belongs to another class.
ALTER TABLE outbox ADD COLUMN class TEXT NOT NULL DEFAULT 'notification';
-- The consumers that the process which stored an event knew of, between spaces.
ALTER TABLE outbox ADD COLUMN consumers TEXT NOT NULL DEFAULT '';
-- A job that was given up is parked too, and stays only to be shown.
ALTER TABLE outbox ADD COLUMN given_up BOOLEAN NOT NULL DEFAULT FALSE;
DROP INDEX outbox_due;
CREATE INDEX outbox_due ON outbox (class, run_at) WHERE NOT parked;
CREATE INDEX outbox_given_up ON outbox (run_at) WHERE given_up;
