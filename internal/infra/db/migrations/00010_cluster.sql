-- +goose Up

-- What Redis holds is trusted only if it was stored in the present era.
CREATE TABLE cache_era (
    era BIGINT NOT NULL
);
INSERT INTO cache_era (era) VALUES (0);

-- The servers that use Redis. One whose beat stops may have left a change unannounced.
CREATE TABLE cache_users (
    id   BIGINT PRIMARY KEY,
    beat BIGINT NOT NULL
);
