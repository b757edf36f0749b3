-- +goose Up

-- An access.Site as JSON. It stands apart from the long texts in options, since most requests ask for it.
ALTER TABLE policy ADD COLUMN access TEXT NOT NULL DEFAULT '{"publishers":"members"}';

CREATE TABLE site_pages (
    id         BIGINT PRIMARY KEY,
    slug       TEXT   COLLATE "C" NOT NULL,
    title      TEXT   NOT NULL,
    body       TEXT   NOT NULL,
    html       TEXT   NOT NULL,
    excerpt    TEXT   NOT NULL,
    version    BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX site_pages_by_slug ON site_pages (slug);
