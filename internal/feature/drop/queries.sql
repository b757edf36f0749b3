-- See markdown.OrSource.
-- name: Drops :many
SELECT sqlc.embed(d), t.title, t.time_zone, t.cover_id, t.payment_qr_id, t.instructions, t.delivery, t.description,
       CAST(CASE WHEN octet_length(t.html) > 16384 + 32 * length(t.description) THEN '' ELSE t.html END AS TEXT) AS html
FROM drops d JOIN drop_texts t ON t.drop_id = d.id WHERE d.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Stocks :many
SELECT id, total, free, held, sold, waiting, promised, stock_version FROM drops
WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: InsertDrop :exec
INSERT INTO drops (id, seller_id, has_codes, amount, currency, payment, pay_within, starts_at, ends_at, followers_only,
                   min_account_age, version)
VALUES ($1, $2, $3, 0, '', '', 0, 0, 0, FALSE, 0, 0);

-- name: SetTerms :execrows
UPDATE drops SET amount = @amount, currency = @currency, payment = @payment, pay_within = @pay_within,
                 starts_at = @starts_at, ends_at = @ends_at, followers_only = @followers_only,
                 min_account_age = @min_account_age, verified_only = @verified_only, captcha = @captcha,
                 payers_only = @payers_only, version = version + 1
WHERE id = @id AND version = @version;

-- name: PutTexts :exec
INSERT INTO drop_texts (drop_id, title, time_zone, cover_id, payment_qr_id, instructions, delivery, description, html)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT (drop_id) DO UPDATE SET title = excluded.title, time_zone = excluded.time_zone,
    cover_id = excluded.cover_id, payment_qr_id = excluded.payment_qr_id, instructions = excluded.instructions,
    delivery = excluded.delivery, description = excluded.description, html = excluded.html;

-- name: End :exec
UPDATE drops SET ends_at = @now, version = version + 1 WHERE id = @id AND ends_at > @now;

-- name: DeleteDrop :execrows
DELETE FROM drops WHERE drops.id = $1 AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.drop_id = $1);

-- name: Lock :one
UPDATE drops SET stock_version = stock_version WHERE id = $1 RETURNING *;

-- name: LockDropOf :exec
UPDATE drops SET stock_version = stock_version WHERE drops.id = (SELECT o.drop_id FROM orders o WHERE o.id = $1);

-- name: Title :one
SELECT title FROM drop_texts WHERE drop_id = $1;

-- The conditional decrement.
-- name: MoveStock :execrows
UPDATE drops SET total = total + @total, free = free + @free, held = held + @held, sold = sold + @sold,
                 waiting = waiting + @waiting, promised = @promised, stock_version = stock_version + 1
WHERE id = @id AND free + @free >= 0;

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

-- name: InsertCode :execrows
INSERT INTO drop_codes (id, drop_id, code) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: CodesLeft :one
SELECT count(*) FROM drop_codes WHERE drop_id = $1 AND NOT given;

-- name: GiveCode :one
UPDATE drop_codes SET given = TRUE
WHERE id = (SELECT c.id FROM drop_codes c WHERE c.drop_id = $1 AND NOT c.given ORDER BY c.id LIMIT 1) RETURNING code;

-- name: Holders :many
SELECT buyer_id FROM orders WHERE drop_id = $1 AND state IN ('held', 'paid', 'refunding');

-- The + 0 keeps the planner on the buyers' index, since a drop's may be huge.
-- name: OrdersOf :many
SELECT * FROM orders
WHERE buyer_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND drop_id = @drop_id ORDER BY id + 0;

-- name: Order :one
SELECT * FROM orders WHERE id = $1;

-- name: Orders :many
SELECT * FROM orders WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: InsertOrder :exec
INSERT INTO orders (id, drop_id, buyer_id, state, created_at, expires_at, code, note)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: UpdateOrder :exec
UPDATE orders SET state = $1, claimed = $2, owed = $3, expires_at = $4, code = $5 WHERE id = $6;

-- name: InsertChange :exec
INSERT INTO order_changes (id, order_id, step, state, cause, at) VALUES ($1, $2, $3, $4, $5, $6);

-- name: History :many
SELECT state, cause, at FROM order_changes WHERE order_id = $1 ORDER BY step, id;

-- name: OfBuyer :many
SELECT CAST(id AS BIGINT) AS rank, id FROM orders WHERE buyer_id = @buyer_id AND id < @before
ORDER BY id + 0 DESC LIMIT CAST(@n AS BIGINT);

-- name: OfDrop :many
SELECT CAST(id AS BIGINT) AS rank, id FROM orders
WHERE drop_id = @drop_id AND id < @before
  AND (CAST(@filter AS TEXT) IN ('', state) OR CAST(@filter AS TEXT) = 'owed' AND owed
      OR CAST(@filter AS TEXT) = 'claimed' AND claimed AND state = 'held')
ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- A hold with an open checkout is left to billing for a while.
-- name: Overdue :many
SELECT o.id, o.drop_id FROM orders o
WHERE o.state = 'held' AND o.expires_at <= @now
  AND (o.expires_at <= @long_ago
      OR NOT EXISTS (SELECT 1 FROM checkouts c WHERE c.purchase_id = o.id AND c.state = 'open'))
ORDER BY o.expires_at LIMIT 100;

-- name: InsertWaiter :execrows
INSERT INTO drop_waiters (id, drop_id, member_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: DeleteWaiter :execrows
DELETE FROM drop_waiters WHERE drop_id = $1 AND member_id = $2;

-- One who is being refunded keeps their place until they can have an order again.
-- name: TakeFirstWaiter :one
DELETE FROM drop_waiters WHERE id = (
    SELECT w.id FROM drop_waiters w WHERE w.drop_id = $1 AND NOT EXISTS (
        SELECT 1 FROM orders o
        WHERE o.drop_id = w.drop_id AND o.buyer_id = w.member_id AND o.state IN ('held', 'paid', 'refunding'))
    ORDER BY w.id LIMIT 1
) RETURNING member_id;

-- name: BuyerStatus :one
SELECT (SELECT count(*) FROM drop_waiters w WHERE w.drop_id = @drop_id
          AND w.id <= (SELECT me.id FROM drop_waiters me
              WHERE me.drop_id = @drop_id AND me.member_id = @member_id)) AS place,
       EXISTS (SELECT 1 FROM drop_reminders r WHERE r.drop_id = @drop_id AND r.member_id = @member_id) AS reminded;

-- name: InsertReminder :exec
INSERT INTO drop_reminders (id, drop_id, member_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: DeleteReminder :exec
DELETE FROM drop_reminders WHERE drop_id = $1 AND member_id = $2;

-- name: Recount :many
SELECT d.id, d.total, d.free, d.held, d.sold, d.waiting,
       (SELECT count(*) FROM orders o WHERE o.drop_id = d.id AND o.state = 'held') AS actual_held,
       (SELECT count(*) FROM orders o WHERE o.drop_id = d.id AND o.state = 'paid') AS actual_sold,
       (SELECT count(*) FROM drop_waiters w WHERE w.drop_id = d.id) AS actual_waiting
FROM drops d;

-- name: DoubleOrders :many
SELECT drop_id, buyer_id, count(*) AS orders FROM orders WHERE state || '' IN ('held', 'paid', 'refunding')
GROUP BY drop_id, buyer_id HAVING count(*) > 1;

-- name: Moderate :exec
UPDATE drops SET moderation = $1 WHERE id = $2;

-- name: DropsToErase :many
SELECT x.id FROM (
    SELECT d.id FROM drops d JOIN drop_texts t ON t.drop_id = d.id
    WHERE d.seller_id = @member_id
      AND (d.ends_at > @now OR t.html <> '' OR t.instructions <> '' OR t.cover_id <> 0 OR t.payment_qr_id <> 0)
    UNION SELECT o.drop_id FROM orders o WHERE o.buyer_id = @member_id AND o.state = 'held'
    UNION SELECT w.drop_id FROM drop_waiters w WHERE w.member_id = @member_id
) x ORDER BY x.id LIMIT 20;

-- name: EraseTexts :exec
UPDATE drop_texts SET description = '', html = '', instructions = '', cover_id = 0, payment_qr_id = 0
WHERE drop_id = $1;

-- name: EraseNotes :exec
UPDATE orders SET note = '' WHERE buyer_id = $1 AND note <> '';

-- name: EraseReminders :exec
DELETE FROM drop_reminders WHERE member_id = $1;

-- name: EndAllBy :many
UPDATE drops SET ends_at = CASE WHEN ends_at > @now THEN @now ELSE ends_at END, version = version + 1
WHERE seller_id = @seller_id RETURNING id;

-- name: CountUnsettled :one
SELECT count(*) FROM drops d JOIN orders o ON o.drop_id = d.id WHERE d.seller_id = $1 AND (o.state = 'held' OR o.owed);

-- name: ExportOrders :many
SELECT o.id, t.title, o.state, d.amount, d.currency, o.note,
       CAST(CASE WHEN o.state = 'paid' THEN o.code ELSE '' END AS TEXT) AS code, o.created_at
FROM orders o JOIN drops d ON d.id = o.drop_id JOIN drop_texts t ON t.drop_id = d.id
WHERE o.buyer_id = @member_id AND o.id > @after ORDER BY o.id LIMIT 500;

-- name: ExportSales :many
SELECT o.id, o.drop_id, b.username AS buyer, o.state, o.note, o.code, o.created_at
FROM drops d JOIN orders o ON o.drop_id = d.id JOIN members b ON b.id = o.buyer_id
WHERE d.seller_id = @member_id AND o.id > @after ORDER BY o.id LIMIT 500;

-- name: ExportDrops :many
SELECT d.id, t.title, t.description, t.instructions, t.delivery, d.amount, d.currency, d.starts_at, d.ends_at, d.total,
       d.sold
FROM drops d JOIN drop_texts t ON t.drop_id = d.id WHERE d.seller_id = @member_id AND d.id > @after
ORDER BY d.id LIMIT 20;

-- name: ExportWaits :many
SELECT r.id AS after_id, r.drop_id, CAST('reminder' AS TEXT) AS kind FROM drop_reminders r
WHERE r.member_id = @member_id AND r.id > @after
UNION ALL SELECT w.id, w.drop_id, 'waiting_list' FROM drop_waiters w WHERE w.member_id = @member_id AND w.id > @after
ORDER BY 1 LIMIT 1000;

-- The subject of a notification is a change of an order, an order that must not be paid, or a drop that starts.
-- name: NotificationSubjects :many
SELECT c.id, o.drop_id, t.title, c.order_id, c.state, c.cause
FROM order_changes c JOIN orders o ON o.id = c.order_id JOIN drop_texts t ON t.drop_id = o.drop_id
WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
UNION ALL
SELECT o.id, o.drop_id, t.title, o.id, 'held', 'suspended' FROM orders o JOIN drop_texts t ON t.drop_id = o.drop_id
WHERE o.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
UNION ALL
SELECT t.drop_id, t.drop_id, t.title, 0, '', '' FROM drop_texts t
WHERE t.drop_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- The buyers who have yet to pay for a drop that an action of staff has taken off the site.
-- name: BuyersToWarn :many
SELECT o.id, o.buyer_id, d.seller_id, t.title
FROM staff_actions a JOIN drops d ON d.seller_id = a.member_id JOIN drop_texts t ON t.drop_id = d.id
JOIN orders o ON o.drop_id = d.id
WHERE a.id = @action_id AND (a.action IN ('ban', 'clear') OR a.action = 'remove' AND a.target_id = d.id)
  AND o.state = 'held' AND o.id > @after
ORDER BY o.id LIMIT CAST(@n AS BIGINT);

-- name: ChangesToNotify :many
SELECT c.id, c.at, c.order_id, c.state, c.cause, o.buyer_id, d.seller_id, o.expires_at, t.title, t.time_zone,
       m.email_verified
FROM order_changes c JOIN orders o ON o.id = c.order_id JOIN drops d ON d.id = o.drop_id
JOIN drop_texts t ON t.drop_id = o.drop_id JOIN members m ON m.id = o.buyer_id
WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) ORDER BY c.id;

-- name: DueReminders :many
SELECT r.id, r.member_id, d.seller_id FROM drop_reminders r JOIN drops d ON d.id = r.drop_id
WHERE r.drop_id = @drop_id AND d.starts_at <= @soon AND d.ends_at > @now AND r.member_id > @after
ORDER BY r.member_id LIMIT CAST(@n AS BIGINT);

-- name: Reported :one
SELECT d.seller_id, d.moderation, x.title, x.description, x.instructions, x.delivery
FROM drops d JOIN drop_texts x ON x.drop_id = d.id WHERE d.id = $1;

-- name: NotRemovedBy :many
SELECT id FROM drops WHERE seller_id = $1 AND moderation <> 'removed' LIMIT 50;
