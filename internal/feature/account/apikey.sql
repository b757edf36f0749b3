-- name: InsertAPIKey :exec
INSERT INTO api_keys (id, member_id, name, scopes, hash, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: APIKey :one
SELECT k.member_id, k.scopes, k.hash, k.expires_at, k.last_used_at, m.role, m.muted_until, m.mute_reason,
       m.created_at AS joined_at, m.banned_until, m.ban_reason
FROM api_keys k JOIN members m ON m.id = k.member_id WHERE k.id = $1;

-- name: APIKeys :many
SELECT * FROM api_keys WHERE member_id = $1 ORDER BY id DESC;

-- name: APIKeyIDs :many
SELECT id FROM api_keys WHERE member_id = $1;

-- name: TouchAPIKey :exec
UPDATE api_keys SET last_used_at = @now WHERE id = @id AND last_used_at < @now;

-- name: DeleteAPIKey :one
DELETE FROM api_keys WHERE id = $1 AND member_id = $2 RETURNING name;

-- name: DeleteAPIKeys :many
DELETE FROM api_keys WHERE member_id = $1 RETURNING id;
