-- name: MayUseStripe :one
SELECT EXISTS (SELECT 1 FROM stripe_sellers WHERE member_id = $1);

-- name: AllowStripe :exec
INSERT INTO stripe_sellers (member_id) VALUES ($1) ON CONFLICT DO NOTHING;

-- name: ForbidStripe :exec
DELETE FROM stripe_sellers WHERE member_id = $1;

-- name: InsertCheckout :one
INSERT INTO checkouts (id, kind, purchase_id, product_id, seller_id, buyer_id, title, amount, currency, period,
                       return_url, close_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) RETURNING *;

-- name: Checkout :one
SELECT * FROM checkouts WHERE id = $1;

-- Those that can still bring money. An invoice can be paid after its subscription has ended.
-- name: LiveCheckouts :many
SELECT * FROM checkouts WHERE purchase_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
  AND (state IN ('open', 'processing') OR subscription <> '') ORDER BY id + 0;

-- name: UpdateCheckout :exec
UPDATE checkouts SET state = @state, stop_at = @stop_at, tries = @tries, session = @session, url = @url,
                     subscription = @subscription, customer = @customer
WHERE id = @id;

-- name: InsertPayment :one
INSERT INTO payments (id, kind, purchase_id, number, product_id, seller_id, buyer_id, title, amount, currency, method,
                      paid_at, intent, invoice)
VALUES ($1, $2, $3, (SELECT count(*) + 1 FROM payments p WHERE p.purchase_id = $3), $4, $5, $6, $7, $8, $9, $10, $11,
        $12, $13) RETURNING *;

-- name: Payment :one
SELECT * FROM payments WHERE id = $1;

-- name: Payments :many
SELECT * FROM payments WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: PaymentsFor :many
SELECT * FROM payments WHERE purchase_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
ORDER BY purchase_id, number;

-- name: PaymentsByIntent :many
SELECT id FROM payments WHERE intent = $1;

-- name: UpdatePayment :exec
UPDATE payments SET refunded = @refunded, settled = @settled, disputed = @disputed, dispute = @dispute,
                    refund = @refund, refund_failure = @refund_failure, refund_tries = @refund_tries,
                    failed_refunds = @failed_refunds
WHERE id = @id;

-- name: RefundsDue :many
SELECT CAST(id AS BIGINT) AS rank, id FROM payments WHERE seller_id = @seller_id AND refund <> '' AND id < @before
ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- name: CountRefundsOwed :one
SELECT count(*) FROM payments WHERE seller_id = $1 AND refund <> '' AND refund = 'owed' AND kind = $2;

-- name: Totals :many
SELECT product_id,
       CAST(sum(CASE WHEN refund = '' THEN amount - refunded - settled - disputed ELSE 0 END) AS BIGINT) AS kept,
       CAST(sum(CASE WHEN refund = '' THEN 0 ELSE amount - refunded - settled - disputed END) AS BIGINT) AS owed,
       CAST(sum(refunded + settled) AS BIGINT) AS refunded, CAST(sum(disputed) AS BIGINT) AS disputed
FROM payments WHERE product_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) GROUP BY product_id;

-- name: InsertEntry :exec
INSERT INTO ledger (id, payment_id, seller_id, type, method, amount, at) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: EntriesOf :many
SELECT at AS rank, id FROM ledger
WHERE seller_id = @seller_id AND (at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: Entries :many
SELECT * FROM ledger WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: IncomeByDay :many
SELECT p.currency, p.kind, CAST(l.at / 86400000 AS BIGINT) AS day, CAST(sum(l.amount) AS BIGINT) AS net
FROM ledger l JOIN payments p ON p.id = l.payment_id WHERE l.seller_id = @seller_id AND l.at >= @since
GROUP BY 1, 2, 3 ORDER BY 1, 3;

-- name: WrongBalances :many
SELECT x.id, x.stored, x.actual FROM (
    SELECT p.id, CAST((SELECT coalesce(sum(l.amount), 0) FROM ledger l WHERE l.payment_id = p.id) AS BIGINT) AS stored,
           CAST(p.amount - p.refunded - p.settled - p.disputed AS BIGINT) AS actual
    FROM payments p
) x WHERE x.stored <> x.actual;

-- name: ScheduleCheck :exec
INSERT INTO stripe_checks (id, target, due_at) VALUES ($1, $2, $3)
ON CONFLICT (id) DO UPDATE SET due_at = excluded.due_at, pokes = stripe_checks.pokes + 1;

-- name: DueChecks :many
SELECT * FROM stripe_checks WHERE due_at > 0 AND due_at <= $1 ORDER BY due_at DESC LIMIT 64;

-- name: SetNextCheck :exec
UPDATE stripe_checks SET due_at = CASE WHEN pokes = @pokes THEN @due_at ELSE due_at END, failures = @failures
WHERE id = @id;

-- name: InsertAlert :exec
INSERT INTO billing_alerts (id, recipient_id, kind, purchase_id, scope_id, title, cause, reason, at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: AlertedSince :one
SELECT EXISTS (SELECT 1 FROM billing_alerts WHERE recipient_id = $1 AND at > $2 AND scope_id = $3 AND cause = $4);

-- name: Alerts :many
SELECT * FROM billing_alerts WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: EraseAlerts :exec
DELETE FROM billing_alerts WHERE recipient_id = $1;

-- name: ExportPayments :many
SELECT id, kind, purchase_id, title, amount, currency, method, refunded + settled AS returned, paid_at FROM payments
WHERE buyer_id = @member_id AND id > @after ORDER BY id LIMIT 500;

-- name: ExportLedger :many
SELECT l.id, l.at, l.type, l.method, l.amount, p.currency, p.kind, p.purchase_id, p.title
FROM ledger l JOIN payments p ON p.id = l.payment_id
WHERE l.seller_id = @member_id AND l.id + 0 > @after ORDER BY l.id + 0 LIMIT 2000;
