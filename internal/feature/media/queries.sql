-- name: Insert :exec
INSERT INTO media (id, owner_id, purpose, state, bytes, files, created_at, keep_until, due_at)
VALUES (@id, @owner_id, @purpose, 'pending', @bytes, @files, @created_at, @keep_until, @keep_until);

-- name: Stored :one
SELECT CAST(coalesce(sum(bytes), 0) AS BIGINT) FROM media WHERE owner_id = $1;

-- name: Rows :many
SELECT * FROM media WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Row :one
SELECT * FROM media WHERE id = $1;

-- name: Lock :one
UPDATE media SET epoch = epoch WHERE id = $1 RETURNING *;

-- name: Advance :execrows
UPDATE media SET state = @state, bytes = @bytes, files = @files, duration = @duration, failure = @failure,
    due_at = @due_at
WHERE id = @id AND state = @was AND lease_id = @lease_id;

-- name: NextVideo :one
SELECT id FROM media WHERE state = 'processing' AND lease_until <= $1 ORDER BY id LIMIT 1;

-- name: Claim :one
UPDATE media SET lease_id = @lease_id, lease_until = @until, tries = tries + 1, progress = 0
WHERE id = @id AND state = 'processing' AND lease_until <= @now RETURNING *;

-- name: Renew :execrows
UPDATE media SET lease_until = @until, progress = @progress, tries = tries - @refund
WHERE id = @id AND state = 'processing' AND lease_id = @lease_id;

-- name: UsedByHolder :many
SELECT media_id FROM media_uses WHERE holder_id = $1;

-- name: PutUse :exec
INSERT INTO media_uses (holder_id, media_id, audience) VALUES ($1, $2, $3)
ON CONFLICT (holder_id, media_id) DO UPDATE SET audience = excluded.audience;

-- name: DeleteUse :exec
DELETE FROM media_uses WHERE holder_id = $1 AND media_id = $2;

-- name: Uses :one
SELECT count(*) AS uses, CAST(coalesce(max(audience), 0) AS BIGINT) AS audience FROM media_uses WHERE media_id = $1;

-- name: SetAudience :exec
UPDATE media SET audience = $1, epoch = $2, keep_until = $3, due_at = $4 WHERE id = $5;

-- name: Due :many
SELECT id FROM media WHERE due_at > 0 AND due_at <= $1 ORDER BY due_at LIMIT 50;

-- name: MarkGone :exec
UPDATE media SET state = 'gone', bytes = 0, files = '[]', due_at = $1 WHERE id = $2;

-- name: Reschedule :exec
UPDATE media SET due_at = @next WHERE id = @id AND due_at = @due_at;

-- name: Delete :exec
DELETE FROM media WHERE id = $1;

-- name: After :many
SELECT * FROM media WHERE id > $1 ORDER BY id LIMIT 500;

-- name: ExpireAllOfOwner :exec
UPDATE media SET keep_until = @now, due_at = @now WHERE owner_id = @owner_id;

-- name: SetFiles :execrows
UPDATE media SET state = @state, bytes = @bytes, files = @files, failure = @failure, files_before_loss = @before_loss,
    due_at = @due_at
WHERE id = @id AND files = @old_files AND state IN ('ready', 'failed');

-- name: CountReady :one
SELECT count(*) FROM media WHERE state = 'ready';

-- name: ExportUploads :many
SELECT id FROM media WHERE owner_id = $1 AND state = 'ready' ORDER BY id;

-- name: UsedBy :many
SELECT DISTINCT media_id FROM media_uses WHERE holder_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
ORDER BY media_id;

-- name: Tracks :many
SELECT id, media_id, language FROM subtitles WHERE media_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
ORDER BY media_id, language;

-- name: TrackText :one
SELECT vtt FROM subtitles WHERE id = $1;

-- name: CountOtherTracks :one
SELECT count(*) FROM subtitles WHERE media_id = $1 AND language <> $2;

-- name: PutTrack :exec
INSERT INTO subtitles (id, media_id, language, vtt) VALUES ($1, $2, $3, $4)
ON CONFLICT (media_id, language) DO UPDATE SET id = excluded.id, vtt = excluded.vtt WHERE subtitles.vtt <> excluded.vtt;

-- name: DeleteTrack :exec
DELETE FROM subtitles WHERE media_id = $1 AND language = $2;

-- name: DeleteTracks :exec
DELETE FROM subtitles WHERE media_id = $1;
