-- +goose Up

CREATE INDEX posts_in_a_section ON posts (section) WHERE section <> '';
CREATE INDEX reports_by_reporter ON reports (reporter_id);
