-- +goose Up

-- A purchase that lets a member read the paid posts of a series. A member may have several for one series.
CREATE TABLE series_grants (
    purchase_id BIGINT PRIMARY KEY,
    member_id   BIGINT NOT NULL REFERENCES members (id),
    series_id   BIGINT NOT NULL REFERENCES series (id),
    created_at  BIGINT NOT NULL
);
CREATE INDEX series_grants_by_member ON series_grants (member_id, series_id);
CREATE INDEX series_grants_by_series ON series_grants (series_id);
