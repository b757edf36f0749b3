-- name: Insert :exec
INSERT INTO subscriptions (id, tier_id, creator_id, member_id, created_at) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (member_id, tier_id) DO NOTHING;

-- name: Find :one
SELECT id FROM subscriptions WHERE member_id = $1 AND tier_id = $2;

-- name: Lock :one
UPDATE subscriptions SET due_at = due_at WHERE id = $1 RETURNING *;

-- name: Update :exec
UPDATE subscriptions SET pending = @pending, claim = @claim, note = @note, renewal = @renewal, stopped = @stopped,
                         paid_until = @paid_until, bought_until = @bought_until, access_until = @access_until,
                         reminded = @reminded, due_at = @due_at, extending = @extending, charge_at = @charge_at,
                         version = @version
WHERE id = @id;

-- name: Subscriptions :many
SELECT * FROM subscriptions WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: OfMember :many
SELECT CAST(id AS BIGINT) AS rank, id FROM subscriptions WHERE member_id = @member_id AND id + 0 < @before
ORDER BY id + 0 DESC LIMIT CAST(@n AS BIGINT);

-- The CASE is stateOf.
-- name: OfCreator :many
SELECT CAST(id AS BIGINT) AS rank, id FROM subscriptions
WHERE creator_id = @creator_id AND id < @before AND CAST(@filter AS TEXT) IN ('', claim,
    CASE WHEN access_until <= @now AND pending THEN 'pending'
         WHEN access_until <= @now THEN 'ended'
         WHEN paid_until > @now OR renewal = 'renewing' THEN 'active'
         ELSE 'past_due' END)
ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- name: CountPayers :one
SELECT count(DISTINCT CASE WHEN access_until > @now THEN member_id END) AS payers,
       count(CASE WHEN claim = 'claimed' THEN 1 END) AS awaiting
FROM subscriptions WHERE creator_id = @creator_id;

-- name: YearlyIncome :many
SELECT t.currency, CAST(sum(CASE WHEN t.period = 'month' THEN 12 * t.amount ELSE t.amount END) AS BIGINT) AS amount
FROM subscriptions s JOIN tiers t ON t.id = s.tier_id
WHERE s.creator_id = @creator_id AND s.stopped = '' AND NOT s.pending AND s.bought_until > @since
GROUP BY t.currency ORDER BY t.currency;

-- name: Periods :many
SELECT * FROM subscription_periods WHERE subscription_id = $1 ORDER BY ends_at, id;

-- name: PutPeriod :exec
INSERT INTO subscription_periods (id, subscription_id, payment_id, follows, starts_at, ends_at, revoker_id)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (id) DO UPDATE SET starts_at = excluded.starts_at, ends_at = excluded.ends_at,
    revoker_id = excluded.revoker_id;

-- name: InsertChange :exec
INSERT INTO subscription_changes (id, subscription_id, notice_id, cause, at) VALUES ($1, $2, $3, $4, $5);

-- name: History :many
SELECT cause, at FROM subscription_changes WHERE subscription_id = $1 ORDER BY id DESC LIMIT 50;

-- name: LastChange :one
SELECT cause, at FROM subscription_changes WHERE subscription_id = $1 ORDER BY id DESC LIMIT 1;

-- name: Changes :many
SELECT c.id, c.subscription_id, c.notice_id, c.cause, c.at, s.member_id, s.creator_id, s.tier_id, s.paid_until,
       s.access_until, t.name
FROM subscription_changes c JOIN subscriptions s ON s.id = c.subscription_id JOIN tiers t ON t.id = s.tier_id
WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Due :many
SELECT id FROM subscriptions WHERE due_at > 0 AND due_at <= $1 ORDER BY due_at LIMIT 50;

-- name: Party :one
SELECT username, role, deleted, banned_until FROM members WHERE id = $1;

-- name: RunningOfCreator :many
SELECT s.id FROM subscriptions s JOIN tiers t ON t.id = s.tier_id
WHERE s.creator_id = @creator_id AND s.id > @after AND (s.stopped = '' OR s.extending)
  AND CAST(@payment AS TEXT) IN ('', t.payment)
ORDER BY s.id LIMIT 50;

-- A creator of 0 stands for all.
-- name: RunningOfMember :many
SELECT id FROM subscriptions
WHERE member_id = @member_id AND id + 0 > @after AND (stopped = '' OR extending)
  AND CAST(@creator AS BIGINT) IN (0, creator_id + 0)
ORDER BY id + 0 LIMIT 50;

-- name: StoppedByCreatorsBan :many
SELECT id FROM subscriptions WHERE creator_id = @creator_id AND id > @after AND stopped = 'creator_banned'
ORDER BY id LIMIT 50;

-- name: ChargedBy :many
SELECT id FROM subscriptions
WHERE member_id = @member_id AND creator_id + 0 = CAST(@creator AS BIGINT) AND renewal <> ''
ORDER BY id + 0;

-- name: CountPaidAhead :one
SELECT count(DISTINCT member_id) FROM subscriptions
WHERE creator_id = @creator_id AND bought_until > @now AND access_until > @now;

-- name: CountRunning :one
SELECT count(*) FROM subscriptions WHERE member_id = @member_id AND (access_until > @now OR claim = 'claimed');

-- name: ToErase :many
SELECT s.id FROM subscriptions s
WHERE (s.member_id = @member_id OR s.creator_id = @member_id)
  AND (s.stopped NOT IN ('member_left', 'creator_left') OR s.note <> '')
LIMIT 50;

-- name: WrongPaidUntil :many
SELECT x.id, x.stored, x.actual FROM (
    SELECT s.id, s.paid_until AS stored, CAST((
        SELECT coalesce(max(p.ends_at), 0) FROM subscription_periods p
        WHERE p.subscription_id = s.id AND p.revoker_id = 0
    ) AS BIGINT) AS actual FROM subscriptions s
) x WHERE x.stored <> x.actual;

-- name: WrongAccess :many
SELECT x.id, x.stored, x.actual FROM (
    SELECT s.id, CAST(CASE WHEN e.ends_at > @now THEN e.ends_at ELSE 0 END AS BIGINT) AS stored,
           CAST(CASE WHEN s.access_until > @now THEN s.access_until ELSE 0 END AS BIGINT) AS actual
    FROM subscriptions s JOIN members m ON m.id = s.member_id JOIN members c ON c.id = s.creator_id
    LEFT JOIN entitlements e ON e.member_id = s.member_id AND e.tier_id = s.tier_id
    WHERE NOT m.deleted AND NOT c.deleted
) x WHERE x.stored <> x.actual;

-- name: ExportSubscriptions :many
SELECT s.id, c.username AS creator, t.name AS tier, t.amount, t.currency, t.period, s.note, s.stopped, s.created_at,
       s.paid_until AS ends_at
FROM subscriptions s JOIN tiers t ON t.id = s.tier_id JOIN members c ON c.id = s.creator_id
WHERE s.member_id = @member_id AND s.id + 0 > @after ORDER BY s.id + 0 LIMIT 500;

-- name: ExportPayers :many
SELECT s.id, m.username AS member, s.tier_id, s.note, s.stopped, s.created_at, s.paid_until AS ends_at
FROM subscriptions s JOIN members m ON m.id = s.member_id
WHERE s.creator_id = @member_id AND s.id > @after ORDER BY s.id LIMIT 500;
