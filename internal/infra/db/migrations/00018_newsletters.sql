-- +goose Up

-- An address on a creator's list. state is 'subscribed', 'unsubscribed', 'removed' or 'moved'. A row that was taken off
-- the list loses its address and name. It keeps digest, the SHA-256 of email_key, so that whoever unsubscribed stays so,
-- and token, so that the links in old mails still work.
CREATE TABLE subscribers (
    id            BIGINT PRIMARY KEY,
    owner_id      BIGINT NOT NULL REFERENCES members (id),
    digest        BYTEA  NOT NULL,
    email         TEXT   NOT NULL,
    email_key     TEXT   COLLATE "C" NOT NULL,
    name          TEXT   NOT NULL,
    language      TEXT   NOT NULL,
    state         TEXT   NOT NULL,
    source        TEXT   NOT NULL,
    token         TEXT   COLLATE "C" NOT NULL,
    subscribed_at BIGINT NOT NULL,
    ended_at      BIGINT NOT NULL
);
CREATE UNIQUE INDEX subscribers_by_digest ON subscribers (digest, owner_id);
CREATE UNIQUE INDEX subscribers_by_token ON subscribers (token);
CREATE INDEX subscribers_by_owner ON subscribers (owner_id, id);

-- How many came to a list and went on one day. Days count from 1970 in UTC.
CREATE TABLE subscriber_days (
    owner_id BIGINT NOT NULL REFERENCES members (id),
    day      BIGINT NOT NULL,
    gained   BIGINT NOT NULL,
    lost     BIGINT NOT NULL,
    PRIMARY KEY (owner_id, day)
) /* WITHOUT ROWID */;

-- The confirmations that an address was sent in the day from first_at. last_list is the creator of the latest.
CREATE TABLE confirmation_quotas (
    digest    BYTEA  NOT NULL PRIMARY KEY,
    sent      BIGINT NOT NULL,
    first_at  BIGINT NOT NULL,
    last_at   BIGINT NOT NULL,
    last_list BIGINT NOT NULL
) /* WITHOUT ROWID */;
CREATE INDEX confirmation_quotas_by_age ON confirmation_quotas (first_at);

-- A member who is notified of a creator's new posts on the site.
CREATE TABLE post_alerts (
    owner_id  BIGINT NOT NULL REFERENCES members (id),
    member_id BIGINT NOT NULL REFERENCES members (id),
    PRIMARY KEY (owner_id, member_id)
) /* WITHOUT ROWID */;
CREATE INDEX post_alerts_by_member ON post_alerts (member_id, owner_id);

-- A post that was under moderation as it came out, whose notifications wait until others can see it.
CREATE TABLE withheld_alerts (
    post_id BIGINT PRIMARY KEY REFERENCES posts (id)
);

-- The sending of one post. state is 'planned', 'sending', 'sent' or 'stopped'. Subscribers up to listed_id have their
-- deliveries, and all do once listed is true. paused_at is since when the mail server takes nothing, and refusals
-- counts the mails that it refused in a row.
CREATE TABLE mailings (
    id          BIGINT PRIMARY KEY,
    owner_id    BIGINT  NOT NULL REFERENCES members (id),
    post_id     BIGINT  NOT NULL REFERENCES posts (id),
    state       TEXT    NOT NULL,
    stop_reason TEXT    NOT NULL DEFAULT '',
    reply       TEXT    NOT NULL DEFAULT '',
    paused_at   BIGINT  NOT NULL DEFAULT 0,
    refusals    BIGINT  NOT NULL DEFAULT 0,
    listed_id   BIGINT  NOT NULL DEFAULT 0,
    listed      BOOLEAN NOT NULL DEFAULT FALSE,
    expired     BOOLEAN NOT NULL DEFAULT FALSE,
    waiting     BIGINT  NOT NULL DEFAULT 0,
    sent        BIGINT  NOT NULL DEFAULT 0,
    failed      BIGINT  NOT NULL DEFAULT 0,
    bounced     BIGINT  NOT NULL DEFAULT 0,
    skipped     BIGINT  NOT NULL DEFAULT 0,
    due_at      BIGINT  NOT NULL DEFAULT 0,
    started_at  BIGINT  NOT NULL DEFAULT 0,
    ended_at    BIGINT  NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX mailings_by_post ON mailings (post_id);
CREATE INDEX mailings_by_owner ON mailings (owner_id, id);
CREATE INDEX mailings_by_state ON mailings (state, expired, due_at);

-- One mail of a mailing. state is 'waiting', 'sent', 'failed', 'bounced' or 'skipped'.
CREATE TABLE deliveries (
    mailing_id    BIGINT NOT NULL REFERENCES mailings (id),
    subscriber_id BIGINT NOT NULL,
    state         TEXT   NOT NULL,
    attempts      BIGINT NOT NULL DEFAULT 0,
    due_at        BIGINT NOT NULL DEFAULT 0,
    reply         TEXT   NOT NULL DEFAULT '',
    PRIMARY KEY (mailing_id, subscriber_id)
) /* WITHOUT ROWID */;
CREATE INDEX deliveries_by_state ON deliveries (mailing_id, state, due_at, subscriber_id);

-- One row: which worker may send bulk mail, and up to which microsecond the site's rate is spent.
CREATE TABLE mailing_lease (
    id          BIGINT PRIMARY KEY,
    holder      BIGINT NOT NULL,
    held_until  BIGINT NOT NULL,
    spent_until BIGINT NOT NULL
);

-- An address that its server has refused for good. No list mails it.
CREATE TABLE suppressions (
    id         BIGINT PRIMARY KEY,
    email_key  TEXT   COLLATE "C" NOT NULL,
    reply      TEXT   NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX suppressions_by_address ON suppressions (email_key);
