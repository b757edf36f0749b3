-- name: Insert :execrows
INSERT INTO comments (id, post_id, parent_id, author_id, depth, created_at, body, html, moderation, client_key,
                      picture_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT DO NOTHING;

-- name: ByClientKey :one
SELECT id FROM comments WHERE author_id = $1 AND client_key = $2 AND client_key <> '';

-- A long text is left to Texts, so that a page loads only those that it has room for. A reply that is withheld
-- counts only for its author, or while it has replies itself.
-- name: Comments :many
SELECT c.id, c.post_id, c.parent_id, c.author_id, c.deleted, c.like_count, c.created_at, c.moderation, c.guest_name,
       c.picture_id, c.edited_at, c.version,
       CAST(octet_length(c.body) + octet_length(c.html) AS BIGINT) AS text_bytes,
       CAST(CASE WHEN octet_length(c.body) + octet_length(c.html) > 2048 THEN '' ELSE c.body END AS TEXT) AS body,
       CAST(CASE WHEN octet_length(c.body) + octet_length(c.html) > 2048 THEN '' ELSE c.html END AS TEXT) AS html,
       CAST(c.reply_count - (
           SELECT count(*) FROM comments r
           WHERE r.post_id = c.post_id AND r.parent_id = c.id AND (r.author_hidden OR r.moderation <> '')
             AND r.reply_count = 0 AND r.author_id <> @viewer) AS BIGINT) AS reply_count,
       EXISTS (SELECT 1 FROM comment_likes l WHERE l.comment_id = c.id AND l.member_id = @viewer) AS liked
FROM comments c WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- See markdown.OrSource.
-- name: Texts :many
SELECT id, body, CAST(CASE WHEN octet_length(html) > 16384 + 32 * length(body) THEN '' ELSE html END AS TEXT) AS html
FROM comments WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Head :one
SELECT c.post_id, c.author_id, p.author_id AS post_author_id, c.moderation, c.author_hidden, c.picture_id
FROM comments c JOIN posts p ON p.id = c.post_id WHERE c.id = $1 AND NOT c.deleted;

-- name: Oldest :many
SELECT CAST(0 AS BIGINT) AS rank, id FROM comments
WHERE post_id = @post_id AND parent_id = @parent_id AND id > @id ORDER BY id LIMIT CAST(@n AS BIGINT);

-- name: Newest :many
SELECT CAST(0 AS BIGINT) AS rank, id FROM comments
WHERE post_id = @post_id AND parent_id = @parent_id AND id < @id ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- name: MostLiked :many
SELECT like_count AS rank, id FROM comments
WHERE post_id = @post_id AND parent_id = @parent_id AND like_count > 0 AND like_count <= @likes
  AND (like_count < @likes OR id > @id)
ORDER BY like_count DESC, id LIMIT CAST(@n AS BIGINT);

-- name: Unliked :many
SELECT CAST(0 AS BIGINT) AS rank, id FROM comments
WHERE post_id = @post_id AND parent_id = @parent_id AND id > @id AND like_count = 0
ORDER BY id LIMIT CAST(@n AS BIGINT);

-- name: Since :many
SELECT CAST(0 AS BIGINT) AS rank, id FROM comments
WHERE post_id = @post_id AND id > @id AND NOT deleted AND moderation = '' AND NOT author_hidden
ORDER BY id LIMIT CAST(@n AS BIGINT);

-- name: Last :one
SELECT id, created_at FROM comments WHERE post_id = $1 AND NOT deleted AND moderation = '' AND NOT author_hidden
ORDER BY id DESC LIMIT 1;

-- name: Marked :many
SELECT id, accepted, pinned, moderation, author_hidden FROM comments WHERE post_id = $1 AND (accepted OR pinned);

-- name: ClearAccepted :exec
UPDATE comments SET accepted = FALSE WHERE post_id = $1 AND (accepted OR pinned);

-- name: Unaccept :exec
UPDATE comments SET accepted = FALSE
WHERE post_id = @post_id AND (accepted OR pinned) AND CAST(@comment AS BIGINT) IN (0, id);

-- name: SetAccepted :exec
UPDATE comments SET accepted = TRUE WHERE id = $1;

-- name: ClearPinned :exec
UPDATE comments SET pinned = FALSE WHERE post_id = $1 AND (accepted OR pinned);

-- name: SetPinned :exec
UPDATE comments SET pinned = $1 WHERE id = $2;

-- name: Edit :execrows
UPDATE comments SET body = @body, html = @html, picture_id = @picture_id, edited_at = @edited_at, version = version + 1
WHERE id = @id AND version = @version AND NOT deleted;

-- name: AddReply :one
UPDATE comments SET reply_count = reply_count + 1 WHERE id = $1 AND post_id = $2 AND NOT deleted
RETURNING author_id, depth, moderation;

-- name: Lock :one
UPDATE comments SET like_count = like_count WHERE id = $1 AND NOT deleted
RETURNING post_id, author_id, reply_count, like_count, moderation;

-- name: AddCounts :exec
UPDATE comments SET reply_count = reply_count + @replies, like_count = like_count + @likes WHERE id = @id;

-- name: MarkDeleted :execrows
UPDATE comments SET deleted = TRUE, body = '', html = '', client_key = '', guest_name = '', like_count = 0,
                    picture_id = 0, accepted = FALSE, pinned = FALSE
WHERE id = $1 AND NOT deleted;

-- name: Prune :one
DELETE FROM comments WHERE id = $1 AND deleted AND reply_count = 0 RETURNING parent_id;

-- name: EraseSome :many
DELETE FROM comments WHERE id IN (SELECT c.id FROM comments c WHERE c.post_id = $1 LIMIT 500) RETURNING id, picture_id;

-- name: InsertLike :execrows
INSERT INTO comment_likes (comment_id, member_id, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: DeleteLike :execrows
DELETE FROM comment_likes WHERE comment_id = $1 AND member_id = $2;

-- name: DeleteLikes :exec
DELETE FROM comment_likes WHERE comment_id = $1;

-- name: WrongPostComments :many
SELECT id, stored, actual FROM (
    SELECT p.id, p.comment_count AS stored,
           (SELECT count(*) FROM comments c
               WHERE c.post_id = p.id AND NOT c.deleted AND c.moderation = '' AND NOT c.author_hidden) AS actual
    FROM posts p WHERE p.state = 'published'
) c WHERE stored <> actual;

-- name: WrongLastComments :many
SELECT id, stored, actual FROM (
    SELECT p.id, CAST(p.last_comment_id AS BIGINT) AS stored, CAST(coalesce((SELECT max(c.id) FROM comments c
        WHERE c.post_id = p.id AND NOT c.deleted AND c.moderation = '' AND NOT c.author_hidden), 0) AS BIGINT) AS actual
    FROM posts p WHERE p.state = 'published'
) c WHERE stored <> actual;

-- name: WrongReplies :many
SELECT id, stored, actual FROM (
    SELECT c.id, c.reply_count AS stored,
           (SELECT count(*) FROM comments r WHERE r.post_id = c.post_id AND r.parent_id = c.id) AS actual
    FROM comments c JOIN posts p ON p.id = c.post_id WHERE p.state = 'published'
) c WHERE stored <> actual;

-- name: WrongLikes :many
SELECT id, stored, actual FROM (
    SELECT c.id, c.like_count AS stored, (SELECT count(*) FROM comment_likes l WHERE l.comment_id = c.id) AS actual
    FROM comments c
) c WHERE stored <> actual;

-- name: SetStatus :exec
UPDATE comments SET moderation = $1, author_hidden = $2 WHERE id = $3;

-- name: CommentsToErase :many
SELECT c.id FROM comments c JOIN posts p ON p.id = c.post_id
WHERE c.author_id = $1 AND NOT c.deleted AND p.state = 'published' LIMIT 50;

-- name: DeleteSomeLikesBy :many
DELETE FROM comment_likes WHERE comment_likes.member_id = $1
  AND comment_id IN (SELECT l.comment_id FROM comment_likes l WHERE l.member_id = $1 LIMIT 50) RETURNING comment_id;

-- name: CommentsToRecount :many
SELECT c.id FROM comments c JOIN posts p ON p.id = c.post_id
WHERE c.author_id = @author_id AND NOT c.deleted AND c.author_hidden <> @hidden AND p.state = 'published' LIMIT 100;

-- name: ExportComments :many
SELECT id, post_id, parent_id, created_at, body, picture_id FROM comments
WHERE author_id = @member_id AND NOT deleted AND guest_name = '' AND id > @after ORDER BY id LIMIT 100;

-- name: ExportCommentLikes :many
SELECT comment_id, created_at FROM comment_likes WHERE member_id = @member_id AND comment_id > @after
ORDER BY comment_id LIMIT 1000;

-- name: LiveComments :many
SELECT c.id, c.post_id, c.author_id, c.body, c.accepted, p.author_id AS post_author_id,
       CAST(coalesce(parent.author_id, 0) AS BIGINT) AS parent_author
FROM comments c JOIN posts p ON p.id = c.post_id
LEFT JOIN comments parent ON parent.id = c.parent_id AND NOT parent.deleted AND parent.guest_name = ''
WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND NOT c.deleted AND c.moderation = ''
  AND c.guest_name = '' AND p.state = 'published';

-- name: HasLiked :one
SELECT EXISTS (SELECT 1 FROM comment_likes WHERE comment_id = $1 AND member_id = $2);

-- name: Bodies :many
SELECT id, body FROM comments WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: VisibleComments :many
SELECT id FROM comments
WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND NOT deleted AND moderation = '';

-- name: ReportContext :one
SELECT p.author_id, t.title, CAST(coalesce(parent.author_id, 0) AS BIGINT) AS parent_author,
       CAST(coalesce(parent.body, '') AS TEXT) AS parent_body,
       CAST(coalesce(parent.guest_name, '') AS TEXT) AS parent_guest
FROM comments c JOIN posts p ON p.id = c.post_id JOIN post_texts t ON t.post_id = p.id
LEFT JOIN comments parent ON parent.id = c.parent_id
WHERE c.id = $1;

-- name: Reported :one
SELECT c.author_id, c.moderation, c.body, c.guest_name,
       CAST(CASE WHEN p.moderation = '' THEN p.visibility ELSE p.chosen_visibility END <> 'public'
           OR p.state = 'draft' AS BOOLEAN) AS secret
FROM comments c JOIN posts p ON p.id = c.post_id WHERE c.id = $1 AND NOT c.deleted;

-- name: NotRemovedBy :many
SELECT c.id FROM comments c JOIN posts p ON p.id = c.post_id
WHERE c.author_id = $1 AND NOT c.deleted AND c.moderation <> 'removed' AND p.state = 'published' LIMIT 50;

-- name: InsertGuest :exec
INSERT INTO comments (id, post_id, parent_id, author_id, depth, created_at, body, html, guest_name)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: InsertImportedKey :execrows
INSERT INTO imported_comments (post_id, source_key, comment_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: ImportedKeys :many
SELECT i.source_key, CAST(coalesce(c.id, 0) AS BIGINT) AS shown
FROM imported_comments i LEFT JOIN comments c ON c.id = i.comment_id AND NOT c.deleted AND c.moderation = ''
WHERE i.post_id = $1;

-- name: AddImportedReply :one
UPDATE comments SET reply_count = reply_count + 1
WHERE id = (SELECT i.comment_id FROM imported_comments i WHERE i.post_id = @post_id AND i.source_key = @source_key)
  AND depth < @max_depth
RETURNING id, depth;

-- name: EraseImportedKeys :exec
DELETE FROM imported_comments WHERE post_id = $1;
