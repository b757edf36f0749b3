-- +goose Up

-- The address that a member has saved for their next order. An order keeps a copy of its own.
CREATE TABLE addresses (
    member_id   BIGINT PRIMARY KEY REFERENCES members (id),
    name        TEXT NOT NULL,
    phone       TEXT NOT NULL,
    country     TEXT NOT NULL,
    region      TEXT NOT NULL,
    city        TEXT NOT NULL,
    line1       TEXT NOT NULL,
    line2       TEXT NOT NULL,
    postal_code TEXT NOT NULL
);
