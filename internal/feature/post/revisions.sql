-- name: Revisions :many
SELECT id, version, created_at, bytes, title FROM post_revisions WHERE post_id = $1 ORDER BY version DESC;

-- name: Revision :one
SELECT created_at, bytes, title, summary, body FROM post_revisions WHERE post_id = $1 AND version = $2;

-- name: LastSave :one
SELECT t.autosaved,
       CAST(coalesce((SELECT max(r.replaced_at) FROM post_revisions r WHERE r.post_id = t.post_id), 0) AS BIGINT)
           AS revised_at
FROM post_texts t WHERE t.post_id = $1;

-- name: InsertRevision :exec
INSERT INTO post_revisions (id, post_id, version, created_at, replaced_at, bytes, title, summary, body)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: DeleteRevision :exec
DELETE FROM post_revisions WHERE id = $1;

-- name: UploadsOf :many
SELECT media_id FROM media_uses WHERE holder_id = $1;
