-- name: Titles :many
SELECT id, slug, title, updated_at FROM site_pages ORDER BY slug;

-- name: BySlug :one
SELECT * FROM site_pages WHERE slug = $1;

-- name: ByID :one
SELECT * FROM site_pages WHERE id = $1;

-- name: Put :exec
INSERT INTO site_pages (id, slug, title, body, html, excerpt, version, updated_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (id) DO UPDATE SET slug = excluded.slug, title = excluded.title, body = excluded.body, html = excluded.html,
    excerpt = excluded.excerpt, version = excluded.version, updated_at = excluded.updated_at;

-- name: Delete :one
DELETE FROM site_pages WHERE id = $1 RETURNING slug;
