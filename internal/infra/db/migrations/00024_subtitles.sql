-- +goose Up

-- A track that is replaced gets a new id, and with it a new address.
CREATE TABLE subtitles (
    id       BIGINT PRIMARY KEY,
    media_id BIGINT NOT NULL REFERENCES media (id),
    language TEXT   COLLATE "C" NOT NULL,
    vtt      TEXT   NOT NULL
);
CREATE UNIQUE INDEX subtitles_by_video ON subtitles (media_id, language);

ALTER TABLE messages ADD COLUMN picture_id BIGINT NOT NULL DEFAULT 0;
