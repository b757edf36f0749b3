-- +goose Up

-- owner_id is the admin who gave the address, or 0 once they are deleted. events has spaces between its names.
-- stopped is why it gets nothing, or empty. One server at a time sends to it, until leased_until. wake_at is when a
-- job will look at it again.
CREATE TABLE webhooks (
    id            BIGINT PRIMARY KEY,
    owner_id      BIGINT NOT NULL,
    url           TEXT   NOT NULL,
    description   TEXT   NOT NULL,
    events        TEXT   NOT NULL,
    secrets       BYTEA  NOT NULL,
    created_at    BIGINT NOT NULL,
    version       BIGINT NOT NULL DEFAULT 1,
    stopped       TEXT   NOT NULL DEFAULT '',
    failing_since BIGINT NOT NULL DEFAULT 0,
    leased_until  BIGINT NOT NULL DEFAULT 0,
    wake_at       BIGINT NOT NULL DEFAULT 0
);

-- A delivery holds ids and no payload, so the log keeps nothing that was deleted or hidden since.
-- failures counts the attempts since it was last queued.
CREATE TABLE webhook_deliveries (
    id           BIGINT PRIMARY KEY,
    webhook_id   BIGINT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    event_id     BIGINT NOT NULL,
    event_type   TEXT   NOT NULL,
    subject_id   BIGINT NOT NULL,
    happened_at  BIGINT NOT NULL,
    due_at       BIGINT NOT NULL,
    state        TEXT   NOT NULL DEFAULT 'pending',
    attempts     BIGINT NOT NULL DEFAULT 0,
    failures     BIGINT NOT NULL DEFAULT 0,
    attempted_at BIGINT NOT NULL DEFAULT 0,
    status       BIGINT NOT NULL DEFAULT 0,
    took         BIGINT NOT NULL DEFAULT 0,
    failure      TEXT   NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX webhook_deliveries_by_event ON webhook_deliveries (webhook_id, event_id, event_type);
CREATE INDEX webhook_deliveries_by_webhook ON webhook_deliveries (webhook_id, id);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (webhook_id, due_at, event_id, id) WHERE state = 'pending';
