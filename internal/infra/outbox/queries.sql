-- name: Insert :exec
INSERT INTO outbox (id, topic, class, consumers, payload, run_at) VALUES ($1, $2, $3, $4, $5, $6);

-- name: InsertSchedule :exec
INSERT INTO outbox (id, topic, class, payload, run_at) VALUES ($1, $2, $3, '{}', $4)
ON CONFLICT (id) DO UPDATE SET class = excluded.class;

-- name: InsertFollowUp :exec
INSERT INTO outbox (id, topic, class, consumer, consumers, payload, run_at, attempts, parked, given_up, last_error)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11);

-- name: Relayed :many
SELECT id FROM outbox WHERE relays > 0 AND class = $1 LIMIT $2;

-- name: PassBy :many
UPDATE outbox SET run_at = @now, relays = @relays
WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND relays > 0
RETURNING class;

-- name: Renew :exec
UPDATE outbox SET run_at = @run_at WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Delete :exec
DELETE FROM outbox WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: DeleteGivenUp :exec
DELETE FROM outbox WHERE given_up AND run_at < $1;

-- name: Reschedule :exec
UPDATE outbox SET run_at = $1, attempts = $2, last_error = $3 WHERE id = $4;

-- name: Backlog :one
SELECT count(*) FILTER (WHERE NOT parked AND (run_at <= $1 OR attempts > 0 OR relays > 0)) AS pending,
       count(*) FILTER (WHERE parked AND NOT given_up) AS parked
FROM outbox WHERE id > 0;

-- name: Unpark :execrows
UPDATE outbox SET parked = FALSE, attempts = 0, run_at = @now WHERE parked AND NOT given_up;
