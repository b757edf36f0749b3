-- name: Find :one
SELECT answer, claimed_at FROM repeats WHERE key_hash = $1 AND expires_at > $2;

-- name: Claim :execrows
INSERT INTO repeats (key_hash, receipt, claimed_at, expires_at) VALUES (@key_hash, @receipt, @now, @expires_at)
ON CONFLICT (key_hash) DO UPDATE
SET receipt = excluded.receipt, answer = NULL, claimed_at = excluded.claimed_at, expires_at = excluded.expires_at
WHERE repeats.expires_at <= excluded.claimed_at;

-- name: Retire :exec
DELETE FROM repeats WHERE receipt = $1 AND answer IS NOT NULL;

-- name: Finish :exec
UPDATE repeats SET answer = $1, expires_at = $2 WHERE key_hash = $3;

-- name: Release :exec
DELETE FROM repeats WHERE key_hash = $1 AND claimed_at = $2 AND answer IS NULL;

-- name: Expire :execrows
DELETE FROM repeats WHERE key_hash IN (SELECT r.key_hash FROM repeats r WHERE r.expires_at <= $1 LIMIT 200);
