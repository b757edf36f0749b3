-- +goose Up

-- A failure that Plaza words itself, so that it can be shown in any language.
ALTER TABLE backup_runs ADD COLUMN cause TEXT NOT NULL DEFAULT '';
ALTER TABLE backup_runs ADD COLUMN cause_value TEXT NOT NULL DEFAULT '';
