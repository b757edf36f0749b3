-- name: Reported :one
SELECT moderation, display_name, bio, links FROM members WHERE id = $1 AND NOT deleted;
