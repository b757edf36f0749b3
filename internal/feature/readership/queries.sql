-- It also locks the total, which whatever changes a post's views does first.
-- name: AddToTotal :execrows
INSERT INTO post_totals (post_id, views, bots)
SELECT p.id, CAST(@views AS BIGINT), CAST(@bots AS BIGINT) FROM posts p WHERE p.id = @post_id AND p.state = 'published'
ON CONFLICT (post_id) DO UPDATE SET views = post_totals.views + excluded.views, bots = post_totals.bots + excluded.bots;

-- name: Total :one
SELECT views, bots FROM post_totals WHERE post_id = $1;

-- name: EraseTotal :exec
DELETE FROM post_totals WHERE post_id = $1;

-- Where quarters can be detached, a total may exceed the days that are left, and is then the only record.
-- name: WrongViews :many
SELECT id, stored, actual FROM (
    SELECT p.id, CAST(coalesce(t.views, 0) AS BIGINT) AS stored, CAST(coalesce(v.views, 0) AS BIGINT) AS actual
    FROM posts p
    LEFT JOIN post_totals t ON t.post_id = p.id
    LEFT JOIN (SELECT post_id, sum(views) AS views FROM post_views GROUP BY post_id) v ON v.post_id = p.id
    WHERE p.state = 'published'
) c WHERE stored < actual OR stored > actual AND NOT CAST(@partitioned AS BOOLEAN);

-- name: AddViews :exec
INSERT INTO post_views (post_id, day, views, bots) VALUES ($1, $2, $3, $4)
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
WHERE p.author_id = $1 AND p.state = 'published' AND EXISTS (SELECT 1 FROM post_totals v WHERE v.post_id = p.id);

-- name: EraseDays :exec
DELETE FROM post_views WHERE post_id = $1;

-- name: EraseReferrers :exec
DELETE FROM post_referrers WHERE post_id = $1;

-- name: DaysOfAuthor :many
SELECT v.day, CAST(sum(v.views) AS BIGINT) AS views, CAST(sum(v.bots) AS BIGINT) AS bots
FROM posts p JOIN post_views v ON v.post_id = p.id
WHERE p.author_id = @author_id AND p.state = 'published' AND v.day >= @since GROUP BY v.day ORDER BY v.day;

-- name: MostViewed :many
SELECT p.id, CAST(sum(v.views) AS BIGINT) AS views
FROM posts p JOIN post_views v ON v.post_id = p.id
WHERE p.author_id = @author_id AND p.state = 'published' AND v.day >= @since AND v.views > 0
GROUP BY p.id ORDER BY 2 DESC, p.id DESC LIMIT CAST(@n AS BIGINT);

-- name: ViewsOf :many
SELECT post_id, views FROM post_totals WHERE post_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Figures :many
SELECT p.id, p.published_at, p.visibility, p.like_count, p.bookmark_count, p.comment_count, t.title, t.slug,
       CAST(coalesce((SELECT v.views FROM post_totals v WHERE v.post_id = p.id), 0) AS BIGINT) AS views
FROM posts p JOIN post_texts t ON t.post_id = p.id
WHERE p.author_id = @author_id AND p.state = 'published'
  AND (p.published_at, p.id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY p.published_at DESC, p.id DESC LIMIT 200;
