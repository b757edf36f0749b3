-- A deleted member has no row.
-- name: LockSettings :one
INSERT INTO notification_settings (member_id) SELECT m.id FROM members m WHERE m.id = $1 AND NOT m.deleted
ON CONFLICT (member_id) DO UPDATE SET muted = notification_settings.muted RETURNING muted;

-- name: Muted :one
SELECT muted FROM notification_settings WHERE member_id = $1;

-- name: SetMuted :exec
UPDATE notification_settings SET muted = $2 WHERE member_id = $1;

-- name: PostAuthors :many
SELECT id, author_id FROM posts WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND state = 'published';

-- name: PostTexts :many
SELECT p.id, p.author_id, p.version, t.body FROM posts p JOIN post_texts t ON t.post_id = p.id
WHERE p.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND p.state = 'published';

-- name: LiveComments :many
SELECT c.id, c.post_id, c.author_id, c.body, p.author_id AS post_author_id,
       CAST(coalesce(parent.author_id, 0) AS BIGINT) AS parent_author
FROM comments c JOIN posts p ON p.id = c.post_id LEFT JOIN comments parent ON parent.id = c.parent_id AND NOT parent.deleted
WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND NOT c.deleted AND c.moderation = '' AND p.state = 'published';

-- name: Likes :one
SELECT EXISTS (SELECT 1 FROM reactions WHERE post_id = $1 AND member_id = $2 AND kind = 'like');

-- name: LikesComment :one
SELECT EXISTS (SELECT 1 FROM comment_likes WHERE comment_id = $1 AND member_id = $2);

-- name: PostVersion :one
SELECT version FROM posts WHERE id = $1;

-- name: Mentioned :many
SELECT recipient_id FROM notifications WHERE post_id = $1 AND comment_id = 0 AND kind = 'mention';

-- name: CausesFrom :many
SELECT c.kind, c.post_id, c.comment_id FROM notifications n
JOIN notification_causes c ON c.post_id = n.post_id AND c.comment_id = n.comment_id AND c.recipient_id = n.recipient_id
                          AND c.actor_id = @actor_id AND c.kind = n.kind AND c.notification_id = n.id
WHERE n.recipient_id = @recipient_id AND c.holds;

-- name: Causes :many
SELECT kind, notification_id, holds FROM notification_causes
WHERE post_id = $1 AND comment_id = $2 AND recipient_id = $3 AND actor_id = $4;

-- name: Gather :one
INSERT INTO notifications (id, recipient_id, kind, post_id, comment_id, actor_id, actors, unread, updated_at)
VALUES ($1, $2, $3, $4, $5, $6, 1, TRUE, $7)
ON CONFLICT (recipient_id, kind, post_id, comment_id, subject_id) WHERE unread
DO UPDATE SET actor_id = excluded.actor_id, actors = notifications.actors + 1, updated_at = excluded.updated_at
RETURNING id;

-- name: InsertCause :exec
INSERT INTO notification_causes (post_id, comment_id, recipient_id, actor_id, kind, notification_id, holds, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: InsertHidden :exec
INSERT INTO notifications (id, recipient_id, kind, post_id, comment_id, actor_id, actors, unread, updated_at)
VALUES ($1, $2, $3, $4, $5, 0, 0, FALSE, 0);

-- name: SetHolds :exec
UPDATE notification_causes SET holds = $6 WHERE post_id = $1 AND comment_id = $2 AND recipient_id = $3 AND actor_id = $4 AND kind = $5;

-- name: AddActors :exec
UPDATE notifications SET actors = actors + @by, actor_id = coalesce((
    SELECT c.actor_id FROM notification_causes c WHERE c.notification_id = @id AND c.holds ORDER BY c.created_at DESC LIMIT 1), 0)
WHERE notifications.id = @id;

-- name: EraseOfComment :many
DELETE FROM notifications WHERE post_id = $1 AND comment_id = $2 RETURNING recipient_id;

-- name: EraseSomeOfPost :many
DELETE FROM notifications WHERE id IN (SELECT n.id FROM notifications n WHERE n.post_id = $1 LIMIT 100) RETURNING recipient_id;

-- name: Newest :many
SELECT updated_at AS rank, id FROM notifications
WHERE recipient_id = @recipient_id AND actors > 0 AND (updated_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY updated_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: Unread :many
SELECT id FROM notifications WHERE recipient_id = @recipient_id AND unread AND actors > 0 LIMIT CAST(@n AS BIGINT);

-- name: Notifications :many
SELECT n.* FROM notifications n
WHERE n.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND n.actors > 0
  AND (n.comment_id = 0 OR EXISTS (SELECT 1 FROM comments c WHERE c.id = n.comment_id AND NOT c.deleted AND c.moderation = ''));

-- name: CommentBodies :many
SELECT id, body FROM comments WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: MarkAllRead :exec
UPDATE notifications SET unread = FALSE WHERE recipient_id = $1 AND unread;

-- name: MarkRead :exec
UPDATE notifications SET unread = FALSE
WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND recipient_id = @recipient_id AND unread;

-- name: WrongActors :many
SELECT id, stored, actual FROM (
    SELECT n.id, n.actors AS stored,
           (SELECT count(*) FROM notification_causes c WHERE c.notification_id = n.id AND c.holds) AS actual
    FROM notifications n WHERE n.subject_id = 0 AND n.kind <> 'video_failed'
) c WHERE stored <> actual;

-- name: TellBuyers :many
INSERT INTO notifications (id, recipient_id, kind, post_id, comment_id, subject_id, actor_id, actors, unread, updated_at)
SELECT c.id, o.buyer_id, 'order', 0, 0, c.id, d.seller_id, 1, TRUE, c.at
FROM order_changes c JOIN orders o ON o.id = c.order_id JOIN drops d ON d.id = o.drop_id
WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
  AND NOT EXISTS (SELECT 1 FROM notification_settings s WHERE s.member_id = o.buyer_id AND ',' || s.muted || ',' LIKE '%,order,%')
ON CONFLICT DO NOTHING RETURNING id, recipient_id;

-- An order is claimed once, so its own id serves.
-- name: TellSellers :many
INSERT INTO notifications (id, recipient_id, kind, post_id, comment_id, subject_id, actor_id, actors, unread, updated_at)
SELECT o.id, d.seller_id, 'order', 0, 0, c.id, o.buyer_id, 1, TRUE, c.at
FROM order_changes c JOIN orders o ON o.id = c.order_id JOIN drops d ON d.id = o.drop_id
WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND c.cause = 'claimed'
  AND NOT EXISTS (SELECT 1 FROM notification_settings s WHERE s.member_id = d.seller_id AND ',' || s.muted || ',' LIKE '%,order,%')
ON CONFLICT DO NOTHING RETURNING id, recipient_id;

-- name: Remind :many
INSERT INTO notifications (id, recipient_id, kind, post_id, comment_id, subject_id, actor_id, actors, unread, updated_at)
SELECT r.id, r.member_id, 'drop', 0, 0, d.id, d.seller_id, 1, TRUE, CAST(@now AS BIGINT)
FROM drop_reminders r JOIN drops d ON d.id = r.drop_id
WHERE r.drop_id = @drop_id AND d.starts_at <= @soon AND d.ends_at > CAST(@now AS BIGINT)
  AND r.member_id > @after
ORDER BY r.member_id LIMIT 500
ON CONFLICT DO NOTHING RETURNING id, recipient_id;

-- name: ReminderAfter :one
SELECT member_id FROM drop_reminders WHERE drop_id = @drop_id AND member_id > @after ORDER BY member_id LIMIT 1 OFFSET 499;

-- name: OrderChanges :many
SELECT c.id, c.order_id, c.state, c.cause, o.drop_id, t.title
FROM order_changes c JOIN orders o ON o.id = c.order_id JOIN drop_texts t ON t.drop_id = o.drop_id
WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: DropTitles :many
SELECT drop_id, title FROM drop_texts WHERE drop_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- The buyers who have yet to pay for a drop that an action of staff has taken off the site.
-- name: BuyersToWarn :many
SELECT o.id, o.buyer_id, d.seller_id, t.title
FROM staff_actions a JOIN drops d ON d.seller_id = a.member_id JOIN drop_texts t ON t.drop_id = d.id
JOIN orders o ON o.drop_id = d.id
WHERE a.id = @action_id AND (a.action = 'ban' OR a.action = 'remove' AND a.target_id = d.id)
  AND o.state = 'held' AND o.id > @after
ORDER BY o.id LIMIT CAST(@n AS BIGINT);

-- name: WarnBuyer :execrows
INSERT INTO notifications (id, recipient_id, kind, post_id, comment_id, subject_id, actor_id, actors, unread, updated_at)
VALUES (@id, @recipient_id, 'order', 0, 0, @subject_id, @actor_id, 1, TRUE, @updated_at)
ON CONFLICT DO NOTHING;

-- name: OrderTitles :many
SELECT o.id, o.drop_id, t.title FROM orders o JOIN drop_texts t ON t.drop_id = o.drop_id
WHERE o.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Mailable :many
SELECT c.order_id, c.state, c.cause, o.buyer_id, o.expires_at, t.title, t.time_zone
FROM order_changes c JOIN orders o ON o.id = c.order_id JOIN members m ON m.id = o.buyer_id JOIN drop_texts t ON t.drop_id = o.drop_id
WHERE c.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND m.email_verified AND c.cause <> 'claimed' ORDER BY c.id;

-- The member stands in as the actor, so that no moderator is named.
-- name: TellOfStaff :many
INSERT INTO notifications (id, recipient_id, kind, post_id, comment_id, subject_id, actor_id, actors, unread, updated_at)
SELECT a.id, a.member_id, 'moderation', 0, 0, a.id, a.member_id, 1, TRUE, a.at
FROM staff_actions a WHERE a.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
ON CONFLICT DO NOTHING RETURNING id, recipient_id;

-- name: TellOfFailedVideos :many
INSERT INTO notifications (id, recipient_id, kind, post_id, comment_id, subject_id, actor_id, actors, unread, updated_at)
SELECT m.id, p.author_id, 'video_failed', p.id, 0, 0, p.author_id, 1, TRUE, CAST(@now AS BIGINT)
FROM media m JOIN media_uses u ON u.media_id = m.id JOIN posts p ON p.id = u.holder_id
WHERE m.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND m.state = 'failed' AND p.state = 'waiting'
ON CONFLICT DO NOTHING RETURNING id, recipient_id, post_id;

-- name: Rulings :many
SELECT id, action, target_type, target_id, detail FROM staff_actions WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: EraseSomeOfMember :execrows
DELETE FROM notifications WHERE id IN (SELECT n.id FROM notifications n WHERE n.recipient_id = $1 LIMIT 100);

-- name: EraseSettings :exec
DELETE FROM notification_settings WHERE member_id = $1;

-- Silenced rows have the time 0.
-- name: Expired :many
SELECT * FROM notifications
WHERE updated_at > 0 AND updated_at < @read_before AND (NOT unread OR updated_at < @unread_before)
ORDER BY updated_at LIMIT 50;

-- name: EraseSomeCauses :execrows
DELETE FROM notification_causes WHERE (post_id, comment_id, recipient_id, actor_id, kind) IN (
    SELECT c.post_id, c.comment_id, c.recipient_id, c.actor_id, c.kind FROM notification_causes c
    WHERE c.notification_id = @notification_id ORDER BY c.created_at LIMIT CAST(@n AS BIGINT));

-- name: RecountActors :exec
UPDATE notifications SET actors = (SELECT count(*) FROM notification_causes c WHERE c.notification_id = $1 AND c.holds)
WHERE notifications.id = $1;

-- name: Erase :exec
DELETE FROM notifications WHERE id = $1;
