-- +goose Up

-- The *_key columns hold the folded forms under which names are unique.
CREATE TABLE members (
    id              BIGINT PRIMARY KEY,
    username        TEXT    NOT NULL,
    username_key    TEXT    COLLATE "C" NOT NULL UNIQUE,
    email           TEXT,
    email_key       TEXT    UNIQUE,
    password_hash   TEXT,
    role            TEXT    NOT NULL,
    display_name    TEXT    NOT NULL,
    bio             TEXT    NOT NULL DEFAULT '',
    language        TEXT    NOT NULL DEFAULT '',
    sample          BOOLEAN NOT NULL DEFAULT FALSE,
    version         BIGINT  NOT NULL DEFAULT 1,
    created_at      BIGINT  NOT NULL,
    post_count      BIGINT  NOT NULL DEFAULT 0,
    follower_count  BIGINT  NOT NULL DEFAULT 0,
    following_count BIGINT  NOT NULL DEFAULT 0,
    like_count      BIGINT  NOT NULL DEFAULT 0
);
CREATE INDEX members_admins ON members (id) WHERE role = 'admin';

-- A browser's login has a cookie_hash; a program's has refresh tokens.
CREATE TABLE logins (
    id          BIGINT PRIMARY KEY,
    member_id   BIGINT NOT NULL REFERENCES members (id),
    cookie_hash BYTEA,
    created_at  BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL
);
CREATE INDEX logins_by_member ON logins (member_id);
CREATE INDEX logins_by_expiry ON logins (expires_at);

-- Spent tokens stay until they expire, so that their reuse is recognised.
CREATE TABLE refresh_tokens (
    hash       BYTEA  NOT NULL PRIMARY KEY,
    login_id   BIGINT NOT NULL REFERENCES logins (id) ON DELETE CASCADE,
    spent_at   BIGINT NOT NULL DEFAULT 0,
    expires_at BIGINT NOT NULL
) /* WITHOUT ROWID */;
CREATE INDEX refresh_tokens_by_login ON refresh_tokens (login_id);
CREATE INDEX refresh_tokens_by_expiry ON refresh_tokens (expires_at);

CREATE TABLE setup_tokens (
    hash       BYTEA  NOT NULL PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

-- A member either follows or blocks another, never both.
CREATE TABLE relations (
    member_id  BIGINT NOT NULL REFERENCES members (id),
    other_id   BIGINT NOT NULL REFERENCES members (id),
    kind       TEXT   NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (member_id, other_id)
) /* WITHOUT ROWID */;
CREATE INDEX relations_outgoing ON relations (member_id, kind, created_at, other_id);
CREATE INDEX relations_incoming ON relations (other_id, kind, created_at, member_id);

CREATE TABLE sections (
    slug     TEXT   NOT NULL PRIMARY KEY,
    name_en  TEXT   NOT NULL,
    name_zh  TEXT   NOT NULL,
    position BIGINT NOT NULL
);
INSERT INTO sections (slug, name_en, name_zh, position) VALUES
    ('general', 'General', '综合', 1),
    ('tech', 'Tech', '科技', 2),
    ('life', 'Life', '生活', 3),
    ('creative', 'Creative', '创作', 4),
    ('food', 'Food', '美食', 5),
    ('travel', 'Travel', '旅行', 6);

-- Posts are narrow, so that counts and lists touch few pages. A draft's
-- published_at is the date it was imported with, or 0.
CREATE TABLE posts (
    id              BIGINT PRIMARY KEY,
    author_id       BIGINT  NOT NULL REFERENCES members (id),
    kind            TEXT    NOT NULL,
    state           TEXT    NOT NULL,
    visibility      TEXT    NOT NULL,
    section         TEXT    NOT NULL,
    pinned          BOOLEAN NOT NULL DEFAULT FALSE,
    comments_closed BOOLEAN NOT NULL,
    version         BIGINT  NOT NULL DEFAULT 1,
    published_at    BIGINT  NOT NULL,
    updated_at      BIGINT  NOT NULL,
    like_count      BIGINT  NOT NULL DEFAULT 0,
    bookmark_count  BIGINT  NOT NULL DEFAULT 0,
    comment_count   BIGINT  NOT NULL DEFAULT 0
);
CREATE INDEX posts_public ON posts (published_at, id) WHERE state = 'published' AND visibility = 'public';
CREATE INDEX posts_by_section ON posts (section, published_at, id) WHERE state = 'published' AND visibility = 'public';
CREATE INDEX posts_by_author ON posts (author_id, published_at, id) WHERE state = 'published';
CREATE INDEX posts_drafts ON posts (author_id, updated_at, id) WHERE state = 'draft';
CREATE UNIQUE INDEX posts_pinned ON posts (author_id) WHERE pinned;

-- tags holds the names in the author's order, joined by commas.
CREATE TABLE post_texts (
    post_id BIGINT PRIMARY KEY REFERENCES posts (id),
    title   TEXT NOT NULL,
    summary TEXT NOT NULL,
    excerpt TEXT NOT NULL,
    tags    TEXT NOT NULL,
    body    TEXT NOT NULL,
    html    TEXT NOT NULL
);

-- The digest of what each imported post said, so that a second run adds nothing.
CREATE TABLE post_imports (
    author_id BIGINT NOT NULL,
    digest    BYTEA  NOT NULL,
    post_id   BIGINT NOT NULL UNIQUE,
    PRIMARY KEY (author_id, digest)
) /* WITHOUT ROWID */;

-- A tag keeps the spelling that it was first published with.
CREATE TABLE tags (
    tag_key TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    name    TEXT NOT NULL
) /* WITHOUT ROWID */;

-- Only published public posts are listed here.
CREATE TABLE post_tags (
    post_id      BIGINT NOT NULL REFERENCES posts (id),
    tag_key      TEXT   COLLATE "C" NOT NULL REFERENCES tags (tag_key),
    published_at BIGINT NOT NULL,
    PRIMARY KEY (post_id, tag_key)
) /* WITHOUT ROWID */;
CREATE INDEX post_tags_by_tag ON post_tags (tag_key, published_at, post_id);

CREATE TABLE reactions (
    post_id    BIGINT NOT NULL REFERENCES posts (id),
    member_id  BIGINT NOT NULL REFERENCES members (id),
    kind       TEXT   NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (post_id, member_id, kind)
) /* WITHOUT ROWID */;
CREATE INDEX reactions_by_member ON reactions (member_id, kind, created_at, post_id);

-- parent_id is 0 at the top level. A deleted comment stays, without its text,
-- for as long as it has replies.
CREATE TABLE comments (
    id          BIGINT PRIMARY KEY,
    post_id     BIGINT  NOT NULL REFERENCES posts (id),
    parent_id   BIGINT  NOT NULL,
    author_id   BIGINT  NOT NULL REFERENCES members (id),
    depth       BIGINT  NOT NULL,
    deleted     BOOLEAN NOT NULL DEFAULT FALSE,
    reply_count BIGINT  NOT NULL DEFAULT 0,
    like_count  BIGINT  NOT NULL DEFAULT 0,
    created_at  BIGINT  NOT NULL,
    body        TEXT    NOT NULL,
    html        TEXT    NOT NULL
);
CREATE INDEX comments_by_parent ON comments (post_id, parent_id, id);

CREATE TABLE comment_likes (
    comment_id BIGINT NOT NULL REFERENCES comments (id) ON DELETE CASCADE,
    member_id  BIGINT NOT NULL REFERENCES members (id),
    created_at BIGINT NOT NULL,
    PRIMARY KEY (comment_id, member_id)
) /* WITHOUT ROWID */;
