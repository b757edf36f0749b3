-- Ids are unique across tables, so an id alone finds its target.
-- name: Targets :many
SELECT p.id, CAST('post' AS TEXT) AS target_type, p.author_id, p.moderation, CAST(t.title AS TEXT) AS title, CAST(substr(t.summary || ' ' || t.body, 1, 5000) AS TEXT) AS body
FROM posts p JOIN post_texts t ON t.post_id = p.id WHERE p.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
UNION ALL
SELECT c.id, 'comment', c.author_id, c.moderation, '', c.body FROM comments c WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND NOT c.deleted
UNION ALL
SELECT u.id, 'user', u.id, u.moderation, u.display_name, u.bio FROM members u WHERE u.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND NOT u.deleted
UNION ALL
SELECT m.id, 'message', m.sender_id, m.moderation, '', m.body FROM messages m WHERE m.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
UNION ALL
SELECT l.id, 'link', l.owner_id, l.moderation, l.code, l.url || ' ' || l.title FROM links l WHERE l.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND l.state <> 'deleted'
UNION ALL
SELECT d.id, 'drop', d.seller_id, d.moderation, x.title, substr(x.description || ' ' || x.instructions || ' ' || x.delivery, 1, 5000)
FROM drops d JOIN drop_texts x ON x.drop_id = d.id WHERE d.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: AboveComment :one
SELECT p.author_id, t.title, CAST(coalesce(parent.author_id, 0) AS BIGINT) AS parent_author, CAST(coalesce(parent.body, '') AS TEXT) AS parent_body
FROM comments c JOIN posts p ON p.id = c.post_id JOIN post_texts t ON t.post_id = p.id LEFT JOIN comments parent ON parent.id = c.parent_id
WHERE c.id = $1;

-- Only what the reporter has kept of their own conversation.
-- name: BeforeMessage :many
SELECT e.sender_id, e.body FROM messages m
JOIN message_copies c ON c.member_id = @reporter AND c.other_id = m.sender_id AND c.number < m.number AND c.number >= m.number - 5
JOIN messages e ON e.id = c.message_id WHERE m.id = @id ORDER BY c.number;

-- A post that is not for everyone, or a comment on one, which nobody has reported.
-- name: CountSecret :one
SELECT count(*) FROM posts p WHERE p.id = coalesce((SELECT c.post_id FROM comments c WHERE c.id = @id), @id)
AND (p.visibility IN ('private', 'followers') OR p.chosen_visibility IN ('private', 'followers') AND p.moderation <> '' OR p.state = 'draft')
AND NOT EXISTS (SELECT 1 FROM reports r WHERE r.author_id = @author_id AND r.target_id = @id);

-- name: Uploads :many
SELECT media_id FROM media_uses WHERE holder_id = $1 LIMIT 12;

-- name: InsertReport :exec
INSERT INTO reports (id, target_type, target_id, author_id, reporter_id, reason, excerpt, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT DO NOTHING;

-- name: OpenReport :one
SELECT * FROM reports WHERE target_id = $1 AND reporter_id = $2 AND outcome = '';

-- name: Queue :many
SELECT CAST(0 AS BIGINT) AS rank, id FROM reports WHERE outcome = '' AND id > @after ORDER BY id LIMIT CAST(@n AS BIGINT);

-- name: Handled :many
SELECT CAST(0 AS BIGINT) AS rank, id FROM reports WHERE outcome <> '' AND id < @before ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- name: Reports :many
SELECT * FROM reports WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Close :exec
UPDATE reports SET outcome = $1 WHERE target_id = $2 AND outcome = '';

-- name: CloseAbout :exec
UPDATE reports SET outcome = $1 WHERE author_id = $2 AND outcome = '';

-- name: EraseAbout :exec
DELETE FROM reports WHERE author_id = $1;

-- The report itself still counts. An empty reason would pass for the filter's.
-- name: EraseReasons :exec
UPDATE reports SET reason = '…' WHERE reporter_id = $1;

-- name: Waiting :one
SELECT (SELECT count(*) FROM reports WHERE outcome = '') AS reports, (SELECT count(*) FROM members WHERE NOT approved AND activated) AS applicants;

-- name: ShownBy :many
SELECT x.id, x.target_type FROM (
    SELECT p.id, CAST('post' AS TEXT) AS target_type FROM posts p WHERE p.author_id = @member_id AND p.state = 'published' AND p.moderation <> 'removed'
    UNION ALL
    SELECT p.id, 'post' FROM posts p WHERE p.author_id = @member_id AND p.state IN ('draft', 'waiting') AND p.state <> 'draft' AND p.moderation <> 'removed'
    UNION ALL
    SELECT c.id, 'comment' FROM comments c JOIN posts p ON p.id = c.post_id
    WHERE c.author_id = @member_id AND NOT c.deleted AND c.moderation <> 'removed' AND p.state = 'published'
    UNION ALL
    SELECT m.id, 'message' FROM conversations s JOIN message_copies k ON k.member_id = s.other_id AND k.other_id = s.member_id AND k.incoming
    JOIN messages m ON m.id = k.message_id WHERE s.member_id = @member_id AND m.moderation <> 'removed'
    UNION ALL
    SELECT l.id, 'link' FROM links l WHERE l.owner_id = @member_id AND l.state <> 'deleted' AND l.moderation <> 'removed'
    UNION ALL
    SELECT d.id, 'drop' FROM drops d WHERE d.seller_id = @member_id AND d.moderation <> 'removed'
) x LIMIT 50;

-- name: InsertAction :exec
INSERT INTO staff_actions (id, staff_id, action, target_type, target_id, member_id, detail, at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: Log :many
SELECT CAST(0 AS BIGINT) AS rank, id FROM staff_actions WHERE id < @before ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- name: Actions :many
SELECT * FROM staff_actions WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- An id tells its time, so each of these reads only the recent end of its table.
-- name: Activity :many
SELECT CAST('members' AS TEXT) AS what, CAST(m.created_at / 86400000 AS BIGINT) AS day, count(*) AS n FROM members m WHERE m.id >= @first GROUP BY 2
UNION ALL
SELECT 'posts', p.published_at / 86400000, count(*) FROM posts p WHERE p.published_at >= @since AND p.state = 'published' AND p.visibility = 'public' GROUP BY 2
UNION ALL
SELECT 'comments', c.created_at / 86400000, count(*) FROM comments c WHERE c.id >= @first GROUP BY 2
UNION ALL
SELECT 'orders', o.created_at / 86400000, count(*) FROM orders o WHERE o.id >= @first GROUP BY 2
UNION ALL
SELECT 'reports', r.created_at / 86400000, count(*) FROM reports r WHERE r.id >= @first GROUP BY 2;
