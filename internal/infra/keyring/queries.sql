-- name: NewestKey :one
SELECT key_id, material, encrypted FROM keys WHERE purpose = $1 ORDER BY generation DESC LIMIT 1;

-- name: InsertFirstKey :exec
INSERT INTO keys (purpose, generation, key_id, material, encrypted) VALUES ($1, 1, $2, $3, $4)
ON CONFLICT DO NOTHING;

-- name: AllKeys :many
SELECT purpose, key_id, material, encrypted FROM keys;

-- name: EncryptKey :exec
UPDATE keys SET material = $1, encrypted = TRUE WHERE key_id = $2 AND NOT encrypted;

-- name: ReplaceKey :exec
UPDATE keys SET material = $1, encrypted = $2 WHERE key_id = $3;

-- name: DeleteKey :exec
DELETE FROM keys WHERE key_id = $1;
