-- +goose Up

-- The answers to writes that came with a key. key_hash and receipt are hashes, and answer is
-- encrypted under the request itself. answer is NULL while the first request runs.
CREATE TABLE repeats (
    key_hash   BYTEA PRIMARY KEY,
    receipt    BYTEA,
    answer     BYTEA,
    claimed_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX repeats_by_receipt ON repeats (receipt) WHERE receipt IS NOT NULL;
CREATE INDEX repeats_by_expiry ON repeats (expires_at);

-- The key that a comment was sent with, so that sending it again makes no second one.
ALTER TABLE comments ADD COLUMN client_key TEXT NOT NULL DEFAULT '';
CREATE UNIQUE INDEX comments_by_client_key ON comments (author_id, client_key) WHERE client_key <> '';

-- The link that an admin or the operator made for a member to set a new password. A new one replaces it.
CREATE TABLE reset_links (
    member_id  BIGINT PRIMARY KEY REFERENCES members (id) ON DELETE CASCADE,
    hash       BYTEA  NOT NULL UNIQUE,
    expires_at BIGINT NOT NULL
);
