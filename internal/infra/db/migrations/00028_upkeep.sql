-- +goose Up

-- The backups that the server takes by itself. It deletes no file that is not named here.
CREATE TABLE backup_runs (
    id      BIGINT PRIMARY KEY,
    kind    TEXT   NOT NULL,
    place   TEXT   NOT NULL,
    state   TEXT   NOT NULL,
    name    TEXT   NOT NULL DEFAULT '',
    bytes   BIGINT NOT NULL DEFAULT 0,
    failure TEXT   NOT NULL DEFAULT '',
    at      BIGINT NOT NULL
);

-- When backups were first scheduled, and when the admins were last told of each kind of trouble.
CREATE TABLE upkeep_times (
    name TEXT   PRIMARY KEY,
    at   BIGINT NOT NULL
);
