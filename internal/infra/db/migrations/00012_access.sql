-- +goose Up

-- link_key opens a post while it is unlisted. '-' marks one that was shared without a key, and opens without one.
ALTER TABLE posts ADD COLUMN link_key TEXT NOT NULL DEFAULT '';
UPDATE posts SET link_key = '-'
WHERE state IN ('published', 'waiting') AND (visibility = 'unlisted' OR moderation <> '' AND chosen_visibility = 'unlisted');

-- The members who have used or been sent a post's key. Their bookmarks, messages and notifications lead to the post
-- for as long as that is still its key.
CREATE TABLE post_key_holders (
    member_id BIGINT NOT NULL REFERENCES members (id),
    post_id   BIGINT NOT NULL REFERENCES posts (id),
    link_key  TEXT   NOT NULL,
    PRIMARY KEY (member_id, post_id)
) /* WITHOUT ROWID */;

-- Only a follow that is approved opens posts for followers.
ALTER TABLE relations ADD COLUMN approved BOOLEAN NOT NULL DEFAULT TRUE;
CREATE INDEX relations_unapproved ON relations (other_id, created_at, member_id) WHERE NOT approved;
CREATE INDEX posts_for_followers ON posts (author_id) WHERE visibility = 'followers' OR chosen_visibility = 'followers';

-- author_hidden follows the author's ban, and keeps a comment out of the counts. The event sets it.
ALTER TABLE comments ADD COLUMN author_hidden BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX comments_withheld ON comments (post_id, parent_id) WHERE author_hidden OR moderation <> '';
INSERT INTO outbox (id, topic, payload, run_at)
SELECT id, 'ban.changed', '{"member":"' || CAST(id AS TEXT) || '"}', 0 FROM members WHERE banned_until > 0 AND NOT deleted;

-- The picture of a profile under moderation is not public.
UPDATE media_uses SET audience = 0 WHERE holder_id IN (SELECT id FROM members WHERE moderation <> '');
UPDATE media SET audience = 0, epoch = epoch + 1 WHERE id IN (SELECT avatar_id FROM members WHERE moderation <> '');

-- A fingerprint stands for all that a target said and showed at the time. digest adds the reason, so that only the
-- very same report is a repeat. context is JSON: what came before a comment or a message, while the report is open.
-- An open report is also the holder of its target's uploads.
ALTER TABLE reports ADD COLUMN fingerprint TEXT NOT NULL DEFAULT '';
ALTER TABLE reports ADD COLUMN digest TEXT NOT NULL DEFAULT '';
ALTER TABLE reports ADD COLUMN author_name TEXT NOT NULL DEFAULT '';
ALTER TABLE reports ADD COLUMN context TEXT NOT NULL DEFAULT '';
DROP INDEX reports_open;
CREATE UNIQUE INDEX reports_open ON reports (target_id, reporter_id, digest) WHERE outcome = '';
CREATE INDEX staff_actions_by_target ON staff_actions (target_id, id);

-- promised counts the free units that belong to the waiting list, while a large restock is being handed out.
ALTER TABLE drops ADD COLUMN promised BIGINT NOT NULL DEFAULT 0;

CREATE INDEX notifications_by_age ON notifications (updated_at);

-- An export reads these a page at a time.
DROP INDEX comment_likes_by_member;
CREATE INDEX comment_likes_by_member ON comment_likes (member_id, comment_id);

-- Earlier backups hold the keys that sign access tokens and the addresses of private files. New ones are made on first use.
DELETE FROM keys WHERE purpose IN ('access-token', 'media');
