-- name: AddViews :execrows
INSERT INTO post_views (post_id, day, views, bots)
SELECT p.id, CAST(@day AS BIGINT), CAST(@views AS BIGINT), CAST(@bots AS BIGINT) FROM posts p
WHERE p.id = @post_id AND p.state = 'published'
ON CONFLICT (post_id, day) DO UPDATE SET views = post_views.views + excluded.views, bots = post_views.bots + excluded.bots;

-- name: Hosts :many
SELECT host FROM post_referrers WHERE post_id = $1 AND month = $2;

-- name: AddReferrer :exec
INSERT INTO post_referrers (post_id, month, host, views) VALUES ($1, $2, $3, $4)
ON CONFLICT (post_id, month, host) DO UPDATE SET views = post_referrers.views + excluded.views;

-- name: Days :many
SELECT day, views, bots FROM post_views WHERE post_id = $1 ORDER BY day;

-- name: Referrers :many
SELECT host, views FROM post_referrers WHERE post_id = $1;

-- name: ViewedPosts :many
SELECT p.id FROM posts p
WHERE p.author_id = $1 AND p.state = 'published' AND EXISTS (SELECT 1 FROM post_views v WHERE v.post_id = p.id);

-- name: EraseDays :exec
DELETE FROM post_views WHERE post_id = $1;

-- name: EraseReferrers :exec
DELETE FROM post_referrers WHERE post_id = $1;
