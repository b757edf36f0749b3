-- +goose Up

-- post_id is 0 unless a post is shared.
CREATE TABLE messages (
    id           BIGINT PRIMARY KEY,
    sender_id    BIGINT NOT NULL REFERENCES members (id),
    recipient_id BIGINT NOT NULL REFERENCES members (id),
    number       BIGINT NOT NULL,
    kind         TEXT   NOT NULL,
    post_id      BIGINT NOT NULL,
    client_key   TEXT   NOT NULL,
    created_at   BIGINT NOT NULL,
    body         TEXT   NOT NULL
);
CREATE UNIQUE INDEX messages_by_key ON messages (sender_id, recipient_id, client_key) WHERE client_key <> '';

-- Each of the two people has a row for their side of a conversation, and a copy
-- of each message that they have not deleted. Messages are numbered from 1,
-- alike on both sides. last_message_id is 0 while a side is empty.
CREATE TABLE conversations (
    member_id       BIGINT NOT NULL REFERENCES members (id),
    other_id        BIGINT NOT NULL REFERENCES members (id),
    last_number     BIGINT NOT NULL DEFAULT 0,
    read_number     BIGINT NOT NULL DEFAULT 0,
    unread          BIGINT NOT NULL DEFAULT 0,
    sent            BIGINT NOT NULL DEFAULT 0,
    last_message_id BIGINT NOT NULL DEFAULT 0,
    last_at         BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (member_id, other_id)
) /* WITHOUT ROWID */;
CREATE INDEX conversations_by_time ON conversations (member_id, last_at, last_message_id) WHERE last_message_id <> 0;
CREATE INDEX conversations_unread ON conversations (member_id) WHERE unread > 0;

CREATE TABLE message_copies (
    member_id  BIGINT  NOT NULL,
    other_id   BIGINT  NOT NULL,
    number     BIGINT  NOT NULL,
    message_id BIGINT  NOT NULL,
    incoming   BOOLEAN NOT NULL,
    PRIMARY KEY (member_id, other_id, number)
) /* WITHOUT ROWID */;

-- A member without a row hears from anyone.
CREATE TABLE message_settings (
    member_id BIGINT PRIMARY KEY REFERENCES members (id),
    allow     TEXT NOT NULL
);

-- A notification gathers causes while it is unread. actors counts those that
-- still hold, and actor_id is the latest of them; at 0 it is not shown.
CREATE TABLE notifications (
    id           BIGINT PRIMARY KEY,
    recipient_id BIGINT  NOT NULL,
    kind         TEXT    NOT NULL,
    post_id      BIGINT  NOT NULL,
    comment_id   BIGINT  NOT NULL,
    actor_id     BIGINT  NOT NULL,
    actors       BIGINT  NOT NULL,
    unread       BOOLEAN NOT NULL,
    updated_at   BIGINT  NOT NULL
);
CREATE INDEX notifications_by_time ON notifications (recipient_id, updated_at, id);
CREATE INDEX notifications_by_subject ON notifications (post_id, comment_id);
CREATE UNIQUE INDEX notifications_unread ON notifications (recipient_id, kind, post_id, comment_id) WHERE unread;

-- A cause that was taken back stays, so that giving it again is not news.
CREATE TABLE notification_causes (
    recipient_id    BIGINT  NOT NULL,
    actor_id        BIGINT  NOT NULL,
    kind            TEXT    NOT NULL,
    post_id         BIGINT  NOT NULL,
    comment_id      BIGINT  NOT NULL,
    notification_id BIGINT  NOT NULL REFERENCES notifications (id) ON DELETE CASCADE,
    holds           BOOLEAN NOT NULL,
    created_at      BIGINT  NOT NULL,
    PRIMARY KEY (post_id, comment_id, recipient_id, actor_id, kind)
) /* WITHOUT ROWID */;
CREATE INDEX notification_causes_by_notification ON notification_causes (notification_id, created_at);

-- muted lists the kinds that are switched off, joined by commas.
CREATE TABLE notification_settings (
    member_id BIGINT PRIMARY KEY REFERENCES members (id),
    muted     TEXT NOT NULL DEFAULT ''
);
