-- +goose Up

-- scopes is a list of names with spaces between them. A time of 0 is never.
CREATE TABLE api_keys (
    id           BIGINT PRIMARY KEY,
    member_id    BIGINT NOT NULL REFERENCES members (id),
    name         TEXT   NOT NULL,
    scopes       TEXT   NOT NULL,
    hash         BYTEA  NOT NULL,
    created_at   BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL,
    last_used_at BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX api_keys_by_member ON api_keys (member_id, id);
