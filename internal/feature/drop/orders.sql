-- name: Holders :many
SELECT o.buyer_id FROM drop_variants v JOIN orders o ON o.drop_id = v.drop_id AND o.variant_id = v.id
WHERE v.id = $1 AND o.state IN ('held', 'paid', 'refunding');

-- The + 0 keeps the planner on the buyers' index, since a drop's may be huge.
-- name: OrdersOf :many
SELECT * FROM orders
WHERE buyer_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND drop_id = @drop_id ORDER BY id + 0;

-- name: Order :one
SELECT * FROM orders WHERE id = $1;

-- name: Orders :many
SELECT * FROM orders WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: InsertOrder :exec
INSERT INTO orders (id, drop_id, variant_id, buyer_id, quantity, state, created_at, expires_at, code, note, pass,
                    postage, address)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13);

-- name: UpdateOrder :exec
UPDATE orders SET state = @state, claimed = @claimed, owed = @owed, expires_at = @expires_at, code = @code,
                  excused = @excused, rejected = @rejected, withdrawn = @withdrawn, shipped_at = @shipped_at,
                  carrier = @carrier, tracking = @tracking,
                  address_until = CASE WHEN address = '' THEN 0 ELSE CAST(@address_until AS BIGINT) END
WHERE id = @id;

-- name: InsertChange :exec
INSERT INTO order_changes (id, order_id, step, state, cause, at) VALUES ($1, $2, $3, $4, $5, $6);

-- name: History :many
SELECT state, cause, at FROM order_changes WHERE order_id = $1 ORDER BY step, id;

-- name: OfBuyer :many
SELECT CAST(id AS BIGINT) AS rank, id FROM orders WHERE buyer_id = @buyer_id AND id < @before
ORDER BY id + 0 DESC LIMIT CAST(@n AS BIGINT);

-- A step is the drop's stock_version at a change, so steps rise in the order of their commits.
-- name: Steps :many
SELECT order_id, CAST(min(step) AS BIGINT) AS first_step, CAST(max(step) AS BIGINT) AS last_step,
       CAST(max(CASE WHEN cause IN ('address_by_buyer', 'address_by_seller') THEN at ELSE 0 END) AS BIGINT)
           AS address_changed_at
FROM order_changes WHERE order_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) GROUP BY order_id;

-- name: LastCarrier :many
SELECT carrier FROM orders WHERE drop_id = $1 AND shipped_at > 0 AND carrier <> ''
ORDER BY shipped_at DESC, id DESC LIMIT 1;

-- name: ReplaceAddress :execrows
UPDATE orders SET address = @address WHERE id = @id AND address <> '';

-- A hold with an open checkout is left to billing for a while.
-- name: Overdue :many
SELECT o.id, o.drop_id FROM orders o
WHERE o.state = 'held' AND o.expires_at <= @now
  AND (o.expires_at <= @long_ago
      OR NOT EXISTS (SELECT 1 FROM checkouts c WHERE c.purchase_id = o.id AND c.state = 'open'))
ORDER BY o.expires_at LIMIT 100;

-- name: EraseOldAddresses :execrows
UPDATE orders SET address = '', address_until = 0
WHERE orders.address_until > 0 AND orders.id IN (
    SELECT o.id FROM orders o WHERE o.address_until > 0 AND o.address_until <= @now LIMIT 500);

-- The buyers who have yet to pay for a drop that an action of staff has taken off the site.
-- name: BuyersToWarn :many
SELECT o.id, o.buyer_id, d.seller_id, t.title
FROM staff_actions a JOIN drops d ON d.seller_id = a.member_id JOIN drop_texts t ON t.drop_id = d.id
JOIN orders o ON o.drop_id = d.id
WHERE a.id = @action_id AND (a.action IN ('ban', 'clear') OR a.action = 'remove' AND a.target_id = d.id)
  AND o.state = 'held' AND o.id > @after
ORDER BY o.id LIMIT CAST(@n AS BIGINT);

-- In the order of the notifications' indexes, a write changes fewer of their pages.
-- name: ChangesToNotify :many
SELECT c.id, c.at, c.order_id, c.state, c.cause, o.buyer_id, d.seller_id, o.expires_at, t.title, t.time_zone,
       m.email_verified, o.carrier, o.tracking, EXISTS (
           SELECT 1 FROM order_changes p WHERE p.order_id = c.order_id AND p.cause = 'claimed' AND p.step < c.step
       ) AS after_claim
FROM order_changes c JOIN orders o ON o.id = c.order_id JOIN drops d ON d.id = o.drop_id
JOIN drop_texts t ON t.drop_id = o.drop_id JOIN members m ON m.id = o.buyer_id
WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) ORDER BY o.buyer_id, c.id;

-- name: CountPaid :many
SELECT drop_id, count(*) AS orders FROM orders
WHERE drop_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND state = 'paid' GROUP BY drop_id;
