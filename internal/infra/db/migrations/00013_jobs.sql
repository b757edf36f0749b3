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

-- What files was before a repair found some of them missing, so that the upload is whole again if they come back.
ALTER TABLE media ADD COLUMN files_before_loss TEXT NOT NULL DEFAULT '';

-- The backups that this database has been through. An archive that is not among them may hold what the database lacks.
CREATE TABLE backups (
    id BIGINT PRIMARY KEY
);
