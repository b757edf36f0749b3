-- name: Runs :many
SELECT r.id, r.kind, r.place, r.state, r.name, r.bytes, r.failure, r.cause, r.cause_value, r.at,
       EXISTS (SELECT 1 FROM backups b WHERE b.id = r.id) AS replaceable
FROM backup_runs r ORDER BY r.id DESC;

-- name: InsertRun :exec
INSERT INTO backup_runs (id, kind, place, state, at) VALUES ($1, $2, $3, 'waiting', $4);

-- name: UpdateRun :exec
UPDATE backup_runs SET state = $2, name = $3, bytes = $4, failure = $5, at = $6, cause = $7, cause_value = $8
WHERE id = $1;

-- name: DeleteRun :exec
DELETE FROM backup_runs WHERE id = $1;

-- name: DeleteRuns :exec
DELETE FROM backup_runs;

-- name: Time :one
SELECT at FROM upkeep_times WHERE name = $1;

-- name: AdvanceTime :execrows
INSERT INTO upkeep_times (name, at) VALUES (@name, @now)
ON CONFLICT (name) DO UPDATE SET at = @now WHERE upkeep_times.at <= @before OR upkeep_times.at > @now;
