-- name: Origins :many
SELECT o.post_id, o.site, o.source_key, o.digest, o.fingerprint, o.dated, o.modified, o.old_url, o.audience,
       o.series_name, o.series_id,
       CAST(coalesce(p.state, '') AS TEXT) AS state, CAST(coalesce(p.published_at, 0) AS BIGINT) AS published_at,
       CAST(coalesce(t.title, '') AS TEXT) AS title
FROM post_origins o LEFT JOIN posts p ON p.id = o.post_id LEFT JOIN post_texts t ON t.post_id = o.post_id
WHERE o.author_id = @author_id AND o.post_id > @after ORDER BY o.post_id LIMIT 1000;

-- name: Reserve :exec
INSERT INTO post_origins (post_id, author_id, site, source_key, digest) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT DO NOTHING;

-- name: ByKey :one
SELECT post_id FROM post_origins WHERE author_id = $1 AND site = $2 AND source_key = $3 AND source_key <> '';

-- name: SetKey :exec
UPDATE post_origins SET site = $1, source_key = $2 WHERE post_id = $3;

-- It changes nothing if another import has stored the post meanwhile.
-- name: Record :execrows
UPDATE post_origins SET digest = @digest, fingerprint = @fingerprint, dated = @dated, modified = @modified,
    old_url = @old_url, audience = @audience, series_name = @series_name, series_id = @series_id
WHERE post_id = @post_id AND fingerprint = @earlier;

-- name: UploadOf :one
SELECT upload_id FROM imported_files WHERE author_id = $1 AND digest = $2;

-- name: PutUpload :exec
INSERT INTO imported_files (author_id, digest, upload_id) VALUES ($1, $2, $3)
ON CONFLICT (author_id, digest) DO UPDATE SET upload_id = excluded.upload_id;

-- name: EraseOrigins :execrows
DELETE FROM post_origins WHERE post_id IN (SELECT o.post_id FROM post_origins o WHERE o.author_id = $1 LIMIT 500);

-- name: EraseFiles :execrows
DELETE FROM imported_files WHERE imported_files.author_id = $1
  AND digest IN (SELECT f.digest FROM imported_files f WHERE f.author_id = $1 LIMIT 500);
