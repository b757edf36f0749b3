-- The first step that a reader of the drop has not seen yet.
-- name: NextStep :one
SELECT CAST(stock_version + 1 AS BIGINT) FROM drops WHERE id = $1;

-- Unless changed_from is 0, this has only the orders that have changed at that step or later.
-- name: ScanOrders :many
SELECT o.id, o.variant_id, o.state, o.claimed, o.owed, o.shipped_at, o.withdrawn, o.address, o.tracking, o.code,
       m.username, m.display_name
FROM orders o JOIN members m ON m.id = o.buyer_id
WHERE o.drop_id = @drop_id AND o.id < @before
  AND (CAST(@changed_from AS BIGINT) = 0 OR EXISTS (
      SELECT 1 FROM order_changes c WHERE c.order_id = o.id AND c.step >= CAST(@changed_from AS BIGINT)))
ORDER BY o.id DESC LIMIT CAST(@n AS BIGINT);

-- name: GroupOrders :many
SELECT variant_id, state, claimed, owed, CAST(max(shipped_at) AS BIGINT) AS shipped_at, count(*) AS orders,
       CAST(sum(withdrawn) AS BIGINT) AS withdrawn
FROM orders WHERE drop_id = $1 GROUP BY variant_id, state, claimed, owed, shipped_at > 0;

-- name: OrdersBetween :many
SELECT id FROM orders WHERE id > @low AND id < @high LIMIT 2;

-- name: CountBuyers :one
SELECT count(DISTINCT buyer_id) FROM orders
WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND drop_id + 0 = CAST(@drop_id AS BIGINT)
  AND state = 'paid';
