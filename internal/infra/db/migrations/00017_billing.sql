-- +goose Up

-- A purchase is an order or a subscription, and its product a drop or a tier; kind says which. Whatever changes a
-- purchase's checkouts or payments first takes the purchase's own lock.

CREATE TABLE released_payments AS SELECT * FROM payments;
DROP TABLE payments;

-- A chance to pay at Stripe, written before Stripe is called. With a period, it starts a subscription there, and
-- follows that to its end. It is closed at close_at unless it has been paid. stop_at is when Plaza wanted no more
-- charges from it, or 0. tries counts the failures to start it.
CREATE TABLE checkouts (
    id           BIGINT PRIMARY KEY,
    kind         TEXT   NOT NULL,
    purchase_id  BIGINT NOT NULL,
    product_id   BIGINT NOT NULL,
    seller_id    BIGINT NOT NULL REFERENCES members (id),
    buyer_id     BIGINT NOT NULL REFERENCES members (id),
    title        TEXT   NOT NULL,
    amount       BIGINT NOT NULL,
    currency     TEXT   NOT NULL,
    period       TEXT   NOT NULL,
    return_url   TEXT   NOT NULL,
    close_at     BIGINT NOT NULL,
    state        TEXT   NOT NULL DEFAULT 'open',
    stop_at      BIGINT NOT NULL DEFAULT 0,
    tries        BIGINT NOT NULL DEFAULT 0,
    session      TEXT   NOT NULL DEFAULT '',
    url          TEXT   NOT NULL DEFAULT '',
    subscription TEXT   NOT NULL DEFAULT '',
    customer     TEXT   NOT NULL DEFAULT ''
);
CREATE INDEX checkouts_by_purchase ON checkouts (purchase_id, id);

-- Money that a seller has received. number counts a purchase's payments from 1. Of the amount, refunded has gone back
-- through Stripe, settled has gone back outside it, and disputed is withheld by a bank. refund is the state of a
-- refund that is still due.
CREATE TABLE payments (
    id             BIGINT PRIMARY KEY,
    kind           TEXT   NOT NULL,
    purchase_id    BIGINT NOT NULL,
    number         BIGINT NOT NULL,
    product_id     BIGINT NOT NULL,
    seller_id      BIGINT NOT NULL REFERENCES members (id),
    buyer_id       BIGINT NOT NULL REFERENCES members (id),
    title          TEXT   NOT NULL,
    amount         BIGINT NOT NULL,
    currency       TEXT   NOT NULL,
    method         TEXT   NOT NULL,
    paid_at        BIGINT NOT NULL,
    intent         TEXT   NOT NULL DEFAULT '',
    invoice        TEXT   NOT NULL DEFAULT '',
    refunded       BIGINT NOT NULL DEFAULT 0,
    settled        BIGINT NOT NULL DEFAULT 0,
    disputed       BIGINT NOT NULL DEFAULT 0,
    dispute        TEXT   NOT NULL DEFAULT '',
    refund         TEXT   NOT NULL DEFAULT '',
    refund_failure TEXT   NOT NULL DEFAULT '',
    refund_tries   BIGINT NOT NULL DEFAULT 0,
    failed_refunds BIGINT NOT NULL DEFAULT 0,
    UNIQUE (purchase_id, number)
);
CREATE INDEX payments_by_intent ON payments (intent);
CREATE INDEX payments_by_product ON payments (product_id);
CREATE INDEX payments_by_buyer ON payments (buyer_id, id);
CREATE INDEX payments_owed ON payments (seller_id, id) WHERE refund <> '';

-- Every movement of money, never changed or deleted. A payment's entries add up to what its seller keeps of it.
CREATE TABLE ledger (
    id         BIGINT PRIMARY KEY,
    payment_id BIGINT NOT NULL REFERENCES payments (id),
    seller_id  BIGINT NOT NULL REFERENCES members (id),
    type       TEXT   NOT NULL,
    method     TEXT   NOT NULL,
    amount     BIGINT NOT NULL,
    at         BIGINT NOT NULL
);
CREATE INDEX ledger_by_seller ON ledger (seller_id, at, id);
CREATE INDEX ledger_by_payment ON ledger (payment_id);

-- When to compare a checkout or a payment with Stripe. The id is that of the target. pokes counts the reasons to look
-- again, so that a look under way cannot cancel one.
CREATE TABLE stripe_checks (
    id       BIGINT PRIMARY KEY,
    target   TEXT   NOT NULL,
    due_at   BIGINT NOT NULL,
    pokes    BIGINT NOT NULL DEFAULT 0,
    failures BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX stripe_checks_due ON stripe_checks (due_at) WHERE due_at > 0;

-- What a seller or an admin has been told of trouble with money. Trouble that repeats is told once a day for each
-- scope: a product, or 0 for the whole site.
CREATE TABLE billing_alerts (
    id           BIGINT PRIMARY KEY,
    recipient_id BIGINT NOT NULL REFERENCES members (id),
    kind         TEXT   NOT NULL,
    purchase_id  BIGINT NOT NULL,
    scope_id     BIGINT NOT NULL,
    title        TEXT   NOT NULL,
    cause        TEXT   NOT NULL,
    reason       TEXT   NOT NULL,
    at           BIGINT NOT NULL
);
CREATE INDEX billing_alerts_by_recipient ON billing_alerts (recipient_id, at);

-- A member has one subscription to a tier, which they may end and take up again. Its state follows from the clock:
-- paid_until is the end of its last period, bought_until that of the last that was not free, and access_until adds
-- any grace. stopped is why it will not go on. due_at is when it next needs a job, or 0, and reminded is the last
-- reminder about this paid_until. extending says that its member has set out to pay for a further period. charge_at is
-- the end of the last period that Stripe billed. version goes up with each step of its history.
CREATE TABLE subscriptions (
    id           BIGINT PRIMARY KEY,
    tier_id      BIGINT  NOT NULL REFERENCES tiers (id),
    creator_id   BIGINT  NOT NULL REFERENCES members (id),
    member_id    BIGINT  NOT NULL REFERENCES members (id),
    created_at   BIGINT  NOT NULL,
    pending      BOOLEAN NOT NULL DEFAULT FALSE,
    claim        TEXT    NOT NULL DEFAULT '',
    note         TEXT    NOT NULL DEFAULT '',
    renewal      TEXT    NOT NULL DEFAULT '',
    stopped      TEXT    NOT NULL DEFAULT '',
    paid_until   BIGINT  NOT NULL DEFAULT 0,
    bought_until BIGINT  NOT NULL DEFAULT 0,
    access_until BIGINT  NOT NULL DEFAULT 0,
    reminded     TEXT    NOT NULL DEFAULT '',
    due_at       BIGINT  NOT NULL DEFAULT 0,
    extending    BOOLEAN NOT NULL DEFAULT FALSE,
    charge_at    BIGINT  NOT NULL DEFAULT 0,
    version      BIGINT  NOT NULL DEFAULT 0,
    UNIQUE (member_id, tier_id)
);
CREATE INDEX subscriptions_by_creator ON subscriptions (creator_id, id);
CREATE INDEX subscriptions_due ON subscriptions (due_at) WHERE due_at > 0;

-- Time that was bought, or with a payment of 0 given. follows is the paid_until that it was added to. revoker_id is
-- the payment whose refund or dispute took it back, or the subscription if its creator did, and 0 while it counts.
CREATE TABLE subscription_periods (
    id              BIGINT PRIMARY KEY,
    subscription_id BIGINT NOT NULL REFERENCES subscriptions (id),
    payment_id      BIGINT NOT NULL,
    follows         BIGINT NOT NULL,
    starts_at       BIGINT NOT NULL,
    ends_at         BIGINT NOT NULL,
    revoker_id      BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX subscription_periods_by_subscription ON subscription_periods (subscription_id, ends_at);

-- The member's notification of a change has its id, and the creator's has notice_id.
CREATE TABLE subscription_changes (
    id              BIGINT PRIMARY KEY,
    subscription_id BIGINT NOT NULL REFERENCES subscriptions (id),
    notice_id       BIGINT NOT NULL,
    cause           TEXT   NOT NULL,
    at              BIGINT NOT NULL
);
CREATE INDEX subscription_changes_by_subscription ON subscription_changes (subscription_id, id);

-- The orders so far. A checkout takes its order's id, and a payment or a refund that of its step in the history.
INSERT INTO checkouts (id, kind, purchase_id, product_id, seller_id, buyer_id, title, amount, currency, period,
                       return_url, close_at, state, session, url)
SELECT o.id, 'order', o.id, d.id, d.seller_id, o.buyer_id, t.title, d.amount, d.currency, '', '',
       CASE WHEN o.state = 'held' THEN o.expires_at ELSE 0 END,
       CASE WHEN p.state = 'made' THEN 'paid' ELSE p.state END, p.checkout, p.url
FROM released_payments p JOIN orders o ON o.id = p.order_id JOIN drops d ON d.id = o.drop_id
JOIN drop_texts t ON t.drop_id = d.id WHERE p.checkout <> '';

INSERT INTO payments (id, kind, purchase_id, number, product_id, seller_id, buyer_id, title, amount, currency, method,
                      paid_at, intent, refunded, settled, refund, refund_failure, refund_tries, failed_refunds)
SELECT c.id, 'order', o.id, 1, d.id, d.seller_id, o.buyer_id, t.title, d.amount, d.currency, d.payment, c.at,
       coalesce(p.intent, ''),
       CASE WHEN o.state = 'refunded' AND d.payment = 'stripe' THEN d.amount ELSE 0 END,
       CASE WHEN o.state = 'refunded' AND d.payment = 'manual' THEN d.amount ELSE 0 END,
       CASE WHEN NOT o.owed THEN ''
            WHEN d.payment = 'manual' OR p.refund_failure <> '' THEN 'owed'
            WHEN p.refund <> '' THEN 'pending'
            ELSE 'requested' END,
       coalesce(p.refund_failure, ''), coalesce(p.refund_tries, 0), coalesce(p.refund_tries, 0)
FROM (SELECT order_id, min(id) AS id, min(at) AS at FROM order_changes WHERE cause IN ('paid', 'paid_too_late')
      GROUP BY order_id) c
JOIN orders o ON o.id = c.order_id JOIN drops d ON d.id = o.drop_id JOIN drop_texts t ON t.drop_id = d.id
LEFT JOIN released_payments p ON p.order_id = o.id WHERE d.payment <> 'free';

INSERT INTO ledger (id, payment_id, seller_id, type, method, amount, at)
SELECT id, id, seller_id, 'payment', method, amount, paid_at FROM payments;

INSERT INTO ledger (id, payment_id, seller_id, type, method, amount, at)
SELECT c.id, p.id, p.seller_id, 'refund', p.method, -p.amount, c.at
FROM payments p JOIN order_changes c ON c.order_id = p.purchase_id AND c.cause = 'refunded';

-- Nobody has looked for disputes, or for refunds made at Stripe, so every payment there is due.
INSERT INTO stripe_checks (id, target, due_at) SELECT id, 'checkout', 1 FROM checkouts WHERE state = 'open';
INSERT INTO stripe_checks (id, target, due_at) SELECT id, 'payment', paid_at FROM payments WHERE intent <> '';

DROP TABLE released_payments;
