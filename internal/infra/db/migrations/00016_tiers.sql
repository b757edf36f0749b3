-- +goose Up

-- What a creator sells by the month or the year. Its price, period and payment never change.
-- includes holds the ids of the creator's other tiers whose posts it opens too, joined by commas.
CREATE TABLE tiers (
    id            BIGINT PRIMARY KEY,
    creator_id    BIGINT  NOT NULL REFERENCES members (id),
    amount        BIGINT  NOT NULL,
    currency      TEXT    NOT NULL,
    period        TEXT    NOT NULL,
    payment       TEXT    NOT NULL,
    name          TEXT    NOT NULL DEFAULT '',
    description   TEXT    NOT NULL DEFAULT '',
    instructions  TEXT    NOT NULL DEFAULT '',
    payment_qr_id BIGINT  NOT NULL DEFAULT 0,
    includes      TEXT    NOT NULL DEFAULT '',
    closed        BOOLEAN NOT NULL DEFAULT FALSE,
    version       BIGINT  NOT NULL DEFAULT 0
);
CREATE INDEX tiers_by_creator ON tiers (creator_id, id);

-- Until when a member may read what a tier opens.
CREATE TABLE entitlements (
    member_id BIGINT NOT NULL REFERENCES members (id),
    tier_id   BIGINT NOT NULL REFERENCES tiers (id),
    ends_at   BIGINT NOT NULL,
    PRIMARY KEY (member_id, tier_id)
) /* WITHOUT ROWID */;

-- The secret in a payer's private Atom address for one creator.
CREATE TABLE feed_tokens (
    member_id  BIGINT NOT NULL REFERENCES members (id),
    creator_id BIGINT NOT NULL REFERENCES members (id),
    token      TEXT   NOT NULL UNIQUE,
    PRIMARY KEY (member_id, creator_id)
);
CREATE INDEX feed_tokens_by_creator ON feed_tokens (creator_id);

-- A paid post or series is for one tier, or with 0 for all of its author's.
ALTER TABLE posts ADD COLUMN tier_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE series ADD COLUMN paid BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE series ADD COLUMN tier_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE drops ADD COLUMN payers_only BOOLEAN NOT NULL DEFAULT FALSE;

-- What those who do not pay get of a paid post: the Markdown before its paywall, that as HTML, and its card's picture.
ALTER TABLE post_texts ADD COLUMN teaser TEXT NOT NULL DEFAULT '';
ALTER TABLE post_texts ADD COLUMN teaser_html TEXT NOT NULL DEFAULT '';
ALTER TABLE post_texts ADD COLUMN teaser_shown_id BIGINT NOT NULL DEFAULT 0;

-- Paid posts are listed like public ones.
DROP INDEX posts_public;
DROP INDEX posts_by_section;
DROP INDEX videos_public;
DROP INDEX videos_by_section;
CREATE INDEX posts_listed ON posts (published_at, id) WHERE state = 'published' AND visibility IN ('public', 'paid');
CREATE INDEX posts_by_section ON posts (section, published_at, id)
    WHERE state = 'published' AND visibility IN ('public', 'paid');
CREATE INDEX videos_listed ON posts (published_at, id)
    WHERE kind = 'video' AND state = 'published' AND visibility IN ('public', 'paid');
CREATE INDEX videos_by_section ON posts (section, published_at, id)
    WHERE kind = 'video' AND state = 'published' AND visibility IN ('public', 'paid');
