-- name: WasReported :one
SELECT EXISTS (SELECT 1 FROM reports WHERE author_id = $1 AND target_id = $2);

-- name: InsertReport :execrows
INSERT INTO reports (id, target_type, target_id, author_id, reporter_id, reason, excerpt, created_at, fingerprint,
                     digest, author_name, context)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT DO NOTHING;

-- name: OpenReportsBy :many
SELECT id, digest, fingerprint FROM reports WHERE target_id = $1 AND reporter_id = $2 AND outcome = '' ORDER BY id;

-- name: OpenReports :one
SELECT count(*) FROM reports WHERE target_id = $1 AND outcome = '';

-- name: LockReports :exec
UPDATE reports SET outcome = outcome WHERE target_id = $1 AND outcome = '';

-- name: LastRemover :one
SELECT staff_id FROM staff_actions WHERE target_id = $1 AND action = 'remove' ORDER BY id DESC LIMIT 1;

-- name: WasHeld :one
SELECT EXISTS (SELECT 1 FROM reports
    WHERE author_id = $1 AND target_id = $2 AND reporter_id = 0 AND outcome = 'remove');

-- name: Queue :many
SELECT CAST(0 AS BIGINT) AS rank, id FROM reports WHERE outcome = '' AND id > @after
ORDER BY id LIMIT CAST(@n AS BIGINT);

-- name: Handled :many
SELECT CAST(0 AS BIGINT) AS rank, id FROM reports WHERE outcome <> '' AND id < @before
ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- name: Report :one
SELECT * FROM reports WHERE id = $1;

-- name: Close :many
UPDATE reports SET outcome = $1, context = '' WHERE target_id = $2 AND outcome = '' RETURNING id;

-- name: CloseAbout :many
UPDATE reports SET outcome = $1, context = '' WHERE author_id = $2 AND outcome = '' RETURNING id;

-- name: DeletedAuthors :many
SELECT DISTINCT m.id FROM reports r JOIN members m ON m.id = r.author_id
WHERE r.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND m.deleted;

-- name: EraseAbout :exec
DELETE FROM reports WHERE author_id = $1 AND (outcome <> '' OR reporter_id = 0);

-- The report itself still counts. An empty reason would pass for the filter's.
-- name: EraseReasons :exec
UPDATE reports SET reason = '…', context = '' WHERE reporter_id = $1;

-- name: OpenReasonsBy :many
SELECT id, CAST(substr(reason, 1, 20) AS TEXT) AS beginning FROM reports WHERE reporter_id = $1 AND outcome = '';

-- name: SetReason :exec
UPDATE reports SET reason = $2 WHERE id = $1;

-- name: InsertAction :exec
INSERT INTO staff_actions (id, staff_id, action, target_type, target_id, member_id, detail, at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: Log :many
SELECT CAST(0 AS BIGINT) AS rank, id FROM staff_actions WHERE id < @before ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- name: Actions :many
SELECT * FROM staff_actions WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: ExportReports :many
SELECT id AS after_id, target_type, target_id, reason, created_at FROM reports
WHERE reporter_id = @member_id AND id > @after ORDER BY id LIMIT 500;
