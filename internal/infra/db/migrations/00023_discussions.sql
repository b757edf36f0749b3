-- +goose Up

ALTER TABLE sections ADD COLUMN staff_only BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE sections ADD COLUMN tier_id BIGINT NOT NULL DEFAULT 0;

-- A comment stays marked while it is withheld, so that it has its place again when it is restored.
ALTER TABLE comments ADD COLUMN accepted BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE comments ADD COLUMN pinned BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE comments ADD COLUMN picture_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE comments ADD COLUMN edited_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE comments ADD COLUMN version BIGINT NOT NULL DEFAULT 1;
CREATE INDEX comments_shown ON comments (post_id, id) WHERE NOT deleted AND moderation = '' AND NOT author_hidden;
CREATE INDEX comments_liked ON comments (post_id, parent_id, like_count DESC, id) WHERE like_count > 0;
CREATE INDEX comments_marked ON comments (post_id) WHERE accepted OR pinned;

ALTER TABLE posts ADD COLUMN question BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE posts ADD COLUMN topic_locked BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE posts ADD COLUMN topic_pinned BOOLEAN NOT NULL DEFAULT FALSE;
-- These follow from the comments that are shown. active_at is the time of the last one, or else of publication.
ALTER TABLE posts ADD COLUMN answer_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE posts ADD COLUMN pinned_comment_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE posts ADD COLUMN last_comment_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE posts ADD COLUMN active_at BIGINT NOT NULL DEFAULT 0;
UPDATE posts SET last_comment_id = coalesce((
    SELECT max(c.id) FROM comments c
    WHERE c.post_id = posts.id AND NOT c.deleted AND c.moderation = '' AND NOT c.author_hidden), 0)
WHERE comment_count > 0;
UPDATE posts SET active_at = coalesce((
    SELECT c.created_at FROM comments c
    WHERE c.id = posts.last_comment_id AND c.created_at > posts.published_at), published_at);

DROP INDEX posts_by_section;
DROP INDEX videos_by_section;
CREATE INDEX posts_by_section ON posts (section, published_at, id)
    WHERE state = 'published' AND visibility IN ('public', 'paid', 'section');
CREATE INDEX videos_by_section ON posts (section, published_at, id)
    WHERE kind = 'video' AND state = 'published' AND visibility IN ('public', 'paid', 'section');
CREATE INDEX posts_active ON posts (active_at, id) WHERE state = 'published' AND visibility IN ('public', 'paid');
CREATE INDEX topics_active ON posts (section, active_at, id)
    WHERE section <> '' AND state = 'published' AND visibility IN ('public', 'paid', 'section');
CREATE INDEX topics_pinned ON posts (section) WHERE topic_pinned;
CREATE INDEX posts_unanswered ON posts (active_at, id)
    WHERE question AND answer_id = 0 AND state = 'published' AND visibility IN ('public', 'paid');
CREATE INDEX topics_unanswered ON posts (section, active_at, id)
    WHERE question AND answer_id = 0 AND state = 'published' AND visibility IN ('public', 'paid', 'section');

-- comment_id is the last comment that the post had when the member opened it.
CREATE TABLE topic_visits (
    member_id  BIGINT NOT NULL REFERENCES members (id),
    post_id    BIGINT NOT NULL REFERENCES posts (id),
    comment_id BIGINT NOT NULL,
    PRIMARY KEY (member_id, post_id)
) /* WITHOUT ROWID */;
CREATE INDEX topic_visits_by_post ON topic_visits (post_id);

-- subject is a post's id, a tag's key or a section's slug.
CREATE TABLE topic_follows (
    id         BIGINT PRIMARY KEY,
    member_id  BIGINT NOT NULL REFERENCES members (id),
    kind       TEXT   NOT NULL,
    subject    TEXT   COLLATE "C" NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX topic_follows_by_subject ON topic_follows (kind, subject, member_id);
CREATE INDEX topic_follows_by_member ON topic_follows (member_id, id);

-- New members with whom an established one has engaged.
CREATE TABLE welcomed_members (
    member_id BIGINT PRIMARY KEY REFERENCES members (id)
);

-- A member without a row has the default frequency. Whatever is older than covered_until is never mailed (again).
CREATE TABLE digests (
    member_id     BIGINT PRIMARY KEY REFERENCES members (id),
    frequency     TEXT   NOT NULL,
    token         TEXT   NOT NULL UNIQUE,
    covered_until BIGINT NOT NULL DEFAULT 0,
    sent_at       BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX conversations_unread_by_time ON conversations (last_at) WHERE unread > 0;
