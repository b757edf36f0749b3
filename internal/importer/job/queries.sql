-- name: Insert :exec
INSERT INTO import_jobs (id, admin_id, author_id, file_name, old_url, time_zone, date_order, encoding, fetch_images,
                         state, created_at)
VALUES (@id, @admin_id, @admin_id, @file_name, '', '', '', '', FALSE, 'receiving', @created_at);

-- name: Job :one
SELECT * FROM import_jobs WHERE id = $1;

-- name: Jobs :many
SELECT * FROM import_jobs WHERE state NOT IN ('receiving', 'deleted') ORDER BY id DESC LIMIT 100;

-- name: Lock :one
UPDATE import_jobs SET run = run WHERE id = $1 RETURNING *;

-- A new run ends the one that is under way, and has no report yet.
-- name: Begin :exec
UPDATE import_jobs SET state = @state, author_id = @author_id, old_url = @old_url, time_zone = @time_zone,
    date_order = @date_order, encoding = @encoding, fetch_images = @fetch_images,
    run = run + 1, tries = 0, lease_until = 0, done = 0, tally = '{}', failure = ''
WHERE id = @id;

-- name: SetState :exec
UPDATE import_jobs SET state = $1 WHERE id = $2;

-- name: Next :one
SELECT id FROM import_jobs WHERE state IN ('previewing', 'importing') AND lease_until <= $1 ORDER BY id LIMIT 1;

-- name: Claim :one
UPDATE import_jobs SET run = run + 1, tries = tries + 1, lease_until = @until, done = 0,
    attempts = attempts + CASE WHEN state = 'importing' THEN 1 ELSE 0 END
WHERE id = @id AND state IN ('previewing', 'importing') AND lease_until <= @now RETURNING *;

-- name: Renew :one
UPDATE import_jobs SET lease_until = @until, format = @format, done = @done, total = @total
WHERE id = @id AND run = @run RETURNING state;

-- name: Finish :exec
UPDATE import_jobs SET state = @state, tries = 0, lease_until = 0, tally = @tally, failure = @failure WHERE id = @id;

-- name: InsertNote :exec
INSERT INTO import_notes (id, job_id, run, kind, file, line, title, detail, post_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: Notes :many
SELECT * FROM import_notes WHERE job_id = @job_id AND run = @run AND kind = @kind AND id > @after
ORDER BY id LIMIT CAST(@n AS BIGINT);

-- name: CountNotes :many
SELECT kind, count(*) AS n FROM import_notes WHERE job_id = $1 AND run = $2 GROUP BY kind;

-- name: DeleteSomeNotes :execrows
DELETE FROM import_notes
WHERE id IN (SELECT n.id FROM import_notes n WHERE n.job_id = @job_id AND n.run < @before LIMIT 1000);

-- name: Disown :execrows
UPDATE import_jobs SET state = 'deleted', admin_id = 0, author_id = 0, run = run + 1
WHERE admin_id = @member_id OR author_id = @member_id;

-- name: Expired :many
SELECT id FROM import_jobs WHERE state = 'deleted' OR created_at < $1 AND state NOT IN ('previewing', 'importing');

-- name: Delete :exec
DELETE FROM import_jobs WHERE id = $1;
