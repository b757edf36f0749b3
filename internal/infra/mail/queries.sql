-- name: Insert :exec
INSERT INTO letters (id, sealed, created_at, expires_at) VALUES ($1, $2, $3, $4);

-- name: Letter :one
SELECT * FROM letters WHERE id = $1;

-- name: Delete :exec
DELETE FROM letters WHERE id = $1;

-- name: DeleteShortLived :exec
DELETE FROM letters WHERE expires_at - created_at <= CAST(@life AS BIGINT);
