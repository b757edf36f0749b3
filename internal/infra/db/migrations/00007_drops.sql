-- +goose Up

-- Whatever changes an order locks its drop's row first. stock_version rises with
-- every such change. Spans of time are in milliseconds.
CREATE TABLE drops (
    id              BIGINT PRIMARY KEY,
    seller_id       BIGINT  NOT NULL REFERENCES members (id),
    amount          BIGINT  NOT NULL,
    currency        TEXT    NOT NULL,
    payment         TEXT    NOT NULL,
    pay_within      BIGINT  NOT NULL,
    starts_at       BIGINT  NOT NULL,
    ends_at         BIGINT  NOT NULL,
    followers_only  BOOLEAN NOT NULL,
    min_account_age BIGINT  NOT NULL,
    has_codes       BOOLEAN NOT NULL,
    version         BIGINT  NOT NULL DEFAULT 1,
    total           BIGINT  NOT NULL DEFAULT 0,
    free            BIGINT  NOT NULL DEFAULT 0,
    held            BIGINT  NOT NULL DEFAULT 0,
    sold            BIGINT  NOT NULL DEFAULT 0,
    waiting         BIGINT  NOT NULL DEFAULT 0,
    stock_version   BIGINT  NOT NULL DEFAULT 0
);
CREATE INDEX drops_by_start ON drops (starts_at, id);
CREATE INDEX drops_by_end ON drops (ends_at);
CREATE INDEX drops_by_seller ON drops (seller_id, starts_at, id);

CREATE TABLE drop_texts (
    drop_id       BIGINT PRIMARY KEY REFERENCES drops (id) ON DELETE CASCADE,
    title         TEXT   NOT NULL,
    time_zone     TEXT   NOT NULL,
    cover_id      BIGINT NOT NULL,
    payment_qr_id BIGINT NOT NULL,
    instructions  TEXT   NOT NULL,
    delivery      TEXT   NOT NULL,
    description   TEXT   NOT NULL,
    html          TEXT   NOT NULL
);

-- A code that was given out stays, so that it cannot be pasted and sold again.
CREATE TABLE drop_codes (
    id      BIGINT PRIMARY KEY,
    drop_id BIGINT  NOT NULL REFERENCES drops (id) ON DELETE CASCADE,
    code    TEXT    NOT NULL,
    given   BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (drop_id, code)
);
CREATE INDEX drop_codes_left ON drop_codes (drop_id, id) WHERE NOT given;

-- The id is the place in line.
CREATE TABLE drop_waiters (
    id        BIGINT PRIMARY KEY,
    drop_id   BIGINT NOT NULL REFERENCES drops (id) ON DELETE CASCADE,
    member_id BIGINT NOT NULL REFERENCES members (id),
    UNIQUE (drop_id, member_id)
);
CREATE INDEX drop_waiters_in_line ON drop_waiters (drop_id, id);

CREATE TABLE drop_reminders (
    drop_id   BIGINT NOT NULL REFERENCES drops (id) ON DELETE CASCADE,
    member_id BIGINT NOT NULL REFERENCES members (id),
    id        BIGINT NOT NULL,
    PRIMARY KEY (drop_id, member_id)
) /* WITHOUT ROWID */;

-- An order's price is its drop's, which is fixed from the start of the sale.
-- owed says that the buyer's money must go back.
CREATE TABLE orders (
    id         BIGINT PRIMARY KEY,
    drop_id    BIGINT  NOT NULL REFERENCES drops (id),
    buyer_id   BIGINT  NOT NULL REFERENCES members (id),
    state      TEXT    NOT NULL,
    claimed    BOOLEAN NOT NULL DEFAULT FALSE,
    owed       BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT  NOT NULL,
    expires_at BIGINT  NOT NULL,
    code       TEXT    NOT NULL,
    note       TEXT    NOT NULL
);
CREATE UNIQUE INDEX orders_live ON orders (drop_id, buyer_id) WHERE state IN ('held', 'paid', 'refunding');
CREATE INDEX orders_by_buyer ON orders (buyer_id, drop_id);
CREATE INDEX orders_by_drop ON orders (drop_id, id);
CREATE INDEX orders_held ON orders (expires_at) WHERE state = 'held';

-- step is the drop's stock_version. Unlike an id, it owes nothing to a node's clock.
CREATE TABLE order_changes (
    id       BIGINT PRIMARY KEY,
    order_id BIGINT NOT NULL REFERENCES orders (id),
    step     BIGINT NOT NULL,
    state    TEXT   NOT NULL,
    cause    TEXT   NOT NULL,
    at       BIGINT NOT NULL
);
CREATE INDEX order_changes_by_order ON order_changes (order_id);

-- What Stripe knows of an order. The row is written before Stripe is called, and
-- is compared with Stripe at check_at (0 is never). pokes counts the reasons to
-- look again, so that a look under way cannot cancel one.
CREATE TABLE payments (
    order_id       BIGINT PRIMARY KEY REFERENCES orders (id),
    state          TEXT   NOT NULL,
    checkout       TEXT   NOT NULL DEFAULT '',
    url            TEXT   NOT NULL DEFAULT '',
    intent         TEXT   NOT NULL DEFAULT '',
    refund         TEXT   NOT NULL DEFAULT '',
    refund_tries   BIGINT NOT NULL DEFAULT 0,
    refund_failure TEXT   NOT NULL DEFAULT '',
    pokes          BIGINT NOT NULL DEFAULT 0,
    check_at       BIGINT NOT NULL
);
CREATE INDEX payments_due ON payments (check_at) WHERE check_at > 0;

-- The sellers who may be paid through the operator's Stripe account.
CREATE TABLE stripe_sellers (
    member_id BIGINT PRIMARY KEY REFERENCES members (id)
);

-- subject_id is a change of an order, or a drop, and 0 for the other kinds.
ALTER TABLE notifications ADD COLUMN subject_id BIGINT NOT NULL DEFAULT 0;
DROP INDEX notifications_unread;
CREATE UNIQUE INDEX notifications_unread ON notifications (recipient_id, kind, post_id, comment_id, subject_id) WHERE unread;
