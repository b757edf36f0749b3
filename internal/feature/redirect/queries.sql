-- name: ByPath :one
SELECT * FROM redirects WHERE path = $1;

-- name: Find :one
SELECT r.post_id, r.target, r.author_id,
       EXISTS (SELECT 1 FROM posts p WHERE p.id = r.post_id AND p.state = 'published') AS published,
       EXISTS (SELECT 1 FROM posts p WHERE p.id = r.post_id AND p.state = 'deleted') AS deleted
FROM redirects r WHERE r.path = $1;

-- An import takes a path only from a deleted post, or from a draft of the same author.
-- name: Claim :exec
INSERT INTO redirects (id, path, post_id, target, author_id) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (path) DO UPDATE SET post_id = excluded.post_id, target = excluded.target, author_id = excluded.author_id
WHERE redirects.author_id <> 0 AND EXISTS (
    SELECT 1 FROM posts p WHERE p.id = redirects.post_id
      AND (p.state = 'deleted' OR p.state <> 'published' AND p.author_id = excluded.author_id));

-- name: Put :exec
INSERT INTO redirects (id, path, post_id, target, author_id) VALUES ($1, $2, $3, $4, 0)
ON CONFLICT (path) DO UPDATE SET post_id = excluded.post_id, target = excluded.target, author_id = 0;

-- name: Clear :execrows
UPDATE redirects SET post_id = 0, target = '', author_id = 0 WHERE path = $1 AND (post_id <> 0 OR target <> '');

-- name: List :many
SELECT * FROM redirects
WHERE path > @after AND (post_id <> 0 OR target <> '') AND replace(path, CAST(@part AS TEXT), '') <> path
ORDER BY path LIMIT CAST(@n AS BIGINT);

-- name: EraseSome :execrows
DELETE FROM redirects WHERE id IN (SELECT r.id FROM redirects r WHERE r.author_id = $1 LIMIT 500);

-- name: ExportRedirects :many
SELECT id, path, post_id, target FROM redirects WHERE author_id = @member_id AND id > @after ORDER BY id LIMIT 1000;
