-- +goose Up

-- A deleted link keeps its row, so that its code is never someone else's. digest
-- stands for the URL with its options while shortening them again should find this
-- link. subject_id is the post or drop of this site that it leads to, or 0. spent
-- counts against max_clicks, and search is the folded text that the owner can search.
CREATE TABLE links (
    id            BIGINT PRIMARY KEY,
    code          TEXT    COLLATE "C" NOT NULL UNIQUE,
    owner_id      BIGINT  NOT NULL REFERENCES members (id),
    state         TEXT    NOT NULL,
    custom        BOOLEAN NOT NULL,
    digest        BYTEA,
    subject_id    BIGINT  NOT NULL,
    created_at    BIGINT  NOT NULL,
    expires_at    BIGINT  NOT NULL,
    max_clicks    BIGINT  NOT NULL,
    spent         BIGINT  NOT NULL,
    imported      BIGINT  NOT NULL,
    clicks        BIGINT  NOT NULL DEFAULT 0,
    version       BIGINT  NOT NULL DEFAULT 1,
    forward_query BOOLEAN NOT NULL,
    password_hash TEXT    NOT NULL,
    url           TEXT    NOT NULL,
    title         TEXT    NOT NULL,
    tags          TEXT    NOT NULL,
    search        TEXT    NOT NULL
);
CREATE UNIQUE INDEX links_by_digest ON links (owner_id, digest) WHERE digest IS NOT NULL;
CREATE INDEX links_by_owner ON links (owner_id, created_at, id) WHERE state <> 'deleted';
CREATE INDEX links_by_subject ON links (subject_id) WHERE subject_id <> 0;

-- Clicks that are safe but not yet counted into link_stats, as JSON.
CREATE TABLE click_batches (
    id     BIGINT PRIMARY KEY,
    shard  BIGINT NOT NULL,
    clicks TEXT   NOT NULL
);
CREATE INDEX click_batches_by_shard ON click_batches (shard);

-- One link's clicks on one day or, once rolled up, in the month that starts on it.
-- Days count from 1970 in UTC. detail is JSON. sketch holds the hashes of visitors,
-- and is dropped when the day is over.
CREATE TABLE link_stats (
    link_id  BIGINT  NOT NULL,
    day      BIGINT  NOT NULL,
    monthly  BOOLEAN NOT NULL,
    clicks   BIGINT  NOT NULL,
    bots     BIGINT  NOT NULL,
    visitors BIGINT  NOT NULL,
    detail   TEXT    NOT NULL,
    sketch   BYTEA,
    PRIMARY KEY (link_id, day, monthly)
);
CREATE INDEX link_stats_daily ON link_stats (day) WHERE NOT monthly;

-- Without its day's salt, a visitor's hash cannot be tied to an address.
CREATE TABLE click_salts (
    day  BIGINT PRIMARY KEY,
    salt BYTEA NOT NULL
);
