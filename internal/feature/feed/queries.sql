-- name: Followed :many
SELECT m.id, m.follower_count FROM relations r JOIN members m ON m.id = r.other_id
WHERE r.member_id = $1 AND r.kind = 'follow';

-- name: PostsBy :many
SELECT published_at AS rank, id, author_id AS actor FROM posts
WHERE author_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND state = 'published'
  AND (published_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY published_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: LikesBy :many
SELECT created_at AS rank, post_id AS id, member_id AS actor FROM reactions
WHERE member_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND kind = 'like'
  AND (created_at, post_id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY created_at DESC, post_id DESC LIMIT CAST(@n AS BIGINT);

-- name: CommentsBy :many
SELECT created_at AS rank, post_id AS id, author_id AS actor FROM comments
WHERE author_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND NOT deleted AND guest_name = ''
  AND (created_at, post_id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY created_at DESC, post_id DESC LIMIT CAST(@n AS BIGINT);

-- name: Publications :many
SELECT id, author_id, state, published_at FROM posts WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: LikedAt :many
SELECT created_at FROM reactions WHERE post_id = $1 AND member_id = $2 AND kind = 'like';

-- name: LiveComments :many
SELECT id, created_at FROM comments WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND NOT deleted;

-- name: Readers :many
SELECT member_id, share_likes, keep_history, interests FROM readers
WHERE member_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: UpdateReader :exec
UPDATE readers SET share_likes = $2, keep_history = $3, interests = $4 WHERE member_id = $1;

-- Another node may still hold what a deleted member read, and must not give them a row again.
-- name: LockReaders :many
INSERT INTO readers (member_id) SELECT m.id FROM members m
WHERE m.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND NOT m.deleted ORDER BY 1
ON CONFLICT (member_id) DO UPDATE SET share_likes = readers.share_likes
RETURNING member_id, share_likes, keep_history, interests;

-- name: MarkChanged :exec
INSERT INTO hot_changes (post_id) SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j WHERE TRUE ON CONFLICT DO NOTHING;

-- name: TakeChanged :many
DELETE FROM hot_changes WHERE post_id IN (SELECT c.post_id FROM hot_changes c LIMIT CAST(@n AS BIGINT))
RETURNING post_id;

-- name: HotState :one
SELECT generation, tags_generation, EXISTS (SELECT 1 FROM hot_changes) AS changed FROM hot_state;

-- name: NextGeneration :one
UPDATE hot_state SET generation = CASE WHEN generation < @now THEN @now ELSE generation + 1 END RETURNING generation;

-- name: PostsToRank :many
SELECT p.id, p.author_id, p.state, p.visibility, p.section, p.published_at, p.like_count, p.bookmark_count,
       (SELECT count(DISTINCT c.author_id)
        FROM (SELECT author_id FROM comments WHERE comments.post_id = p.id AND NOT comments.deleted
              AND comments.moderation = '' AND NOT author_hidden LIMIT 2000) c) AS commenters,
       h.rank, h.since, h.section AS ranked_section
FROM posts p LEFT JOIN hot_posts h ON h.post_id = p.id
WHERE p.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: PutRank :exec
INSERT INTO hot_posts (post_id, author_id, section, rank, since) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (post_id) DO UPDATE SET section = excluded.section, rank = excluded.rank, since = excluded.since;

-- name: DeleteRank :exec
DELETE FROM hot_posts WHERE post_id = $1;

-- name: InsertOldRank :exec
INSERT INTO hot_history (replaced, post_id, author_id, rank, since) VALUES ($1, $2, $3, $4, $5);

-- name: DeleteOldRanks :execrows
DELETE FROM hot_history
WHERE replaced IN (SELECT h.replaced FROM hot_history h WHERE h.replaced < $1 ORDER BY h.replaced LIMIT 500);

-- name: Hottest :many
SELECT rank, post_id AS id, author_id AS actor FROM hot_posts
WHERE since <= @generation AND (CAST(@section AS TEXT) = '' OR section = @section)
  AND (rank, post_id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY rank DESC, post_id DESC LIMIT CAST(@n AS BIGINT);

-- name: HottestTagged :many
SELECT h.rank, h.post_id AS id, h.author_id AS actor FROM post_tags t JOIN hot_posts h ON h.post_id = t.post_id
WHERE t.tag_key = @tag_key AND h.since <= @generation
  AND (h.rank, h.post_id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY h.rank DESC, h.post_id DESC LIMIT CAST(@n AS BIGINT);

-- name: HottestSinceChanged :many
SELECT rank, post_id AS id, author_id AS actor FROM hot_history
WHERE replaced > @generation AND since <= @generation AND (rank, post_id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY rank DESC, post_id DESC LIMIT CAST(@n AS BIGINT);

-- name: TagsOfHottest :many
SELECT t.tag_key, h.rank FROM hot_posts h JOIN post_tags t ON t.post_id = h.post_id
WHERE h.post_id IN (SELECT top.post_id FROM hot_posts top
    ORDER BY top.rank DESC, top.post_id DESC LIMIT CAST(@n AS BIGINT));

-- name: TagSummary :one
SELECT g.name, (SELECT count(*) FROM post_tags t JOIN hot_posts h ON h.post_id = t.post_id
    WHERE t.tag_key = g.tag_key) AS posts
FROM tags g WHERE g.tag_key = $1;

-- name: ClaimTags :execrows
UPDATE hot_state SET tags_generation = $1 WHERE tags_generation < $1;

-- name: DeleteHotTags :exec
DELETE FROM hot_tags;

-- name: InsertHotTag :exec
INSERT INTO hot_tags (tag_key, name, posts, rank) VALUES ($1, $2, $3, $4);

-- name: HotTags :many
SELECT name, posts, rank FROM hot_tags ORDER BY rank DESC, name;

-- name: EraseReader :exec
DELETE FROM readers WHERE member_id = $1;

-- name: MarkChangedBy :exec
INSERT INTO hot_changes (post_id)
SELECT p.id FROM posts p WHERE p.author_id = $1 AND p.state = 'published' AND p.visibility IN ('public', 'paid') ORDER BY p.id
ON CONFLICT DO NOTHING;

-- name: Welcomed :one
SELECT EXISTS (SELECT 1 FROM welcomed_members WHERE member_id = $1);

-- name: Welcome :execrows
INSERT INTO welcomed_members (member_id) SELECT m.id FROM members m WHERE m.id = $1 AND NOT m.deleted
ON CONFLICT DO NOTHING;

-- name: EraseWelcome :exec
DELETE FROM welcomed_members WHERE member_id = $1;

-- name: DemotedAuthors :many
SELECT DISTINCT author_id FROM hot_posts WHERE rank < 0;

-- name: Standing :one
SELECT m.role, m.created_at, EXISTS (SELECT 1 FROM welcomed_members w WHERE w.member_id = m.id) AS welcomed
FROM members m WHERE m.id = $1;
