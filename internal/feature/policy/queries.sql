-- name: Options :one
SELECT version, options FROM policy;

-- name: SetOptions :execrows
UPDATE policy SET options = $1, version = version + 1 WHERE version = $2;
