-- Ids are unique across tables, so an id alone finds its target.
-- name: Target :one
SELECT p.id, CAST('post' AS TEXT) AS target_type, p.author_id, p.moderation, CAST(t.title AS TEXT) AS title,
       CAST(t.summary AS TEXT) AS lead, CAST(t.body AS TEXT) AS markdown, CAST(t.tags AS TEXT) AS rest
FROM posts p JOIN post_texts t ON t.post_id = p.id WHERE p.id = @id
UNION ALL
SELECT c.id, 'comment', c.author_id, c.moderation, '', '', c.body, '' FROM comments c WHERE c.id = @id AND NOT c.deleted
UNION ALL
SELECT u.id, 'user', u.id, u.moderation, u.display_name, u.bio, '', '' FROM members u WHERE u.id = @id AND NOT u.deleted
UNION ALL
SELECT m.id, 'message', m.sender_id, m.moderation, '', m.body, '', '' FROM messages m WHERE m.id = @id
UNION ALL
SELECT l.id, 'link', l.owner_id, l.moderation, l.code, l.url || ' ' || l.title, '', '' FROM links l
WHERE l.id = @id AND l.state <> 'deleted'
UNION ALL
SELECT d.id, 'drop', d.seller_id, d.moderation, x.title, '', x.description, x.instructions || ' ' || x.delivery
FROM drops d JOIN drop_texts x ON x.drop_id = d.id WHERE d.id = @id;

-- name: AboveComment :one
SELECT p.author_id, t.title, CAST(coalesce(parent.author_id, 0) AS BIGINT) AS parent_author, CAST(coalesce(parent.body, '') AS TEXT) AS parent_body
FROM comments c JOIN posts p ON p.id = c.post_id JOIN post_texts t ON t.post_id = p.id LEFT JOIN comments parent ON parent.id = c.parent_id
WHERE c.id = $1;

-- Only what the reporter has kept of their own conversation.
-- name: BeforeMessage :many
SELECT e.sender_id, e.body FROM messages m
JOIN message_copies c ON c.member_id = @reporter AND c.other_id = m.sender_id AND c.number < m.number AND c.number >= m.number - 5
JOIN messages e ON e.id = c.message_id WHERE m.id = @id ORDER BY c.number;

-- A post that is not for everyone, or a comment on one.
-- name: CountSecret :one
SELECT count(*) FROM posts p WHERE p.id = coalesce((SELECT c.post_id FROM comments c WHERE c.id = @id), @id)
AND (CASE WHEN p.moderation = '' THEN p.visibility ELSE p.chosen_visibility END <> 'public' OR p.state = 'draft');

-- name: WasReported :one
SELECT EXISTS (SELECT 1 FROM reports WHERE author_id = $1 AND target_id = $2);

-- A drop's payment code has the negated id as its holder.
-- name: Uploads :many
SELECT DISTINCT media_id FROM media_uses WHERE holder_id IN (CAST(@holder AS BIGINT), 0 - CAST(@holder AS BIGINT)) ORDER BY media_id;

-- name: InsertReport :execrows
INSERT INTO reports (id, target_type, target_id, author_id, reporter_id, reason, excerpt, created_at, fingerprint, digest, author_name, context)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT DO NOTHING;

-- name: OpenReportsBy :many
SELECT id, digest, fingerprint FROM reports WHERE target_id = $1 AND reporter_id = $2 AND outcome = '' ORDER BY id;

-- name: OpenReports :one
SELECT count(*) FROM reports WHERE target_id = $1 AND outcome = '';

-- name: LockReports :exec
UPDATE reports SET outcome = outcome WHERE target_id = $1 AND outcome = '';

-- name: LastRemover :one
SELECT staff_id FROM staff_actions WHERE target_id = $1 AND action = 'remove' ORDER BY id DESC LIMIT 1;

-- name: WasHeld :one
SELECT EXISTS (SELECT 1 FROM reports WHERE author_id = $1 AND target_id = $2 AND reporter_id = 0 AND outcome = 'remove');

-- name: Queue :many
SELECT CAST(0 AS BIGINT) AS rank, id FROM reports WHERE outcome = '' AND id > @after ORDER BY id LIMIT CAST(@n AS BIGINT);

-- name: Handled :many
SELECT CAST(0 AS BIGINT) AS rank, id FROM reports WHERE outcome <> '' AND id < @before ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- name: Report :one
SELECT * FROM reports WHERE id = $1;

-- name: Close :many
UPDATE reports SET outcome = $1, context = '' WHERE target_id = $2 AND outcome = '' RETURNING id;

-- name: CloseAbout :many
UPDATE reports SET outcome = $1, context = '' WHERE author_id = $2 AND outcome = '' RETURNING id;

-- name: DeletedAuthors :many
SELECT DISTINCT m.id FROM reports r JOIN members m ON m.id = r.author_id
WHERE r.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND m.deleted;

-- name: EraseAbout :exec
DELETE FROM reports WHERE author_id = $1 AND (outcome <> '' OR reporter_id = 0);

-- The report itself still counts. An empty reason would pass for the filter's.
-- name: EraseReasons :exec
UPDATE reports SET reason = '…', context = '' WHERE reporter_id = $1;

-- name: OpenReasonsBy :many
SELECT id, CAST(substr(reason, 1, 20) AS TEXT) AS beginning FROM reports WHERE reporter_id = $1 AND outcome = '';

-- name: SetReason :exec
UPDATE reports SET reason = $2 WHERE id = $1;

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

-- name: ExportReports :many
SELECT id, target_type, target_id, reason, created_at FROM reports WHERE reporter_id = @member_id AND id > @after ORDER BY id LIMIT 500;
