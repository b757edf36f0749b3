-- +goose Up

-- follows_version rises with each follow and unfollow, which outdates the
-- member's timelines.
ALTER TABLE members ADD COLUMN follows_version BIGINT NOT NULL DEFAULT 0;

CREATE INDEX comments_by_author ON comments (author_id, created_at, post_id) WHERE NOT deleted;

-- A member without a row has the defaults. interests is the tags read lately,
-- as JSON.
CREATE TABLE readers (
    member_id    BIGINT PRIMARY KEY REFERENCES members (id),
    share_likes  BOOLEAN NOT NULL DEFAULT TRUE,
    keep_history BOOLEAN NOT NULL DEFAULT TRUE,
    interests    TEXT    NOT NULL DEFAULT '[]'
);

-- Each change of the hot ranking makes a generation, named by its time. A
-- listing stays within the generation it began in: hot_posts holds each public
-- post's rank since some generation, and hot_history the ranks it had before.
CREATE TABLE hot_state (
    generation      BIGINT NOT NULL,
    tags_generation BIGINT NOT NULL
);
INSERT INTO hot_state (generation, tags_generation) VALUES (0, 0);

CREATE TABLE hot_posts (
    post_id   BIGINT PRIMARY KEY,
    author_id BIGINT NOT NULL,
    section   TEXT   NOT NULL,
    rank      BIGINT NOT NULL,
    since     BIGINT NOT NULL
);
CREATE INDEX hot_posts_by_rank ON hot_posts (rank, post_id);

CREATE TABLE hot_history (
    replaced  BIGINT NOT NULL,
    post_id   BIGINT NOT NULL,
    author_id BIGINT NOT NULL,
    rank      BIGINT NOT NULL,
    since     BIGINT NOT NULL,
    PRIMARY KEY (replaced, post_id)
) /* WITHOUT ROWID */;

-- The posts whose counts have changed since they were ranked.
CREATE TABLE hot_changes (
    post_id BIGINT PRIMARY KEY
);
INSERT INTO hot_changes (post_id) SELECT id FROM posts WHERE state = 'published';

CREATE TABLE hot_tags (
    tag_key TEXT   NOT NULL PRIMARY KEY,
    name    TEXT   NOT NULL,
    posts   BIGINT NOT NULL,
    rank    BIGINT NOT NULL
);
