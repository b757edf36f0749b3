-- name: DropsToErase :many
SELECT x.id FROM (
    SELECT d.id FROM drops d JOIN drop_texts t ON t.drop_id = d.id
    WHERE d.seller_id = @member_id
      AND (d.closes_at > @now OR t.html <> '' OR t.instructions <> '' OR t.cover_id <> 0 OR t.payment_qr_id <> 0
          OR t.gallery <> '[]' OR t.file_id <> 0)
    UNION SELECT o.drop_id FROM orders o WHERE o.buyer_id = @member_id AND o.state = 'held'
    UNION SELECT w.drop_id FROM drop_waiters w WHERE w.member_id = @member_id
    UNION SELECT e.drop_id FROM drop_entries e WHERE e.member_id = @member_id
) x ORDER BY x.id LIMIT 20;

-- name: EraseTexts :exec
UPDATE drop_texts SET description = '', html = '', instructions = '', cover_id = 0, gallery = '[]', payment_qr_id = 0,
                      file_id = 0
WHERE drop_id = $1;

-- A tracking number leads to an address too.
-- name: EraseFromOrders :exec
UPDATE orders SET note = '', address = '', address_until = 0, tracking = ''
WHERE buyer_id = $1 AND note || address || tracking <> '';

-- name: EraseReminders :exec
DELETE FROM drop_reminders WHERE member_id = $1;

-- name: LockDropsBy :many
UPDATE drops SET stock_version = stock_version WHERE seller_id = $1 RETURNING id, closes_at;

-- name: CountUnsettled :one
SELECT count(*) FROM drops d JOIN orders o ON o.drop_id = d.id
WHERE d.seller_id = $1 AND (o.state = 'held' OR o.owed OR o.claimed AND o.state IN ('expired', 'cancelled')
    OR o.state = 'paid' AND d.shipping AND o.shipped_at = 0);

-- name: Unfinished :many
SELECT d.id, t.title FROM drops d JOIN drop_texts t ON t.drop_id = d.id
WHERE d.ends_at > @now AND d.moderation = '' OR EXISTS (
    SELECT 1 FROM orders o WHERE o.drop_id = d.id AND (o.state = 'held' OR o.owed
        OR o.claimed AND o.state IN ('expired', 'cancelled') OR o.state = 'paid' AND d.shipping AND o.shipped_at = 0))
ORDER BY d.id LIMIT 3;

-- name: CountLosses :one
SELECT count(CASE WHEN o.address <> '' AND o.shipped_at = 0 THEN 1 END) AS unshipped,
       count(CASE WHEN d.series_id <> 0 OR t.file_id <> 0 THEN 1 END) AS digital
FROM orders o JOIN drops d ON d.id = o.drop_id JOIN drop_texts t ON t.drop_id = o.drop_id
WHERE o.buyer_id = $1 AND o.state = 'paid';

-- name: ExportOrders :many
SELECT o.id, o.drop_id, t.title, v.name AS variant, o.quantity, o.state, d.amount, o.postage AS postage_amount,
       CAST(d.amount * o.quantity + o.postage AS BIGINT) AS total_amount, d.currency,
       o.note, CAST(CASE WHEN o.state = 'paid' THEN o.code ELSE '' END AS TEXT) AS code, o.address AS address_json,
       o.carrier, o.tracking, o.created_at
FROM orders o JOIN drops d ON d.id = o.drop_id JOIN drop_texts t ON t.drop_id = d.id
JOIN drop_variants v ON v.id = o.variant_id
WHERE o.buyer_id = @member_id AND o.id > @after ORDER BY o.id LIMIT 100;

-- Buyers' addresses are theirs, and stay out of the seller's archive.
-- name: ExportSales :many
SELECT o.id, o.drop_id, b.username AS buyer, v.name AS variant, o.quantity, o.postage AS postage_amount,
       CAST(d.amount * o.quantity + o.postage AS BIGINT) AS total_amount, d.currency,
       o.state, o.note, o.code, o.carrier, o.tracking, o.created_at
FROM drops d JOIN orders o ON o.drop_id = d.id JOIN members b ON b.id = o.buyer_id
JOIN drop_variants v ON v.id = o.variant_id
WHERE d.seller_id = @member_id AND o.id > @after ORDER BY o.id LIMIT 100;

-- name: ExportDrops :many
SELECT d.id, t.title, t.description, t.instructions, t.delivery, d.amount, d.currency, d.starts_at, d.ends_at,
       d.payment, CAST(CASE WHEN d.draw = '' THEN 'rush' ELSE 'draw' END AS TEXT) AS mode,
       d.max_per_buyer, d.shipping, d.postage AS postage_json,
       (SELECT CAST(sum(v.total) AS BIGINT) FROM drop_variants v WHERE v.drop_id = d.id) AS total,
       (SELECT CAST(sum(v.sold) AS BIGINT) FROM drop_variants v WHERE v.drop_id = d.id) AS sold
FROM drops d JOIN drop_texts t ON t.drop_id = d.id WHERE d.seller_id = @member_id AND d.id > @after
ORDER BY d.id LIMIT 20;

-- name: ExportVariants :many
SELECT v.id, v.drop_id, v.name, v.total, v.sold FROM drops d JOIN drop_variants v ON v.drop_id = d.id
WHERE d.seller_id = @member_id AND v.name <> '' AND v.id > @after ORDER BY v.id LIMIT 1000;

-- name: ExportCodes :many
SELECT c.id AS after_id, c.drop_id, c.code FROM drops d JOIN drop_codes c ON c.drop_id = d.id
WHERE d.seller_id = @member_id AND NOT c.given AND c.id > @after ORDER BY c.id LIMIT 1000;

-- name: ExportWaits :many
SELECT r.id AS after_id, r.drop_id, CAST('reminder' AS TEXT) AS kind, CAST('' AS TEXT) AS variant,
       CAST(0 AS BIGINT) AS quantity, CAST('' AS TEXT) AS address_json
FROM drop_reminders r WHERE r.member_id = @member_id AND r.id > @after
UNION ALL SELECT w.id, w.drop_id, 'waiting_list', v.name, w.quantity, w.address
FROM drop_waiters w JOIN drop_variants v ON v.id = w.variant_id WHERE w.member_id = @member_id AND w.id > @after
ORDER BY 1 LIMIT 1000;

-- name: ExportEntries :many
SELECT e.id, e.drop_id, e.ticket, v.name AS variant, e.quantity, e.address AS address_json, e.rank
FROM drop_entries e JOIN drop_variants v ON v.id = e.variant_id
WHERE e.member_id = @member_id AND e.id > @after ORDER BY e.id LIMIT 1000;
