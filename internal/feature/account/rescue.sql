-- name: PutResetLink :exec
INSERT INTO reset_links (member_id, hash, expires_at) VALUES ($1, $2, $3)
ON CONFLICT (member_id) DO UPDATE SET hash = excluded.hash, expires_at = excluded.expires_at;

-- name: ResetLink :one
SELECT m.username FROM reset_links l JOIN members m ON m.id = l.member_id WHERE l.hash = $1 AND l.expires_at > $2;

-- name: SpendResetLink :one
DELETE FROM reset_links WHERE hash = $1 AND expires_at > $2 RETURNING member_id;

-- name: DeleteResetLink :exec
DELETE FROM reset_links WHERE member_id = $1;

-- name: LostPassword :one
SELECT EXISTS (
    SELECT 1 FROM security_events e JOIN members m ON m.id = e.member_id
    WHERE e.member_id = $1 AND e.kind = 'password_removed' AND m.password_hash IS NULL
);
