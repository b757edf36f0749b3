-- name: Rules :many
SELECT * FROM filter_rules ORDER BY kind, pattern;

-- name: Put :one
INSERT INTO filter_rules (id, kind, pattern, hold) VALUES ($1, $2, $3, $4)
ON CONFLICT (kind, pattern) DO UPDATE SET hold = excluded.hold RETURNING id;

-- name: Delete :one
DELETE FROM filter_rules WHERE id = $1 RETURNING *;
