-- A deleted member has no row.
-- name: LockSettings :one
INSERT INTO notification_settings (member_id) SELECT m.id FROM members m WHERE m.id = $1 AND NOT m.deleted
ON CONFLICT (member_id) DO UPDATE SET muted = notification_settings.muted RETURNING muted;

-- name: Muted :one
SELECT muted FROM notification_settings WHERE member_id = $1;

-- name: SetMuted :exec
UPDATE notification_settings SET muted = $2 WHERE member_id = $1;

-- name: CausesFrom :many
SELECT c.kind, c.post_id, c.comment_id FROM notifications n
JOIN notification_causes c ON c.post_id = n.post_id AND c.comment_id = n.comment_id AND c.recipient_id = n.recipient_id
                          AND c.actor_id = @actor_id AND c.kind = n.kind AND c.notification_id = n.id
WHERE n.recipient_id = @recipient_id AND c.holds;

-- name: Causes :many
SELECT kind, notification_id, holds FROM notification_causes
WHERE post_id = $1 AND comment_id = $2 AND recipient_id = $3 AND actor_id = $4;

-- name: UpsertGroup :one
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
UPDATE notification_causes SET holds = $6
WHERE post_id = $1 AND comment_id = $2 AND recipient_id = $3 AND actor_id = $4 AND kind = $5;

-- name: AddActors :exec
UPDATE notifications SET actors = actors + @by, actor_id = coalesce((
    SELECT c.actor_id FROM notification_causes c WHERE c.notification_id = @id AND c.holds
    ORDER BY c.created_at DESC LIMIT 1), 0)
WHERE notifications.id = @id;

-- name: EraseOfComment :many
DELETE FROM notifications WHERE post_id = $1 AND comment_id = $2 RETURNING recipient_id;

-- name: EraseSomeOfPost :many
DELETE FROM notifications WHERE id IN (SELECT n.id FROM notifications n WHERE n.post_id = $1 LIMIT 100)
RETURNING recipient_id;

-- name: Newest :many
SELECT updated_at AS rank, id FROM notifications
WHERE recipient_id = @recipient_id AND actors > 0 AND (updated_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY updated_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: Unread :many
SELECT id FROM notifications WHERE recipient_id = @recipient_id AND unread AND actors > 0 LIMIT CAST(@n AS BIGINT);

-- name: MarkAllRead :exec
UPDATE notifications SET unread = FALSE WHERE recipient_id = $1 AND unread;

-- name: MarkRead :exec
UPDATE notifications SET unread = FALSE
WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND recipient_id = @recipient_id AND unread;

-- name: UnreadAbout :many
SELECT id FROM notifications WHERE recipient_id = @recipient_id AND unread AND post_id = @post_id
  AND comment_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: WrongActors :many
SELECT id, kind, stored, actual FROM (
    SELECT n.id, n.kind, n.actors AS stored,
           (SELECT count(*) FROM notification_causes c WHERE c.notification_id = n.id AND c.holds) AS actual
    FROM notifications n WHERE n.subject_id = 0
) c WHERE stored <> actual;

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

-- name: Notifications :many
SELECT * FROM notifications WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND actors > 0;

-- name: Recipients :many
SELECT recipient_id FROM notifications WHERE post_id = $1 AND comment_id = 0 AND kind = $2;

-- name: Unwilling :many
SELECT m.id, m.deleted, CAST(coalesce(s.muted, '') AS TEXT) AS muted
FROM members m LEFT JOIN notification_settings s ON s.member_id = m.id
WHERE m.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) AND (m.deleted OR s.muted <> '');

-- For an INSERT with a SELECT, SQLite would first copy each page that it changes.
-- name: Send :execrows
INSERT INTO notifications (id, recipient_id, kind, post_id, comment_id, subject_id, actor_id, actors, unread,
                           updated_at)
VALUES ($1, $2, $3, $4, 0, $5, $6, 1, TRUE, $7) ON CONFLICT DO NOTHING;
