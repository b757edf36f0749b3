-- +goose Up

-- The key that a post was sent with, so that sending it again makes no second
-- one. version is the post's after the last write that came with the key.
CREATE TABLE post_keys (
    author_id  BIGINT NOT NULL,
    client_key TEXT COLLATE "C" NOT NULL,
    post_id    BIGINT NOT NULL UNIQUE,
    version    BIGINT NOT NULL DEFAULT 1,
    PRIMARY KEY (author_id, client_key)
) /* WITHOUT ROWID */;
