-- name: Cards :many
SELECT p.id, p.author_id, p.kind, p.state, p.visibility, p.section, p.pinned, p.comments_closed, p.version,
       p.published_at, p.updated_at, p.like_count, p.bookmark_count, p.comment_count, t.title, t.summary, t.excerpt,
       t.tags, t.media, t.cover_id, t.shown_id, p.moderation, p.chosen_visibility, p.link_key, p.publish_at,
       t.slug, t.slug_chosen, t.chosen_language, t.language, t.words, t.renderer, p.tier_id, t.teaser_shown_id,
       p.question, p.topic_locked, p.topic_pinned, p.answer_id, p.pinned_comment_id, p.last_comment_id, p.active_at,
       CAST(coalesce(s.series_id, 0) AS BIGINT) AS series,
       CAST(octet_length(t.body) AS BIGINT) AS body_bytes, CAST(octet_length(t.html) AS BIGINT) AS html_bytes
FROM posts p JOIN post_texts t ON t.post_id = p.id LEFT JOIN series_posts s ON s.post_id = p.id
WHERE p.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- See markdown.OrSource.
-- name: Text :one
SELECT t.body, CAST(CASE WHEN octet_length(t.html) > 16384 + 32 * length(t.body) THEN '' ELSE t.html END AS TEXT)
    AS html, t.outline, t.teaser, t.teaser_html
FROM posts p JOIN post_texts t ON t.post_id = p.id WHERE p.id = $1 AND p.version = $2;

-- name: Marks :many
SELECT post_id, kind FROM reactions
WHERE member_id = @member_id AND post_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: LatestMarks :many
SELECT post_id, kind, created_at FROM (
    SELECT l.post_id, l.kind, l.created_at FROM reactions l
    WHERE l.member_id = @member_id AND l.kind = 'like' ORDER BY l.created_at DESC LIMIT CAST(@n AS BIGINT)) likes
UNION ALL
SELECT post_id, kind, created_at FROM (
    SELECT b.post_id, b.kind, b.created_at FROM reactions b
    WHERE b.member_id = @member_id AND b.kind = 'bookmark'
    ORDER BY b.created_at DESC LIMIT CAST(@n AS BIGINT)) bookmarks;

-- name: MarksOnOne :many
SELECT kind FROM reactions WHERE member_id = $1 AND post_id = $2;

-- name: Head :one
SELECT p.author_id, p.state, p.visibility, p.link_key, p.comments_closed, m.activated, m.approved, m.deleted,
       m.banned_until, p.tier_id, CAST(coalesce(s.series_id, 0) AS BIGINT) AS series, p.section, p.question,
       p.topic_locked, p.kind,
       CAST(coalesce(given.kind, '') AS TEXT) AS given_kind, coalesce(given.approved, FALSE) AS given_approved,
       CAST(coalesce(got.kind, '') AS TEXT) AS got_kind, coalesce(got.approved, FALSE) AS got_approved
FROM posts p JOIN members m ON m.id = p.author_id LEFT JOIN series_posts s ON s.post_id = p.id
LEFT JOIN relations given ON given.member_id = @viewer AND given.other_id = p.author_id
LEFT JOIN relations got ON got.member_id = p.author_id AND got.other_id = @viewer
WHERE p.id = @id;

-- name: Insert :exec
INSERT INTO posts (id, author_id, kind, state, visibility, section, comments_closed, published_at, updated_at,
                   moderation, chosen_visibility, publish_at, tier_id, question, active_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $8);

-- name: Update :execrows
UPDATE posts SET kind = @kind, state = @state, visibility = @visibility, section = @section,
                 comments_closed = @comments_closed, published_at = @published_at, updated_at = @updated_at,
                 moderation = @moderation, chosen_visibility = @chosen_visibility, publish_at = @publish_at,
                 tier_id = @tier_id, question = @question, topic_pinned = topic_pinned AND section = @section,
                 active_at = CASE WHEN last_comment_id = 0 THEN @published_at ELSE active_at END, version = version + 1
WHERE id = @id AND version = @version;

-- name: WaitingFor :many
SELECT p.id FROM media m JOIN media_uses u ON u.media_id = m.id JOIN posts p ON p.id = u.holder_id
WHERE m.id = $1 AND m.state = 'ready' AND p.state = 'waiting';

-- name: Due :one
SELECT p.author_id, p.visibility, p.publish_at, a.muted_until, a.banned_until, a.role
FROM posts p JOIN members a ON a.id = p.author_id
WHERE p.id = @id AND p.state = 'waiting' AND p.publish_at <= @now AND NOT a.deleted AND NOT EXISTS (
    SELECT 1 FROM media_uses u JOIN media m ON m.id = u.media_id
    WHERE u.holder_id = p.id AND m.purpose = 'video' AND m.state <> 'ready');

-- An imported post that has only waited for its video keeps its date.
-- name: Release :one
UPDATE posts SET state = 'published', publish_at = 0, version = version + 1,
                 published_at = CASE WHEN published_at <> 0 AND publish_at = 0 THEN published_at ELSE @now END,
                 updated_at = CASE WHEN published_at <> 0 AND publish_at = 0 THEN published_at ELSE @now END,
                 active_at = CASE WHEN published_at <> 0 AND publish_at = 0 THEN published_at ELSE @now END
WHERE id = @id RETURNING published_at;

-- name: Withdraw :exec
UPDATE posts SET state = 'draft', publish_at = 0, version = version + 1 WHERE id = $1;

-- name: TagsBetween :many
SELECT g.name FROM tags g
WHERE g.tag_key >= @first_key AND g.tag_key <= @last_key
  AND EXISTS (SELECT 1 FROM post_tags t WHERE t.tag_key = g.tag_key)
ORDER BY g.tag_key LIMIT CAST(@n AS BIGINT);

-- name: SetTags :exec
UPDATE post_texts SET tags = $1 WHERE post_id = $2;

-- name: PutText :exec
INSERT INTO post_texts (post_id, title, summary, excerpt, tags, body, html, media, cover_id, shown_id, slug,
                        chosen_language, language, words, outline, renderer, autosaved, slug_chosen, teaser,
                        teaser_html, teaser_shown_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21)
ON CONFLICT (post_id) DO UPDATE SET
    title = excluded.title, summary = excluded.summary, excerpt = excluded.excerpt, tags = excluded.tags,
    body = excluded.body, html = excluded.html, media = excluded.media, cover_id = excluded.cover_id,
    shown_id = excluded.shown_id, slug = excluded.slug, chosen_language = excluded.chosen_language,
    language = excluded.language, words = excluded.words, outline = excluded.outline, renderer = excluded.renderer,
    autosaved = excluded.autosaved, slug_chosen = excluded.slug_chosen, teaser = excluded.teaser,
    teaser_html = excluded.teaser_html, teaser_shown_id = excluded.teaser_shown_id;

-- name: MarkSaved :exec
UPDATE post_texts SET autosaved = FALSE WHERE post_id = $1;

-- name: Outdated :many
SELECT post_id FROM post_texts WHERE renderer < $1 ORDER BY renderer DESC, post_id DESC LIMIT 100;

-- name: SetRendering :exec
UPDATE post_texts SET excerpt = $1, html = $2, shown_id = $3, language = $4, words = $5, outline = $6, renderer = $7,
                      teaser = $8, teaser_html = $9
WHERE post_id = $10;

-- name: SetRenderer :exec
UPDATE post_texts SET renderer = $1 WHERE post_id = $2;

-- name: Lock :one
UPDATE posts SET version = version WHERE id = $1
RETURNING state, visibility, section, like_count, version, published_at;

-- name: MarkDeleted :exec
UPDATE posts SET state = 'deleted', pinned = FALSE, topic_pinned = FALSE, version = version + 1, updated_at = $1
WHERE id = $2;

-- name: DeleteText :exec
DELETE FROM post_texts WHERE post_id = $1;

-- name: Unpin :many
UPDATE posts SET pinned = FALSE WHERE author_id = $1 AND pinned RETURNING id;

-- name: SetHistory :exec
UPDATE posts SET version = @version, updated_at = @updated_at,
    pinned = CAST(@pinned AS BOOLEAN) AND posts.state = 'published'
        AND NOT EXISTS (SELECT 1 FROM posts p WHERE p.author_id = posts.author_id AND p.pinned)
WHERE posts.id = @id;

-- name: SetPinned :exec
UPDATE posts SET pinned = $1 WHERE id = $2;

-- name: AddCounts :execrows
UPDATE posts SET like_count = like_count + @likes, bookmark_count = bookmark_count + @bookmarks,
                 comment_count = comment_count + @comments
WHERE id = @id AND state = 'published';

-- name: Reaction :one
SELECT p.like_count, p.bookmark_count, p.comment_count,
       EXISTS (SELECT 1 FROM reactions r
           WHERE r.post_id = p.id AND r.member_id = @member_id AND r.kind = 'like') AS liked,
       EXISTS (SELECT 1 FROM reactions r
           WHERE r.post_id = p.id AND r.member_id = @member_id AND r.kind = 'bookmark') AS bookmarked
FROM posts p WHERE p.id = @id;

-- name: InsertKey :execrows
INSERT INTO post_keys (author_id, client_key, post_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: ByClientKey :one
SELECT post_id, version FROM post_keys WHERE author_id = $1 AND client_key = $2;

-- name: AdvanceKey :exec
UPDATE post_keys SET version = version + 1 WHERE post_id = $1;

-- name: DeleteKey :exec
DELETE FROM post_keys WHERE post_id = $1;

-- name: InsertTag :exec
INSERT INTO tags (tag_key, name) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: TagName :one
SELECT name FROM tags WHERE tag_key = $1;

-- name: Tag :exec
INSERT INTO post_tags (post_id, tag_key, published_at) VALUES ($1, $2, $3);

-- name: Untag :many
DELETE FROM post_tags WHERE post_id = $1 RETURNING tag_key;

-- name: Latest :many
SELECT published_at AS rank, id FROM posts
WHERE state = 'published' AND visibility IN ('public', 'paid')
  AND (published_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY published_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: InSection :many
SELECT published_at AS rank, id FROM posts
WHERE section = @section AND state = 'published' AND visibility IN ('public', 'paid', 'section')
  AND (published_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY published_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: Tagged :many
SELECT published_at AS rank, post_id AS id FROM post_tags
WHERE tag_key = @tag_key AND (published_at, post_id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY published_at DESC, post_id DESC LIMIT CAST(@n AS BIGINT);

-- name: ByAuthor :many
SELECT published_at AS rank, id FROM posts
WHERE author_id = @author_id AND state = 'published' AND NOT pinned
  AND (published_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY published_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: LatestVideos :many
SELECT published_at AS rank, id FROM posts
WHERE kind = 'video' AND state = 'published' AND visibility IN ('public', 'paid')
  AND (published_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY published_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: VideosInSection :many
SELECT published_at AS rank, id FROM posts
WHERE section = @section AND kind = 'video' AND state = 'published' AND visibility IN ('public', 'paid', 'section')
  AND (published_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY published_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: VideosByAuthor :many
SELECT published_at AS rank, id FROM posts
WHERE author_id = @author_id AND kind = 'video' AND state = 'published'
  AND (published_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY published_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: Archived :many
SELECT published_at AS rank, id FROM posts
WHERE author_id = @author_id AND state = 'published'
  AND (published_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY published_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: LastPublishedBefore :one
SELECT published_at FROM posts
WHERE author_id = @author_id AND state = 'published' AND published_at < @before
  AND (visibility IN ('public', 'paid') OR CAST(@own AS BOOLEAN))
ORDER BY published_at DESC LIMIT 1;

-- name: Pinned :one
SELECT id FROM posts WHERE author_id = $1 AND pinned;

-- name: Drafts :many
SELECT updated_at AS rank, id FROM posts
WHERE author_id = @author_id AND state IN ('draft', 'waiting')
  AND (updated_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY updated_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: WrongPostCounts :many
SELECT id, stored, actual FROM (
    SELECT m.id, m.post_count AS stored,
           (SELECT count(*) FROM posts p
               WHERE p.author_id = m.id AND p.state = 'published' AND p.visibility IN ('public', 'paid')) AS actual
    FROM members m
) c WHERE stored <> actual;

-- name: CountPublic :one
SELECT count(*) FROM posts WHERE state = 'published' AND visibility IN ('public', 'paid');

-- name: OldestPublic :many
SELECT p.id, p.author_id, p.kind, p.updated_at, t.slug FROM (
    SELECT o.id, o.author_id, o.kind, o.updated_at, o.published_at FROM posts o
    WHERE o.state = 'published' AND o.visibility IN ('public', 'paid')
    ORDER BY o.published_at, o.id LIMIT CAST(@n AS BIGINT) OFFSET CAST(@skip AS BIGINT)
) p JOIN post_texts t ON t.post_id = p.id ORDER BY p.published_at, p.id;

-- name: Moderate :exec
UPDATE posts SET moderation = $1, visibility = $2, chosen_visibility = $3, version = version + 1 WHERE id = $4;

-- name: PostsToErase :many
SELECT x.id FROM (
    SELECT p.id FROM posts p WHERE p.author_id = $1 AND p.state = 'published'
    UNION ALL SELECT p.id FROM posts p WHERE p.author_id = $1 AND p.state IN ('draft', 'waiting')
) x LIMIT 20;

-- name: SetLinkKey :exec
UPDATE posts SET link_key = $1 WHERE id = $2;

-- name: ReplaceLinkKey :exec
UPDATE posts SET link_key = @new_key WHERE id = @id AND link_key = @old_key;

-- name: GrantKey :exec
INSERT INTO post_key_holders (member_id, post_id, link_key)
SELECT CAST(@member_id AS BIGINT), p.id, p.link_key FROM posts p WHERE p.id = @post_id AND p.visibility = 'unlisted'
ON CONFLICT (member_id, post_id) DO UPDATE SET link_key = excluded.link_key;

-- name: GrantedKeys :many
SELECT post_id, link_key FROM post_key_holders
WHERE member_id = @member_id AND post_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: EraseGrantedKeys :exec
DELETE FROM post_key_holders WHERE member_id = $1;

-- name: PutGrantedKey :exec
INSERT INTO post_key_holders (member_id, post_id, link_key) VALUES ($1, $2, $3)
ON CONFLICT (member_id, post_id) DO UPDATE SET link_key = excluded.link_key;

-- name: ExportPosts :many
SELECT p.id FROM posts p WHERE p.author_id = $1 AND p.state = 'published'
UNION ALL SELECT p.id FROM posts p WHERE p.author_id = $1 AND p.state IN ('draft', 'waiting');

-- name: PublishedTexts :many
SELECT p.id, p.author_id, p.version, p.visibility, p.tier_id, t.body, t.teaser,
       CAST(coalesce(s.series_id, 0) AS BIGINT) AS series
FROM posts p JOIN post_texts t ON t.post_id = p.id LEFT JOIN series_posts s ON s.post_id = p.id
WHERE p.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND p.state = 'published';

-- name: CurrentVersion :one
SELECT version FROM posts WHERE id = $1;

-- name: WaitingOnFailedVideos :many
SELECT m.id AS video_id, p.id, p.author_id
FROM media m JOIN media_uses u ON u.media_id = m.id JOIN posts p ON p.id = u.holder_id
WHERE m.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND m.state = 'failed' AND p.state = 'waiting';

-- name: Reported :one
SELECT p.author_id, p.moderation, t.title, t.summary, t.body, t.tags,
       CAST(CASE WHEN t.slug_chosen THEN t.slug ELSE '' END AS TEXT) AS slug,
       CAST(coalesce(s.title || ' ' || s.description, '') AS TEXT) AS series,
       CAST(CASE WHEN p.moderation = '' THEN p.visibility ELSE p.chosen_visibility END <> 'public'
           OR p.state = 'draft' AS BOOLEAN) AS secret
FROM posts p JOIN post_texts t ON t.post_id = p.id
LEFT JOIN series_posts sp ON sp.post_id = p.id LEFT JOIN series s ON s.id = sp.series_id WHERE p.id = $1;

-- name: NotRemovedBy :many
SELECT p.id FROM posts p WHERE p.author_id = $1 AND p.state = 'published' AND p.moderation <> 'removed'
UNION ALL
SELECT p.id FROM posts p
WHERE p.author_id = $1 AND p.state IN ('draft', 'waiting') AND p.state <> 'draft' AND p.moderation <> 'removed'
LIMIT 50;
