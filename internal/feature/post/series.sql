-- name: Series :one
SELECT author_id, title, description, paid, tier_id FROM series WHERE id = $1;

-- name: SeriesPosts :many
SELECT post_id FROM series_posts WHERE series_id = $1 ORDER BY position;

-- name: SeriesBy :many
SELECT id FROM series WHERE author_id = $1 ORDER BY id DESC;

-- name: PutSeries :one
INSERT INTO series (id, author_id, title, title_key, description) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (author_id, title_key) DO UPDATE SET title_key = excluded.title_key RETURNING id;

-- name: LockSeries :one
UPDATE series SET title = title WHERE id = $1 AND author_id = $2 RETURNING id;

-- name: LockAnySeries :execrows
UPDATE series SET title = title WHERE id = $1;

-- name: RenameSeries :exec
UPDATE series SET title = $1, title_key = $2, description = $3 WHERE id = $4;

-- name: SetSeriesTier :exec
UPDATE series SET paid = $1, tier_id = $2 WHERE id = $3;

-- name: DeleteSeries :exec
DELETE FROM series WHERE id = $1;

-- name: EmptySeries :many
DELETE FROM series_posts WHERE series_id = $1 RETURNING post_id;

-- name: LeaveSeries :many
DELETE FROM series_posts WHERE post_id = $1 AND series_id <> $2 RETURNING series_id;

-- name: JoinSeries :exec
INSERT INTO series_posts (post_id, series_id, position)
VALUES (@post_id, @series_id, (SELECT coalesce(max(p.position), 0) + 1 FROM series_posts p WHERE p.series_id = @series_id));

-- name: SetPosition :exec
UPDATE series_posts SET position = $1 WHERE post_id = $2;
