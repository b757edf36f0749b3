-- name: Visits :many
SELECT post_id, comment_id FROM topic_visits
WHERE member_id = @member_id AND post_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: PutVisit :exec
INSERT INTO topic_visits (member_id, post_id, comment_id)
SELECT m.id, p.id, CAST(@comment AS BIGINT) FROM members m, posts p
WHERE m.id = @member_id AND NOT m.deleted AND p.id = @post_id AND p.state = 'published'
ON CONFLICT (member_id, post_id) DO UPDATE SET comment_id = excluded.comment_id
WHERE topic_visits.comment_id < excluded.comment_id;

-- What a member would read as new: neither their own, nor across a block.
-- name: UnreadComments :many
SELECT c.id FROM comments c
WHERE c.post_id = @post_id AND c.id > @since AND NOT c.deleted AND c.moderation = '' AND NOT c.author_hidden
  AND c.author_id <> @viewer
  AND NOT EXISTS (SELECT 1 FROM relations r WHERE r.member_id = @viewer AND r.other_id = c.author_id AND r.kind = 'block')
  AND NOT EXISTS (SELECT 1 FROM relations r WHERE r.member_id = c.author_id AND r.other_id = @viewer AND r.kind = 'block')
ORDER BY c.id LIMIT CAST(@n AS BIGINT);

-- name: Voices :many
SELECT id, post_id, author_id, guest_name FROM comments
WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND NOT deleted;

-- name: EraseVisitsOfMember :execrows
DELETE FROM topic_visits WHERE topic_visits.member_id = $1
  AND post_id IN (SELECT v.post_id FROM topic_visits v WHERE v.member_id = $1 LIMIT 500);

-- name: EraseVisitsOfPost :execrows
DELETE FROM topic_visits WHERE topic_visits.post_id = $1
  AND member_id IN (SELECT v.member_id FROM topic_visits v WHERE v.post_id = $1 LIMIT 500);

-- name: ExportVisits :many
SELECT post_id, comment_id FROM topic_visits WHERE member_id = @member_id AND post_id > @after
ORDER BY post_id LIMIT 1000;

-- name: Follow :execrows
INSERT INTO topic_follows (id, member_id, kind, subject, created_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING;

-- name: Unfollow :execrows
DELETE FROM topic_follows WHERE kind = $1 AND subject = $2 AND member_id = $3;

-- name: Follows :one
SELECT EXISTS (SELECT 1 FROM topic_follows WHERE kind = $1 AND subject = $2 AND member_id = $3);

-- name: TagExists :one
SELECT EXISTS (SELECT 1 FROM tags WHERE tag_key = $1);

-- name: CountFollows :one
SELECT count(*) FROM topic_follows WHERE member_id = $1;

-- name: Followed :many
SELECT CAST(0 AS BIGINT) AS rank, id FROM topic_follows WHERE member_id = @member_id AND id < @id
ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- name: FollowsByID :many
SELECT f.id, f.kind, f.subject, CAST(coalesce(t.name, f.subject) AS TEXT) AS name
FROM topic_follows f LEFT JOIN tags t ON f.kind = 'tag' AND t.tag_key = f.subject
WHERE f.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Followers :many
SELECT member_id FROM topic_follows
WHERE kind = @kind AND subject = @subject AND member_id > @after AND created_at <= @since
ORDER BY member_id LIMIT CAST(@n AS BIGINT);

-- name: EraseFollowsOfMember :exec
DELETE FROM topic_follows WHERE member_id = $1;

-- name: EraseFollowers :execrows
DELETE FROM topic_follows
WHERE id IN (SELECT f.id FROM topic_follows f WHERE f.kind = $1 AND f.subject = $2 LIMIT 500);

-- name: ExportFollows :many
SELECT id AS after_id, kind, subject, created_at FROM topic_follows WHERE member_id = @member_id AND id > @after
ORDER BY id LIMIT 1000;

-- name: Publication :one
SELECT p.author_id, p.section, p.published_at, t.tags FROM posts p JOIN post_texts t ON t.post_id = p.id
WHERE p.id = $1 AND p.state = 'published' AND p.chosen_visibility IN ('public', 'paid');

-- name: CommentTime :one
SELECT created_at FROM comments WHERE id = $1 AND NOT deleted;
