-- name: Sections :many
SELECT s.slug, s.name_en, s.name_zh, s.staff_only, s.tier_id, CAST(coalesce(t.creator_id, 0) AS BIGINT) AS creator
FROM sections s LEFT JOIN tiers t ON t.id = s.tier_id ORDER BY s.position;

-- name: PutSection :exec
INSERT INTO sections (slug, name_en, name_zh, position, staff_only, tier_id) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (slug) DO UPDATE SET name_en = excluded.name_en, name_zh = excluded.name_zh, position = excluded.position,
                                 staff_only = excluded.staff_only, tier_id = excluded.tier_id;

-- name: DeleteSection :execrows
DELETE FROM sections WHERE slug = @slug
  AND NOT EXISTS (SELECT 1 FROM posts p WHERE p.section = @slug AND p.section <> '' AND p.state <> 'deleted');

-- name: SectionHasPosts :one
SELECT EXISTS (SELECT 1 FROM posts p
    WHERE p.section = @slug AND p.section <> '' AND p.state IN ('published', 'waiting'));

-- name: Active :many
SELECT active_at AS rank, id FROM posts
WHERE state = 'published' AND visibility IN ('public', 'paid')
  AND (active_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY active_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: ActiveInSection :many
SELECT active_at AS rank, id FROM posts
WHERE section = @section AND section <> '' AND state = 'published' AND visibility IN ('public', 'paid', 'section')
  AND (active_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY active_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: ActiveTagged :many
SELECT p.active_at AS rank, p.id FROM post_tags t JOIN posts p ON p.id = t.post_id
WHERE t.tag_key = @tag_key AND (p.active_at, p.id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY p.active_at DESC, p.id DESC LIMIT CAST(@n AS BIGINT);

-- name: Unanswered :many
SELECT active_at AS rank, id FROM posts
WHERE question AND answer_id = 0 AND state = 'published' AND visibility IN ('public', 'paid')
  AND (active_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY active_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: UnansweredInSection :many
SELECT active_at AS rank, id FROM posts
WHERE section = @section AND question AND answer_id = 0 AND state = 'published'
  AND visibility IN ('public', 'paid', 'section') AND (active_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY active_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: PinnedTopics :many
SELECT id FROM posts WHERE section = $1 AND topic_pinned AND visibility NOT IN ('private', 'unlisted', 'followers');

-- name: SetLastComment :exec
UPDATE posts SET last_comment_id = @comment_id,
                 active_at = CASE WHEN published_at > @at THEN published_at ELSE @at END
WHERE id = @id;

-- name: SetMarkedComments :exec
UPDATE posts SET answer_id = @answer_id, pinned_comment_id = @pinned_comment_id WHERE id = @id;

-- name: SetTopicState :exec
UPDATE posts SET topic_locked = @topic_locked, topic_pinned = @topic_pinned WHERE id = @id;

-- name: MoveTopic :exec
UPDATE posts SET section = @section, visibility = @visibility, chosen_visibility = @chosen_visibility,
                 topic_pinned = FALSE, version = version + 1
WHERE id = @id;

-- name: LockSection :exec
UPDATE sections SET position = position WHERE slug = $1;
