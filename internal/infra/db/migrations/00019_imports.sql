-- +goose Up

-- Where each imported post came from. A row is written before its post, so that other posts can link to it, and stays
-- when the post is deleted, so that no import brings it back. site and source_key name it in its source, and digest
-- stands for its title and body there. fingerprint stands for the post as the last import left it, and the rest is what
-- its source said then: its dates, the old site's address, and checksums of its audience and its series' title.
-- Earlier imports stored only the digest.
CREATE TABLE post_origins (
    post_id     BIGINT PRIMARY KEY,
    author_id   BIGINT NOT NULL,
    site        TEXT   NOT NULL DEFAULT '',
    source_key  TEXT   NOT NULL DEFAULT '',
    digest      BYTEA  NOT NULL,
    fingerprint TEXT   NOT NULL DEFAULT '',
    dated       BIGINT NOT NULL DEFAULT 0,
    modified    BIGINT NOT NULL DEFAULT 0,
    old_url     TEXT   NOT NULL DEFAULT '',
    audience    BIGINT NOT NULL DEFAULT 0,
    series_name BIGINT NOT NULL DEFAULT 0,
    series_id   BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX post_origins_by_author ON post_origins (author_id, post_id);
CREATE UNIQUE INDEX post_origins_by_key ON post_origins (author_id, site, source_key) WHERE source_key <> '';
INSERT INTO post_origins (post_id, author_id, digest) SELECT post_id, author_id, digest FROM post_imports;
DROP TABLE post_imports;

-- The upload that a file's content, a fetched address, or an address in one post became.
CREATE TABLE imported_files (
    author_id BIGINT NOT NULL,
    digest    BYTEA  NOT NULL,
    upload_id BIGINT NOT NULL,
    PRIMARY KEY (author_id, digest)
) /* WITHOUT ROWID */;

-- A guest's comment came with its post, whose author stands in author_id and answers for it.
ALTER TABLE comments ADD COLUMN guest_name TEXT NOT NULL DEFAULT '';

-- A row stays when its comment is deleted, so that no import brings that back.
CREATE TABLE imported_comments (
    post_id    BIGINT NOT NULL,
    source_key TEXT   NOT NULL,
    comment_id BIGINT NOT NULL,
    PRIMARY KEY (post_id, source_key)
) /* WITHOUT ROWID */;

-- An old address leads to a post, or else to a target. author_id is whose import made it, or 0 for an admin's. One that
-- an admin has deleted keeps its row with neither, so that no import makes it again.
CREATE TABLE redirects (
    id        BIGINT PRIMARY KEY,
    path      TEXT   COLLATE "C" NOT NULL UNIQUE,
    post_id   BIGINT NOT NULL,
    target    TEXT   NOT NULL,
    author_id BIGINT NOT NULL
);
CREATE INDEX redirects_by_author ON redirects (author_id);

-- An export that an admin has uploaded. tally is JSON. See package job for the states.
CREATE TABLE import_jobs (
    id           BIGINT PRIMARY KEY,
    admin_id     BIGINT  NOT NULL,
    author_id    BIGINT  NOT NULL,
    file_name    TEXT    NOT NULL,
    old_url      TEXT    NOT NULL,
    time_zone    TEXT    NOT NULL,
    date_order   TEXT    NOT NULL,
    encoding     TEXT    NOT NULL,
    fetch_images BOOLEAN NOT NULL,
    state        TEXT    NOT NULL,
    run          BIGINT  NOT NULL DEFAULT 0,
    tries        BIGINT  NOT NULL DEFAULT 0,
    attempts     BIGINT  NOT NULL DEFAULT 0,
    lease_until  BIGINT  NOT NULL DEFAULT 0,
    format       TEXT    NOT NULL DEFAULT '',
    done         BIGINT  NOT NULL DEFAULT 0,
    total        BIGINT  NOT NULL DEFAULT 0,
    tally        TEXT    NOT NULL DEFAULT '{}',
    failure      TEXT    NOT NULL DEFAULT '',
    created_at   BIGINT  NOT NULL
);

-- The lines of its report.
CREATE TABLE import_notes (
    id      BIGINT PRIMARY KEY,
    job_id  BIGINT NOT NULL,
    run     BIGINT NOT NULL,
    kind    TEXT   NOT NULL,
    file    TEXT   NOT NULL,
    line    BIGINT NOT NULL,
    title   TEXT   NOT NULL,
    detail  TEXT   NOT NULL,
    post_id BIGINT NOT NULL
);
CREATE INDEX import_notes_by_job ON import_notes (job_id, run, kind, id);
