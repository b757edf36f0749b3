-- name: Insert :execrows
INSERT INTO reactions (post_id, member_id, kind, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: Delete :execrows
DELETE FROM reactions WHERE post_id = $1 AND member_id = $2 AND kind = $3;

-- name: OfMember :many
SELECT created_at AS rank, post_id AS id FROM reactions
WHERE member_id = @member_id AND kind = @kind AND (created_at, post_id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY created_at DESC, post_id DESC LIMIT CAST(@n AS BIGINT);

-- name: EraseSome :execrows
DELETE FROM reactions WHERE reactions.post_id = $1
  AND reactions.member_id IN (SELECT r.member_id FROM reactions r WHERE r.post_id = $1 LIMIT 500);

-- name: WrongPostLikes :many
SELECT id, stored, actual FROM (
    SELECT p.id, p.like_count AS stored,
           (SELECT count(*) FROM reactions r WHERE r.post_id = p.id AND r.kind = 'like') AS actual
    FROM posts p WHERE p.state = 'published'
) c WHERE stored <> actual;

-- name: WrongPostBookmarks :many
SELECT id, stored, actual FROM (
    SELECT p.id, p.bookmark_count AS stored,
           (SELECT count(*) FROM reactions r WHERE r.post_id = p.id AND r.kind = 'bookmark') AS actual
    FROM posts p WHERE p.state = 'published'
) c WHERE stored <> actual;

-- name: WrongMemberLikes :many
SELECT id, stored, actual FROM (
    SELECT m.id, m.like_count AS stored,
           (SELECT count(*) FROM posts p JOIN reactions r ON r.post_id = p.id
            WHERE p.author_id = m.id AND p.state = 'published' AND r.kind = 'like') AS actual
    FROM members m
) c WHERE stored <> actual;

-- name: ReactionsToErase :many
SELECT r.post_id, r.kind FROM reactions r JOIN posts p ON p.id = r.post_id
WHERE r.member_id = $1 AND p.state = 'published' LIMIT 50;

-- name: ExportReactions :many
SELECT post_id, kind, created_at FROM reactions
WHERE member_id = @member_id AND kind = @kind
  AND (created_at, post_id) > (CAST(@after_time AS BIGINT), CAST(@after AS BIGINT))
ORDER BY created_at, post_id LIMIT 1000;

-- name: PostAuthors :many
SELECT id, author_id FROM posts
WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND state = 'published';

-- name: HasLiked :one
SELECT EXISTS (SELECT 1 FROM reactions WHERE post_id = $1 AND member_id = $2 AND kind = 'like');
