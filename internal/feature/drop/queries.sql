-- See markdown.OrSource.
-- name: Drops :many
SELECT sqlc.embed(d), t.title, t.time_zone, t.cover_id, t.gallery, t.payment_qr_id, t.instructions, t.delivery,
       t.file_id, t.description,
       CAST(CASE WHEN octet_length(t.html) > 16384 + 32 * length(t.description) THEN '' ELSE t.html END AS TEXT) AS html
FROM drops d JOIN drop_texts t ON t.drop_id = d.id WHERE d.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: InsertDrop :exec
INSERT INTO drops (id, seller_id, has_codes, amount, currency, payment, pay_within, starts_at, ends_at, followers_only,
                   min_account_age, version)
VALUES ($1, $2, $3, 0, '', '', 0, 0, 0, FALSE, 0, 0);

-- name: SetTerms :one
UPDATE drops SET amount = @amount, currency = @currency, payment = @payment, pay_within = @pay_within,
                 starts_at = @starts_at, ends_at = @ends_at, closes_at = @closes_at, followers_only = @followers_only,
                 min_account_age = @min_account_age, verified_only = @verified_only, captcha = @captcha,
                 payers_only = @payers_only, max_per_buyer = @max_per_buyer, shipping = @shipping, postage = @postage,
                 series_id = @series_id, draw = @draw, seed = @seed, version = version + 1
WHERE id = @id AND version = @version RETURNING *;

-- name: NextVersion :exec
UPDATE drops SET version = version + 1 WHERE id = $1;

-- name: PutTexts :exec
INSERT INTO drop_texts (drop_id, title, time_zone, cover_id, gallery, payment_qr_id, instructions, delivery, file_id,
                        description, html)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
ON CONFLICT (drop_id) DO UPDATE SET title = excluded.title, time_zone = excluded.time_zone,
    cover_id = excluded.cover_id, gallery = excluded.gallery, payment_qr_id = excluded.payment_qr_id,
    instructions = excluded.instructions, delivery = excluded.delivery, file_id = excluded.file_id,
    description = excluded.description, html = excluded.html;

-- name: End :exec
UPDATE drops SET ends_at = @ends_at, closes_at = @closes_at, version = version + 1 WHERE id = @id;

-- name: DeleteDrop :execrows
DELETE FROM drops WHERE drops.id = $1 AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.drop_id = $1);

-- name: Lock :one
UPDATE drops SET stock_version = stock_version + 1 WHERE id = $1 RETURNING *;

-- name: LockDropOf :exec
UPDATE drops SET stock_version = stock_version WHERE drops.id = (SELECT o.drop_id FROM orders o WHERE o.id = $1);

-- name: Title :one
SELECT title FROM drop_texts WHERE drop_id = $1;

-- name: Newest :many
SELECT starts_at AS rank, id FROM drops WHERE (starts_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY starts_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: BySeller :many
SELECT starts_at AS rank, id FROM drops
WHERE seller_id = @seller_id AND (starts_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY starts_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- The + 0 keeps the planner on the index of ends, which passes over no past drop.
-- name: Current :many
SELECT id FROM drops WHERE ends_at > $1 ORDER BY starts_at + 0, id LIMIT 100;

-- name: SellingSeries :many
SELECT d.id FROM drops d WHERE d.series_id = @series_id AND d.series_id <> 0
  AND (d.closes_at > @now OR EXISTS (SELECT 1 FROM drop_variants v WHERE v.drop_id = d.id AND v.held > 0))
ORDER BY d.id DESC LIMIT 20;

-- The drops whose waiting lists have closed of late, and still have someone in them.
-- name: JustClosed :many
SELECT d.id FROM drops d WHERE d.closes_at > @since AND d.closes_at <= @now
  AND EXISTS (SELECT 1 FROM drop_variants v WHERE v.drop_id = d.id AND v.waiting > 0);

-- name: InsertReminder :exec
INSERT INTO drop_reminders (id, drop_id, member_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: DeleteReminder :exec
DELETE FROM drop_reminders WHERE drop_id = $1 AND member_id = $2;

-- name: Reminded :one
SELECT EXISTS (SELECT 1 FROM drop_reminders WHERE drop_id = $1 AND member_id = $2);

-- name: DueReminders :many
SELECT r.id, r.member_id, d.seller_id FROM drop_reminders r JOIN drops d ON d.id = r.drop_id
WHERE r.drop_id = @drop_id AND d.starts_at <= @soon AND d.ends_at > @now AND r.member_id > @after
ORDER BY r.member_id LIMIT CAST(@n AS BIGINT);

-- The subject of a notification is a change of an order, an order that must not be paid, or a drop.
-- name: NotificationSubjects :many
SELECT c.id, o.drop_id, t.title, c.order_id, c.state, c.cause, EXISTS (
           SELECT 1 FROM order_changes p WHERE p.order_id = c.order_id AND p.cause = 'claimed' AND p.step < c.step
       ) AS after_claim
FROM order_changes c JOIN orders o ON o.id = c.order_id JOIN drop_texts t ON t.drop_id = o.drop_id
WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
UNION ALL
SELECT o.id, o.drop_id, t.title, o.id, 'held', 'suspended', FALSE
FROM orders o JOIN drop_texts t ON t.drop_id = o.drop_id
WHERE o.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
UNION ALL
SELECT t.drop_id, t.drop_id, t.title, 0, '', '', FALSE FROM drop_texts t
WHERE t.drop_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Moderate :exec
UPDATE drops SET moderation = $1 WHERE id = $2;

-- name: Reported :one
SELECT d.seller_id, d.moderation, x.title, x.description, x.instructions, x.delivery
FROM drops d JOIN drop_texts x ON x.drop_id = d.id WHERE d.id = $1;

-- name: NotRemovedBy :many
SELECT id FROM drops WHERE seller_id = $1 AND moderation <> 'removed' LIMIT 50;
