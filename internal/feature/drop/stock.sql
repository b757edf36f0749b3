-- name: Variants :many
SELECT * FROM drop_variants WHERE drop_id = $1 ORDER BY position;

-- name: Stocks :many
SELECT sqlc.embed(v), d.entries, d.draw FROM drops d JOIN drop_variants v ON v.drop_id = d.id
WHERE d.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) ORDER BY v.position + 0;

-- name: OpenStock :one
SELECT version, CAST(free - promised AS BIGINT) AS free FROM drop_variants WHERE id = $1;

-- name: PutVariant :exec
INSERT INTO drop_variants (id, drop_id, position, name) VALUES ($1, $2, $3, $4)
ON CONFLICT (id) DO UPDATE SET position = excluded.position, name = excluded.name;

-- name: DeleteVariant :exec
DELETE FROM drop_variants WHERE id = $1;

-- The conditional decrement.
-- name: MoveStock :execrows
UPDATE drop_variants SET total = total + @total, free = free + @free, held = held + @held, sold = sold + @sold,
                         waiting = waiting + @waiting, promised = @promised, version = version + 1
WHERE id = @id AND free + @free >= 0;

-- name: Waves :many
SELECT * FROM drop_waves WHERE drop_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) ORDER BY at + 0, id;

-- name: InsertWave :exec
INSERT INTO drop_waves (id, drop_id, variant_id, at, units) VALUES ($1, $2, $3, $4, $5);

-- name: TakeWaves :many
DELETE FROM drop_waves WHERE drop_id = @drop_id AND at <= @until RETURNING *;

-- name: DeleteWavesFrom :exec
DELETE FROM drop_waves WHERE drop_id = $1 AND at >= $2;

-- name: UnitsToCome :one
SELECT CAST(coalesce(sum(units), 0) AS BIGINT) FROM drop_waves WHERE drop_id = $1;

-- name: InsertCode :execrows
INSERT INTO drop_codes (id, drop_id, code) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: CodesLeft :one
SELECT count(*) FROM drop_codes WHERE drop_id = $1 AND NOT given;

-- name: GiveCode :one
UPDATE drop_codes SET given = TRUE
WHERE id = (SELECT c.id FROM drop_codes c WHERE c.drop_id = $1 AND NOT c.given ORDER BY c.id LIMIT 1) RETURNING code;

-- name: Recount :many
SELECT sqlc.embed(v), CAST(coalesce(o.held, 0) AS BIGINT) AS actual_held,
       CAST(coalesce(o.sold, 0) AS BIGINT) AS actual_sold,
       (SELECT count(*) FROM drop_waiters w WHERE w.drop_id = v.drop_id AND w.variant_id = v.id) AS actual_waiting
FROM drop_variants v LEFT JOIN (
    SELECT variant_id, sum(CASE WHEN state = 'held' THEN quantity ELSE 0 END) AS held,
           sum(CASE WHEN state = 'paid' THEN quantity ELSE 0 END) AS sold
    FROM orders GROUP BY variant_id
) o ON o.variant_id = v.id;

-- name: WrongLimits :many
SELECT o.drop_id, o.buyer_id, d.max_per_buyer, CAST(sum(o.quantity) AS BIGINT) AS units
FROM orders o JOIN drops d ON d.id = o.drop_id WHERE o.state IN ('held', 'paid', 'refunding')
GROUP BY o.drop_id, o.buyer_id, d.max_per_buyer HAVING sum(o.quantity) > d.max_per_buyer;

-- name: WrongVariants :many
SELECT x.drop_id, count(*) AS strays FROM (
    SELECT drop_id, variant_id FROM orders
    UNION ALL SELECT drop_id, variant_id FROM drop_waves
    UNION ALL SELECT drop_id, variant_id FROM drop_entries
) x WHERE NOT EXISTS (SELECT 1 FROM drop_variants v WHERE v.id = x.variant_id AND v.drop_id = x.drop_id)
GROUP BY x.drop_id;

-- name: WrongWaves :many
SELECT w.drop_id, count(*) AS waves FROM drop_waves w JOIN drops d ON d.id = w.drop_id
WHERE w.at >= d.closes_at OR w.units <= 0 GROUP BY w.drop_id;
