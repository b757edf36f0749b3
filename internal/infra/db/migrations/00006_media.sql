-- +goose Up

-- A row exists before any file of its own and outlives the last, so no file is
-- ever without one. files and failure are JSON. bytes is what counts against the
-- owner's quota. audience is the widest among the uses, and epoch rises whenever
-- it narrows. The collector visits a row at due_at (0 is never), and takes it
-- away if nothing uses it after keep_until.
CREATE TABLE media (
    id          BIGINT PRIMARY KEY,
    owner_id    BIGINT NOT NULL REFERENCES members (id),
    purpose     TEXT   NOT NULL,
    state       TEXT   NOT NULL,
    bytes       BIGINT NOT NULL,
    files       TEXT   NOT NULL DEFAULT '[]',
    duration    BIGINT NOT NULL DEFAULT 0,
    failure     TEXT   NOT NULL DEFAULT '',
    progress    BIGINT NOT NULL DEFAULT 0,
    tries       BIGINT NOT NULL DEFAULT 0,
    lease_id    BIGINT NOT NULL DEFAULT 0,
    lease_until BIGINT NOT NULL DEFAULT 0,
    audience    BIGINT NOT NULL DEFAULT 0,
    epoch       BIGINT NOT NULL DEFAULT 0,
    created_at  BIGINT NOT NULL,
    keep_until  BIGINT NOT NULL,
    due_at      BIGINT NOT NULL
);
CREATE INDEX media_by_owner ON media (owner_id, bytes);
CREATE INDEX media_due ON media (due_at) WHERE due_at > 0;
CREATE INDEX media_processing ON media (id) WHERE state = 'processing';

-- A holder is a post, a drop or, for an avatar, a member.
CREATE TABLE media_uses (
    holder_id BIGINT NOT NULL,
    media_id  BIGINT NOT NULL REFERENCES media (id),
    audience  BIGINT NOT NULL,
    PRIMARY KEY (holder_id, media_id)
) /* WITHOUT ROWID */;
CREATE INDEX media_uses_by_media ON media_uses (media_id, audience);

ALTER TABLE members ADD COLUMN avatar_id BIGINT NOT NULL DEFAULT 0;

-- media holds the attached ids in order, joined by commas. cover_id is the
-- author's choice or 0, and shown_id what cards show.
ALTER TABLE post_texts ADD COLUMN media TEXT NOT NULL DEFAULT '';
ALTER TABLE post_texts ADD COLUMN cover_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE post_texts ADD COLUMN shown_id BIGINT NOT NULL DEFAULT 0;

DROP INDEX posts_drafts;
CREATE INDEX posts_unpublished ON posts (author_id, updated_at, id) WHERE state IN ('draft', 'waiting');
CREATE INDEX videos_public ON posts (published_at, id) WHERE kind = 'video' AND state = 'published' AND visibility = 'public';
CREATE INDEX videos_by_section ON posts (section, published_at, id) WHERE kind = 'video' AND state = 'published' AND visibility = 'public';
CREATE INDEX videos_by_author ON posts (author_id, published_at, id) WHERE kind = 'video' AND state = 'published';
