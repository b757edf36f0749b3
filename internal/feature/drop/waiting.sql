-- name: InsertWaiter :execrows
INSERT INTO drop_waiters (id, drop_id, variant_id, member_id, position, quantity, address)
VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING;

-- name: UpdateWaiter :exec
UPDATE drop_waiters SET quantity = $1, address = $2 WHERE member_id = $3 AND drop_id = $4 AND variant_id = $5;

-- name: DeleteWaiter :many
DELETE FROM drop_waiters
WHERE member_id = @member_id AND drop_id = @drop_id AND CAST(@variant AS BIGINT) IN (0, variant_id)
RETURNING variant_id;

-- One who is being refunded keeps their place until they can have an order again.
-- name: TakeFirstWaiter :one
DELETE FROM drop_waiters WHERE id = (
    SELECT w.id FROM drop_waiters w WHERE w.drop_id = @drop_id AND w.variant_id = @variant_id AND (
        SELECT coalesce(sum(o.quantity), 0) FROM orders o
        WHERE o.drop_id = w.drop_id AND o.buyer_id = w.member_id AND o.state IN ('held', 'paid', 'refunding')
    ) < CAST(@max_per_buyer AS BIGINT)
    ORDER BY w.position LIMIT 1
) RETURNING *;

-- name: TakeWaiters :many
DELETE FROM drop_waiters
WHERE id IN (SELECT w.id FROM drop_waiters w WHERE w.drop_id = @drop_id LIMIT CAST(@n AS BIGINT)) RETURNING *;

-- name: Waiters :many
SELECT id, member_id, variant_id, position FROM drop_waiters
WHERE drop_id = @drop_id AND (variant_id, position) > (CAST(@variant AS BIGINT), CAST(@position AS BIGINT))
ORDER BY variant_id, position LIMIT CAST(@n AS BIGINT);

-- name: Places :many
SELECT me.variant_id, me.quantity, me.address,
       (SELECT count(*) FROM drop_waiters w
        WHERE w.drop_id = me.drop_id AND w.variant_id = me.variant_id AND w.position <= me.position) AS place
FROM drop_waiters me WHERE me.member_id = $1 AND me.drop_id = $2;

-- name: Entry :one
SELECT id, ticket, variant_id, quantity, address, rank FROM drop_entries WHERE member_id = $1 AND drop_id = $2;

-- name: InsertEntry :exec
INSERT INTO drop_entries (id, drop_id, member_id, ticket, variant_id, quantity, address)
VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: UpdateEntry :execrows
UPDATE drop_entries SET variant_id = $1, quantity = $2, address = $3 WHERE member_id = $4 AND drop_id = $5;

-- name: DeleteEntry :execrows
DELETE FROM drop_entries WHERE member_id = $1 AND drop_id = $2;

-- name: DisownEntry :exec
UPDATE drop_entries SET member_id = NULL, address = '' WHERE member_id = $1 AND drop_id = $2;

-- name: Tickets :many
SELECT id, ticket FROM drop_entries WHERE drop_id = $1 ORDER BY rank;

-- name: RankEntry :exec
UPDATE drop_entries SET rank = $1 WHERE id = $2;

-- name: LineUpEntries :many
INSERT INTO drop_waiters (id, drop_id, variant_id, member_id, position, quantity, address)
SELECT e.id, e.drop_id, e.variant_id, e.member_id, e.rank, e.quantity, e.address FROM drop_entries e
WHERE e.drop_id = @drop_id AND e.rank > @after AND e.member_id IS NOT NULL
RETURNING variant_id;

-- name: EraseEntryAddresses :exec
UPDATE drop_entries SET address = '' WHERE drop_id = @drop_id AND rank > @after AND address <> '';

-- name: SetDraw :exec
UPDATE drops SET draw = $1, entries = $2, ranked = $3 WHERE id = $4;

-- name: Seed :one
SELECT seed FROM drops WHERE id = $1;

-- name: WrongEntries :many
SELECT d.id, d.entries AS stored, (SELECT count(*) FROM drop_entries e WHERE e.drop_id = d.id) AS actual FROM drops d
WHERE d.entries <> (SELECT count(*) FROM drop_entries e WHERE e.drop_id = d.id);

-- name: MadeDraws :many
SELECT id FROM drops WHERE draw IN ('serving', 'drawn');

-- The waiters of a draw who do not stand where it put them.
-- name: WrongPositions :one
SELECT count(*) FROM drop_waiters w LEFT JOIN drop_entries e ON e.id = w.id
WHERE w.drop_id = $1 AND coalesce(e.rank, 0) <> w.position;
