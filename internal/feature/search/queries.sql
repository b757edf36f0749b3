-- A post that is not listed comes without its text, which removes it from the index. A paid one has only its teaser.
-- name: Posts :many
SELECT p.id, p.version, p.author_id, p.kind, p.section, p.published_at,
       CAST(t.post_id IS NOT NULL AS BOOLEAN) AS listed, coalesce(t.title, '') AS title, coalesce(t.tags, '') AS tags,
       coalesce(t.summary, '') AS summary,
       CAST(coalesce(CASE WHEN p.visibility = 'public' THEN t.body ELSE t.teaser END, '') AS TEXT) AS body
FROM posts p LEFT JOIN post_texts t
    ON t.post_id = p.id AND p.state = 'published' AND p.visibility IN ('public', 'paid')
WHERE p.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: People :many
SELECT id, version, username, CAST(CASE WHEN moderation = '' THEN display_name ELSE '' END AS TEXT) AS display_name,
       CAST(CASE WHEN moderation = '' THEN bio ELSE '' END AS TEXT) AS bio FROM members
WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Bodies :many
SELECT p.id, p.version, CAST(CASE WHEN p.visibility = 'public' THEN t.body ELSE t.teaser END AS TEXT) AS body
FROM posts p JOIN post_texts t ON t.post_id = p.id
WHERE p.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Titles :many
SELECT post_id, title FROM post_texts WHERE post_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
ORDER BY post_id;

-- name: TagsBetween :many
SELECT g.tag_key, g.name FROM tags g
WHERE g.tag_key >= @first_key AND g.tag_key <= @last_key
  AND EXISTS (SELECT 1 FROM post_tags t WHERE t.tag_key = g.tag_key)
ORDER BY g.tag_key LIMIT CAST(@n AS BIGINT);

-- name: PostsAfter :many
SELECT id FROM posts WHERE id > @id ORDER BY id LIMIT CAST(@n AS BIGINT);

-- name: PeopleAfter :many
SELECT id FROM members WHERE id > @id ORDER BY id LIMIT CAST(@n AS BIGINT);

-- name: Total :one
SELECT CAST((SELECT count(*) FROM posts) + (SELECT count(*) FROM members) AS BIGINT);
