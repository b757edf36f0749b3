-- name: Insert :exec
INSERT INTO outbox (id, topic, payload, run_at) VALUES ($1, $2, $3, $4);

-- name: InsertSchedule :exec
INSERT INTO outbox (id, topic, payload, run_at) VALUES ($1, $2, '{}', $3) ON CONFLICT DO NOTHING;

-- name: InsertRetry :exec
INSERT INTO outbox (id, topic, consumer, payload, run_at, attempts, parked, last_error)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: AnyDue :one
SELECT EXISTS (SELECT 1 FROM outbox WHERE NOT parked AND run_at <= $1);

-- name: Take :many
UPDATE outbox SET run_at = @run_at, attempts = attempts + 1, relays = 0
WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND relays > 0
RETURNING id, topic, consumer, payload, attempts;

-- name: Relayed :many
SELECT id FROM outbox WHERE relays > 0 LIMIT $1;

-- name: Delete :exec
DELETE FROM outbox WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Reschedule :exec
UPDATE outbox SET run_at = $1, attempts = $2, last_error = $3 WHERE id = $4;

-- name: Backlog :one
SELECT count(*) FILTER (WHERE NOT parked AND (run_at <= $1 OR attempts > 0 OR relays > 0)) AS pending,
       count(*) FILTER (WHERE parked) AS parked
FROM outbox WHERE id > 0;

-- name: Failed :many
SELECT id, topic, consumer, payload, attempts, parked, last_error
FROM outbox WHERE last_error <> '' ORDER BY parked DESC, id LIMIT $1;

-- name: Unpark :execrows
UPDATE outbox SET parked = FALSE, attempts = 0, run_at = @now WHERE parked;
