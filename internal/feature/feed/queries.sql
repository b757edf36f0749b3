-- name: Following :many
SELECT p.published_at AS rank, p.id FROM relations r JOIN posts p ON p.author_id = r.other_id
WHERE r.member_id = @member_id AND r.kind = 'follow' AND p.state = 'published'
  AND (p.published_at, p.id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY p.published_at DESC, p.id DESC LIMIT CAST(@n AS BIGINT);
