-- name: InsertMailing :exec
INSERT INTO mailings (id, owner_id, post_id, state) VALUES ($1, $2, $3, 'planned') ON CONFLICT DO NOTHING;

-- name: Unplan :exec
DELETE FROM mailings WHERE post_id = $1 AND owner_id = $2 AND state = 'planned';

-- name: StartIfPublished :execrows
UPDATE mailings SET state = 'sending', started_at = @now, due_at = @now
WHERE post_id = @post_id AND state = 'planned'
  AND EXISTS (SELECT 1 FROM posts p
              WHERE p.id = mailings.post_id AND p.state = 'published' AND p.visibility <> 'withheld');

-- name: DeleteUnstarted :exec
DELETE FROM mailings WHERE post_id = $1 AND started_at = 0;

-- name: MailingOfPost :one
SELECT * FROM mailings WHERE post_id = $1 AND owner_id = $2;

-- name: LockMailing :one
UPDATE mailings SET state = state WHERE id = $1 RETURNING *;

-- name: ListMailings :many
SELECT * FROM mailings WHERE owner_id = @owner_id AND id < @before ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- name: SentSince :one
SELECT CAST(coalesce(sum(sent), 0) AS BIGINT) FROM mailings WHERE owner_id = $1 AND started_at >= $2;

-- name: SetProgress :exec
UPDATE mailings SET state = $2, stop_reason = $3, reply = $4, paused_at = $5, due_at = $6, ended_at = $7, refusals = $8
WHERE id = $1;

-- name: StopAll :exec
UPDATE mailings SET state = 'stopped', stop_reason = $1, ended_at = $2 WHERE state IN ('planned', 'sending');

-- name: NextMailing :one
SELECT * FROM mailings WHERE state = 'sending' AND expired = FALSE ORDER BY due_at LIMIT 1;

-- name: ListRecipients :many
INSERT INTO deliveries (mailing_id, subscriber_id, state)
SELECT CAST(@mailing AS BIGINT), s.id, 'waiting' FROM subscribers s
WHERE s.owner_id = @owner_id AND s.id > @after AND s.state = 'subscribed' ORDER BY s.id LIMIT 1000
RETURNING subscriber_id;

-- name: SetListed :exec
UPDATE mailings SET listed_id = @listed_id, listed = @listed, waiting = waiting + @added WHERE id = @id;

-- name: DueDeliveries :many
SELECT subscriber_id, attempts FROM deliveries WHERE mailing_id = @mailing_id AND state = 'waiting' AND due_at <= @now
ORDER BY due_at, subscriber_id LIMIT CAST(@n AS BIGINT);

-- name: NextDelivery :one
SELECT due_at FROM deliveries WHERE mailing_id = $1 AND state = 'waiting' ORDER BY due_at LIMIT 1;

-- name: Recipient :one
SELECT s.email, s.email_key, s.language, s.token, m.email AS member_email, m.language AS member_language,
       CAST(coalesce(m.id, 0) AS BIGINT) AS member, CAST(coalesce(m.banned_until, 0) AS BIGINT) AS banned_until
FROM subscribers s LEFT JOIN members m ON m.email_key = s.email_key AND m.email_verified
WHERE s.id = $1 AND s.state = 'subscribed'
  AND NOT EXISTS (SELECT 1 FROM suppressions x WHERE x.email_key = s.email_key);

-- name: Sender :one
SELECT g.state, m.muted_until, m.banned_until FROM mailings g JOIN members m ON m.id = g.owner_id WHERE g.id = $1;

-- name: SetDelivery :execrows
UPDATE deliveries SET state = $3, attempts = $4, due_at = $5, reply = $6
WHERE mailing_id = $1 AND subscriber_id = $2 AND state = 'waiting';

-- name: CountDelivery :one
UPDATE mailings
SET sent = sent + sqlc.arg(sent), failed = failed + sqlc.arg(failed), bounced = bounced + sqlc.arg(bounced),
    skipped = skipped + sqlc.arg(skipped),
    waiting = waiting - sqlc.arg(sent) - sqlc.arg(failed) - sqlc.arg(bounced) - sqlc.arg(skipped),
    refusals = CASE WHEN sqlc.arg(sent) > 0 THEN 0 ELSE refusals + CAST(sqlc.arg(refused) AS BIGINT) END,
    paused_at = CASE WHEN sqlc.arg(sent) > 0 THEN 0 ELSE paused_at END
WHERE id = sqlc.arg(id) RETURNING refusals;

-- name: RequeueFailed :execrows
UPDATE deliveries SET state = 'waiting', attempts = 0, due_at = 0 WHERE mailing_id = $1 AND state = 'failed';

-- name: CountRequeued :exec
UPDATE mailings SET waiting = waiting + @requeued, failed = failed - @requeued WHERE id = @id;

-- name: ListDeliveries :many
SELECT d.subscriber_id, s.email, d.state, d.attempts, d.reply
FROM deliveries d JOIN subscribers s ON s.id = d.subscriber_id
WHERE d.mailing_id = @mailing_id AND d.subscriber_id > @after ORDER BY d.subscriber_id LIMIT 1000;

-- name: LatestRefusals :many
SELECT s.email, d.state, d.reply FROM deliveries d JOIN subscribers s ON s.id = d.subscriber_id
WHERE d.mailing_id = $1 AND d.state = $2 AND d.due_at > 0 ORDER BY d.due_at DESC LIMIT 10;

-- name: WrongWaiting :many
SELECT id, stored, actual FROM (
    SELECT g.id, g.waiting AS stored,
           (SELECT count(*) FROM deliveries d WHERE d.mailing_id = g.id AND d.state = 'waiting') AS actual
    FROM mailings g WHERE NOT g.expired) counted
WHERE stored <> actual;

-- name: AddWaiting :exec
UPDATE mailings SET waiting = waiting + @added WHERE id = @id;

-- name: OldMailing :one
SELECT id FROM mailings WHERE state IN ('sent', 'stopped') AND expired = FALSE AND started_at > 0 AND ended_at < $1
LIMIT 1;

-- name: DeleteDeliveries :execrows
DELETE FROM deliveries WHERE deliveries.mailing_id = $1 AND deliveries.subscriber_id IN (
    SELECT d.subscriber_id FROM deliveries d WHERE d.mailing_id = $1 LIMIT 1000);

-- name: SetExpired :exec
UPDATE mailings SET expired = TRUE WHERE id = $1;

-- name: DeleteMailing :exec
DELETE FROM mailings WHERE id = $1;

-- name: TakeLease :one
INSERT INTO mailing_lease (id, holder, held_until, spent_until) VALUES (1, @holder, @held_until, 0)
ON CONFLICT (id) DO UPDATE SET holder = excluded.holder, held_until = excluded.held_until
WHERE mailing_lease.held_until <= CAST(@now AS BIGINT) RETURNING spent_until;

-- name: LeaseEnd :one
SELECT held_until FROM mailing_lease WHERE id = 1;

-- name: HoldLease :execrows
UPDATE mailing_lease SET held_until = $1 WHERE id = 1 AND holder = $2;

-- name: SpendRate :exec
UPDATE mailing_lease SET spent_until = $1 WHERE id = 1;
