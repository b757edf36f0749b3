-- +goose Up

-- publish_at is when a post that is not out yet is to come out, or 0. A scheduled post's state is 'waiting'.
ALTER TABLE posts ADD COLUMN publish_at BIGINT NOT NULL DEFAULT 0;

-- chosen_language is empty unless the author chose one. outline is the headings, as JSON. renderer is the
-- version of the Markdown renderer that made html, excerpt, language, words and outline.
ALTER TABLE post_texts ADD COLUMN slug TEXT NOT NULL DEFAULT '';
ALTER TABLE post_texts ADD COLUMN slug_chosen BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE post_texts ADD COLUMN chosen_language TEXT NOT NULL DEFAULT '';
ALTER TABLE post_texts ADD COLUMN language TEXT NOT NULL DEFAULT '';
ALTER TABLE post_texts ADD COLUMN words BIGINT NOT NULL DEFAULT 0;
ALTER TABLE post_texts ADD COLUMN outline TEXT NOT NULL DEFAULT '';
ALTER TABLE post_texts ADD COLUMN renderer BIGINT NOT NULL DEFAULT 0;
ALTER TABLE post_texts ADD COLUMN autosaved BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX post_texts_by_renderer ON post_texts (renderer, post_id);

-- A post's earlier texts. Each is the holder of the uploads that the text after it no longer used.
CREATE TABLE post_revisions (
    id          BIGINT PRIMARY KEY,
    post_id     BIGINT NOT NULL REFERENCES posts (id),
    version     BIGINT NOT NULL,
    created_at  BIGINT NOT NULL,
    replaced_at BIGINT NOT NULL,
    bytes       BIGINT NOT NULL,
    title       TEXT   NOT NULL,
    summary     TEXT   NOT NULL,
    body        TEXT   NOT NULL
);
CREATE UNIQUE INDEX post_revisions_by_post ON post_revisions (post_id, version);

CREATE TABLE series (
    id          BIGINT PRIMARY KEY,
    author_id   BIGINT NOT NULL REFERENCES members (id),
    title       TEXT   NOT NULL,
    title_key   TEXT   COLLATE "C" NOT NULL,
    description TEXT   NOT NULL
);
CREATE UNIQUE INDEX series_by_author ON series (author_id, title_key);

CREATE TABLE series_posts (
    post_id   BIGINT PRIMARY KEY REFERENCES posts (id),
    series_id BIGINT NOT NULL REFERENCES series (id),
    position  BIGINT NOT NULL
);
CREATE INDEX series_posts_in_order ON series_posts (series_id, position);

-- A post's views on one day, and from one host in the month that starts on a day. Days count from 1970 in UTC.
CREATE TABLE post_views (
    post_id BIGINT NOT NULL REFERENCES posts (id),
    day     BIGINT NOT NULL,
    views   BIGINT NOT NULL,
    bots    BIGINT NOT NULL,
    PRIMARY KEY (post_id, day)
) /* WITHOUT ROWID */;
CREATE TABLE post_referrers (
    post_id BIGINT NOT NULL REFERENCES posts (id),
    month   BIGINT NOT NULL,
    host    TEXT   COLLATE "C" NOT NULL,
    views   BIGINT NOT NULL,
    PRIMARY KEY (post_id, month, host)
) /* WITHOUT ROWID */;

-- links holds a profile's addresses, one to a line.
ALTER TABLE members ADD COLUMN banner_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE members ADD COLUMN links TEXT NOT NULL DEFAULT '';
