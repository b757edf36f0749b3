-- name: Options :one
SELECT version, options, access FROM policy;

-- name: Access :one
SELECT access FROM policy;

-- name: SetOptions :execrows
UPDATE policy SET options = $1, access = $2, version = version + 1 WHERE version = $3;

-- name: Lock :exec
UPDATE policy SET version = version;
