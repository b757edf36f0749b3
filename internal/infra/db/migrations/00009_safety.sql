-- +goose Up

-- A member is hidden until they are activated and approved, while they are banned,
-- and once they are deleted. A sanction without an end lasts until the largest time.
ALTER TABLE members ADD COLUMN activated BOOLEAN NOT NULL DEFAULT TRUE;
ALTER TABLE members ADD COLUMN approved BOOLEAN NOT NULL DEFAULT TRUE;
ALTER TABLE members ADD COLUMN deleted BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE members ADD COLUMN email_verified BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE members ADD COLUMN phone TEXT;
ALTER TABLE members ADD COLUMN banned_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE members ADD COLUMN ban_reason TEXT NOT NULL DEFAULT '';
ALTER TABLE members ADD COLUMN muted_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE members ADD COLUMN mute_reason TEXT NOT NULL DEFAULT '';
CREATE UNIQUE INDEX members_by_phone ON members (phone) WHERE phone IS NOT NULL;
CREATE INDEX members_unactivated ON members (created_at) WHERE NOT activated;
CREATE INDEX members_unapproved ON members (id) WHERE NOT approved;

ALTER TABLE logins ADD COLUMN device TEXT NOT NULL DEFAULT '';
ALTER TABLE logins ADD COLUMN address TEXT NOT NULL DEFAULT '';

-- Mail and text messages on their way. They hold codes, so they are sealed.
CREATE TABLE letters (
    id         BIGINT PRIMARY KEY,
    sealed     BYTEA  NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE activations (
    hash       BYTEA  NOT NULL PRIMARY KEY,
    member_id  BIGINT NOT NULL REFERENCES members (id) ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
);
CREATE INDEX activations_by_member ON activations (member_id);

-- A contact is a folded email address or a phone number.
CREATE TABLE codes (
    contact    TEXT   NOT NULL,
    purpose    TEXT   NOT NULL,
    hash       BYTEA  NOT NULL,
    tries      BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (contact, purpose)
);

-- How much was sent to a contact in the day that began at since.
CREATE TABLE code_quotas (
    contact TEXT   NOT NULL PRIMARY KEY,
    since   BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    sent    BIGINT NOT NULL
);

CREATE TABLE spent_captchas (
    challenge  TEXT   NOT NULL PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

CREATE TABLE identities (
    provider  TEXT   NOT NULL,
    subject   TEXT   NOT NULL,
    member_id BIGINT NOT NULL REFERENCES members (id),
    label     TEXT   NOT NULL,
    PRIMARY KEY (provider, subject),
    UNIQUE (member_id, provider)
);

-- last_step is the last 30 seconds whose code was taken, so that none works twice.
CREATE TABLE authenticators (
    member_id BIGINT PRIMARY KEY REFERENCES members (id),
    sealed    BYTEA   NOT NULL,
    enabled   BOOLEAN NOT NULL,
    last_step BIGINT  NOT NULL
);
CREATE TABLE recovery_codes (
    member_id BIGINT NOT NULL REFERENCES authenticators (member_id) ON DELETE CASCADE,
    hash      BYTEA  NOT NULL,
    PRIMARY KEY (member_id, hash)
);

CREATE TABLE security_events (
    id        BIGINT PRIMARY KEY,
    member_id BIGINT NOT NULL REFERENCES members (id) ON DELETE CASCADE,
    kind      TEXT   NOT NULL,
    detail    TEXT   NOT NULL,
    device    TEXT   NOT NULL,
    address   TEXT   NOT NULL,
    at        BIGINT NOT NULL
);
CREATE INDEX security_events_by_member ON security_events (member_id, id);
CREATE INDEX security_events_by_time ON security_events (at);

CREATE TABLE invitations (
    id         BIGINT PRIMARY KEY,
    code       TEXT   NOT NULL UNIQUE,
    uses_left  BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- One row, whose options are JSON.
CREATE TABLE policy (
    version BIGINT NOT NULL,
    options TEXT   NOT NULL
);
INSERT INTO policy (version, options) VALUES (1, '{}');

CREATE TABLE filter_rules (
    id      BIGINT PRIMARY KEY,
    kind    TEXT    NOT NULL,
    pattern TEXT    NOT NULL,
    hold    BOOLEAN NOT NULL,
    UNIQUE (kind, pattern)
);

-- moderation is empty, held or removed. While it is not empty, a post's visibility
-- is withheld, and what its author chose waits in chosen_visibility.
ALTER TABLE posts ADD COLUMN moderation TEXT NOT NULL DEFAULT '';
ALTER TABLE posts ADD COLUMN chosen_visibility TEXT NOT NULL DEFAULT '';
ALTER TABLE comments ADD COLUMN moderation TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN moderation TEXT NOT NULL DEFAULT '';
ALTER TABLE members ADD COLUMN moderation TEXT NOT NULL DEFAULT '';
ALTER TABLE links ADD COLUMN moderation TEXT NOT NULL DEFAULT '';
ALTER TABLE drops ADD COLUMN moderation TEXT NOT NULL DEFAULT '';

-- reporter_id is 0 for what a filter has held. excerpt is the target's text at the
-- time, which its author cannot edit away. outcome is empty while the report is open.
CREATE TABLE reports (
    id          BIGINT PRIMARY KEY,
    target_type TEXT   NOT NULL,
    target_id   BIGINT NOT NULL,
    author_id   BIGINT NOT NULL,
    reporter_id BIGINT NOT NULL,
    reason      TEXT   NOT NULL,
    excerpt     TEXT   NOT NULL,
    outcome     TEXT   NOT NULL DEFAULT '',
    created_at  BIGINT NOT NULL
);
CREATE UNIQUE INDEX reports_open ON reports (target_id, reporter_id) WHERE outcome = '';
CREATE INDEX reports_queue ON reports (id) WHERE outcome = '';
CREATE INDEX reports_by_author ON reports (author_id);

-- member_id is whom an action concerns, or 0.
CREATE TABLE staff_actions (
    id          BIGINT PRIMARY KEY,
    staff_id    BIGINT NOT NULL,
    action      TEXT   NOT NULL,
    target_type TEXT   NOT NULL,
    target_id   BIGINT NOT NULL,
    member_id   BIGINT NOT NULL,
    detail      TEXT   NOT NULL,
    at          BIGINT NOT NULL
);

CREATE INDEX comment_likes_by_member ON comment_likes (member_id);

ALTER TABLE drops ADD COLUMN verified_only BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE drops ADD COLUMN captcha BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX drop_waiters_by_member ON drop_waiters (member_id);
CREATE INDEX drop_reminders_by_member ON drop_reminders (member_id);
