-- name: Insert :exec
INSERT INTO webhooks (id, owner_id, url, description, events, secrets, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: All :many
SELECT * FROM webhooks ORDER BY id;

-- name: Get :one
SELECT * FROM webhooks WHERE id = $1;

-- name: Lock :one
UPDATE webhooks SET version = version WHERE id = $1 RETURNING *;

-- name: WantedEvents :many
SELECT events FROM webhooks WHERE stopped = '';

-- name: Update :exec
UPDATE webhooks SET owner_id = $2, url = $3, description = $4, events = $5, stopped = $6, failing_since = $7,
                    version = version + 1
WHERE id = $1;

-- name: SetSecrets :exec
UPDATE webhooks SET secrets = $2 WHERE id = $1;

-- name: SetFailingSince :exec
UPDATE webhooks SET failing_since = $2 WHERE id = $1;

-- name: Stop :exec
UPDATE webhooks SET stopped = $2, version = version + 1 WHERE id = $1;

-- name: SetLease :exec
UPDATE webhooks SET leased_until = $2 WHERE id = $1;

-- name: SetWake :exec
UPDATE webhooks SET wake_at = $2 WHERE id = $1;

-- name: Delete :exec
DELETE FROM webhooks WHERE id = $1;

-- name: Disown :many
UPDATE webhooks SET owner_id = 0 WHERE owner_id = $1 RETURNING *;

-- name: IsAdmin :one
SELECT EXISTS (SELECT 1 FROM members WHERE id = $1 AND role = 'admin' AND NOT deleted);

-- name: InsertDelivery :exec
INSERT INTO webhook_deliveries (id, webhook_id, event_id, event_type, subject_id, happened_at, due_at)
VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING;

-- name: NextDelivery :one
SELECT * FROM webhook_deliveries WHERE webhook_id = $1 AND state = 'pending' ORDER BY due_at, event_id, id LIMIT 1;

-- name: CountPending :one
SELECT count(*) FROM webhook_deliveries WHERE webhook_id = $1 AND state = 'pending';

-- name: Delivery :one
SELECT * FROM webhook_deliveries WHERE id = $1;

-- name: Deliveries :many
SELECT * FROM webhook_deliveries WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Log :many
SELECT CAST(id AS BIGINT) AS rank, id FROM webhook_deliveries
WHERE webhook_id = @webhook_id AND id < @before ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- name: RecordAttempt :exec
UPDATE webhook_deliveries
SET state = $2, due_at = $3, failures = $4, attempted_at = $5, status = $6, took = $7, failure = $8,
    attempts = attempts + 1
WHERE id = $1;

-- name: Skip :exec
UPDATE webhook_deliveries SET state = 'skipped' WHERE id = $1;

-- name: Requeue :exec
UPDATE webhook_deliveries SET state = 'pending', due_at = $2, failures = 0 WHERE id = $1;

-- name: OldestKept :one
SELECT id FROM webhook_deliveries WHERE webhook_id = @webhook_id ORDER BY id DESC LIMIT 1 OFFSET CAST(@n AS BIGINT);

-- A delivery that is over goes once it is beyond the log's length, and any once it is too old.
-- name: Prune :execrows
DELETE FROM webhook_deliveries WHERE id IN (
    SELECT d.id FROM webhook_deliveries d
    WHERE d.webhook_id = @webhook_id AND (d.id < @before AND d.state <> 'pending' OR d.due_at < @expired) LIMIT 500);

-- name: DeleteDeliveries :execrows
DELETE FROM webhook_deliveries WHERE id IN (SELECT d.id FROM webhook_deliveries d WHERE d.webhook_id = $1 LIMIT 500);

-- name: OrderChanges :many
SELECT c.id, c.order_id, c.state, c.cause, CAST(coalesce((
    SELECT p.state FROM order_changes p WHERE p.order_id = c.order_id AND p.step < c.step ORDER BY p.step DESC LIMIT 1
), '') AS TEXT) AS previous_state
FROM order_changes c WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) ORDER BY c.id;

-- name: SubscriptionChange :one
SELECT subscription_id, cause FROM subscription_changes WHERE id = $1;

-- name: Subscriber :one
SELECT owner_id, email, name, state FROM subscribers WHERE id = $1;

-- name: Report :one
SELECT target_type, target_id, author_id, reporter_id, reason, outcome, created_at FROM reports WHERE id = $1;
