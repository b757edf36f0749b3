-- +goose Up

-- A drop's stock is its variants'. One that offers no choice has a single variant without a name.
-- version rises with every change of the counts, or of an order for the variant.
CREATE TABLE drop_variants (
    id       BIGINT PRIMARY KEY,
    drop_id  BIGINT NOT NULL REFERENCES drops (id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    name     TEXT   NOT NULL,
    total    BIGINT NOT NULL DEFAULT 0,
    free     BIGINT NOT NULL DEFAULT 0,
    held     BIGINT NOT NULL DEFAULT 0,
    sold     BIGINT NOT NULL DEFAULT 0,
    waiting  BIGINT NOT NULL DEFAULT 0,
    promised BIGINT NOT NULL DEFAULT 0,
    version  BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX drop_variants_by_drop ON drop_variants (drop_id, position);

INSERT INTO drop_variants (id, drop_id, position, name, total, free, held, sold, waiting, promised, version)
SELECT id, id, 0, '', total, free, held, sold, waiting, promised, stock_version FROM drops;

ALTER TABLE drops DROP COLUMN total;
ALTER TABLE drops DROP COLUMN free;
ALTER TABLE drops DROP COLUMN held;
ALTER TABLE drops DROP COLUMN sold;
ALTER TABLE drops DROP COLUMN waiting;
ALTER TABLE drops DROP COLUMN promised;

ALTER TABLE drops ADD COLUMN max_per_buyer BIGINT NOT NULL DEFAULT 1;
ALTER TABLE drops ADD COLUMN shipping BOOLEAN NOT NULL DEFAULT FALSE;
-- A JSON list of rates. Without any, a drop ships everywhere for nothing.
ALTER TABLE drops ADD COLUMN postage TEXT NOT NULL DEFAULT '[]';
-- The series that a paid order opens, or 0.
ALTER TABLE drops ADD COLUMN series_id BIGINT NOT NULL DEFAULT 0;
-- When the waiting lists close: at ends_at in a rush, and later in a draw.
ALTER TABLE drops ADD COLUMN closes_at BIGINT NOT NULL DEFAULT 0;
UPDATE drops SET closes_at = ends_at;
-- draw is empty for a rush, and otherwise how far the draw has come. Of the entries, `ranked` have their place.
ALTER TABLE drops ADD COLUMN draw TEXT NOT NULL DEFAULT '';
ALTER TABLE drops ADD COLUMN seed TEXT NOT NULL DEFAULT '';
ALTER TABLE drops ADD COLUMN entries BIGINT NOT NULL DEFAULT 0;
ALTER TABLE drops ADD COLUMN ranked BIGINT NOT NULL DEFAULT 0;
CREATE INDEX drops_by_close ON drops (closes_at);
CREATE INDEX drops_by_series ON drops (series_id) WHERE series_id <> 0;

-- gallery is a JSON list of uploads.
ALTER TABLE drop_texts ADD COLUMN gallery TEXT NOT NULL DEFAULT '[]';
ALTER TABLE drop_texts ADD COLUMN file_id BIGINT NOT NULL DEFAULT 0;

-- Stock that is still to come. A row is deleted as its units are added.
CREATE TABLE drop_waves (
    id         BIGINT PRIMARY KEY,
    drop_id    BIGINT NOT NULL REFERENCES drops (id) ON DELETE CASCADE,
    variant_id BIGINT NOT NULL,
    at         BIGINT NOT NULL,
    units      BIGINT NOT NULL
);
CREATE INDEX drop_waves_by_drop ON drop_waves (drop_id, at);

-- A variant's line is in the order of position, which is the id in a rush and the rank in a draw.
-- Here and below, an address is JSON, or empty.
CREATE TABLE drop_places (
    id         BIGINT PRIMARY KEY,
    drop_id    BIGINT NOT NULL REFERENCES drops (id) ON DELETE CASCADE,
    variant_id BIGINT NOT NULL,
    member_id  BIGINT NOT NULL REFERENCES members (id),
    position   BIGINT NOT NULL,
    quantity   BIGINT NOT NULL,
    address    TEXT   NOT NULL
);
INSERT INTO drop_places (id, drop_id, variant_id, member_id, position, quantity, address)
SELECT id, drop_id, drop_id, member_id, id, 1, '' FROM drop_waiters;
DROP TABLE drop_waiters;
ALTER TABLE drop_places RENAME TO drop_waiters;
CREATE INDEX drop_waiters_in_line ON drop_waiters (drop_id, variant_id, position);
CREATE UNIQUE INDEX drop_waiters_by_member ON drop_waiters (member_id, drop_id, variant_id);

-- rank is 0 until the draw. An entry that was drawn outlives its member, since the record needs its ticket.
CREATE TABLE drop_entries (
    id         BIGINT PRIMARY KEY,
    drop_id    BIGINT NOT NULL REFERENCES drops (id),
    member_id  BIGINT REFERENCES members (id),
    ticket     TEXT   NOT NULL,
    variant_id BIGINT NOT NULL,
    quantity   BIGINT NOT NULL,
    address    TEXT   NOT NULL,
    rank       BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX drop_entries_by_rank ON drop_entries (drop_id, rank);
CREATE UNIQUE INDEX drop_entries_by_member ON drop_entries (member_id, drop_id);

-- A buyer may have several live orders, up to the drop's limit, which its lock guards.
DROP INDEX orders_live;
ALTER TABLE orders ADD COLUMN variant_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE orders ADD COLUMN quantity BIGINT NOT NULL DEFAULT 1;
-- The serial number of the pass with which a free order was placed.
ALTER TABLE orders ADD COLUMN pass BIGINT NOT NULL DEFAULT 0;
ALTER TABLE orders ADD COLUMN postage BIGINT NOT NULL DEFAULT 0;
ALTER TABLE orders ADD COLUMN address TEXT NOT NULL DEFAULT '';
-- When the address is to be erased; 0 while it is needed, and once it is gone.
ALTER TABLE orders ADD COLUMN address_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE orders ADD COLUMN shipped_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE orders ADD COLUMN carrier TEXT NOT NULL DEFAULT '';
ALTER TABLE orders ADD COLUMN tracking TEXT NOT NULL DEFAULT '';
-- The seller cancelled it, so it does not count against its buyer.
ALTER TABLE orders ADD COLUMN excused BOOLEAN NOT NULL DEFAULT FALSE;
-- The seller has found no payment for the buyer's claim.
ALTER TABLE orders ADD COLUMN rejected BOOLEAN NOT NULL DEFAULT FALSE;
-- The units that did not go back on sale when it was refunded.
ALTER TABLE orders ADD COLUMN withdrawn BIGINT NOT NULL DEFAULT 0;
CREATE INDEX orders_by_address_end ON orders (address_until) WHERE address_until > 0;
CREATE INDEX orders_by_shipment ON orders (drop_id, shipped_at) WHERE shipped_at > 0;

UPDATE orders SET variant_id = drop_id;
UPDATE orders SET excused = TRUE WHERE id IN (SELECT order_id FROM order_changes WHERE cause = 'cancelled_by_seller');
UPDATE orders SET rejected = TRUE, claimed = FALSE WHERE excused AND state = 'cancelled' AND id IN (
    SELECT order_id FROM order_changes WHERE cause = 'claimed' AND state = 'held');
