-- Migrations are written for PostgreSQL, in the subset that SQLite shares;
-- migrate.go lists the few spellings it changes. Times are Unix milliseconds.

-- +goose Up

-- A process holds a Snowflake node number until expires_at, and makes no id
-- with a later timestamp.
CREATE TABLE nodes (
    number     BIGINT PRIMARY KEY,
    holder     TEXT   NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE keys (
    purpose    TEXT    NOT NULL,
    generation BIGINT  NOT NULL,
    key_id     TEXT    NOT NULL,
    material   BYTEA   NOT NULL,
    encrypted  BOOLEAN NOT NULL,
    PRIMARY KEY (purpose, generation)
);

-- A row is due at run_at; claiming it moves run_at to the end of the lease.
-- An empty consumer means every subscriber of the topic. Rows with a negative
-- id are schedules, which are put back instead of deleted.
CREATE TABLE outbox (
    id         BIGINT PRIMARY KEY,
    topic      TEXT    NOT NULL,
    consumer   TEXT    NOT NULL DEFAULT '',
    payload    TEXT    NOT NULL,
    run_at     BIGINT  NOT NULL,
    attempts   BIGINT  NOT NULL DEFAULT 0,
    relays     BIGINT  NOT NULL DEFAULT 0, -- above 0 while the row is on its way to a worker
    parked     BOOLEAN NOT NULL DEFAULT FALSE,
    last_error TEXT    NOT NULL DEFAULT ''
);
CREATE INDEX outbox_due ON outbox (run_at) WHERE NOT parked;
