-- name: Frequency :one
SELECT frequency FROM digests WHERE member_id = $1;

-- A deleted member has no row.
-- name: Lock :one
INSERT INTO digests (member_id, frequency, token)
SELECT m.id, CAST(@frequency AS TEXT), CAST(@token AS TEXT) FROM members m WHERE m.id = @member_id AND NOT m.deleted
ON CONFLICT (member_id) DO UPDATE SET token = digests.token RETURNING *;

-- name: SetFrequency :exec
UPDATE digests SET frequency = $1 WHERE member_id = $2;

-- name: ByToken :one
SELECT member_id, frequency FROM digests WHERE token = $1;

-- name: Cover :exec
UPDATE digests SET covered_until = $1, sent_at = $2 WHERE member_id = $3;

-- name: Erase :exec
DELETE FROM digests WHERE member_id = $1;

-- Those with something unread between two times that no mail has covered, and whose last mail is long enough ago.
-- name: Due :many
SELECT m.id, CAST(coalesce(d.covered_until, 0) AS BIGINT) AS covered_until FROM (
    SELECT w.member, max(w.at) AS at FROM (
        SELECT n.recipient_id AS member, n.updated_at AS at FROM notifications n
        WHERE n.updated_at > @oldest AND n.updated_at <= @newest AND n.unread
          AND n.kind IN ('comment', 'reply', 'mention', 'followed_comment')
        UNION ALL
        SELECT c.member_id, c.last_at FROM conversations c
        WHERE c.unread > 0 AND c.last_at > @oldest AND c.last_at <= @newest
    ) w GROUP BY w.member
) waiting
JOIN members m ON m.id = waiting.member LEFT JOIN digests d ON d.member_id = m.id
WHERE m.email_verified AND NOT m.deleted AND (d.member_id IS NULL OR waiting.at > d.covered_until AND (
    d.frequency = 'hourly' AND d.sent_at <= @hour_ago OR d.frequency = 'daily' AND d.sent_at <= @day_ago))
LIMIT CAST(@n AS BIGINT);

-- name: UnreadNotifications :many
SELECT id FROM notifications
WHERE recipient_id = @recipient_id AND updated_at > @after AND updated_at <= @until AND unread
  AND kind IN ('comment', 'reply', 'mention', 'followed_comment')
ORDER BY updated_at DESC LIMIT CAST(@n AS BIGINT);

-- name: UnreadConversations :many
SELECT last_message_id, unread FROM conversations
WHERE member_id = @member_id AND last_message_id <> 0 AND unread > 0 AND last_at > @after AND last_at <= @until
ORDER BY last_at DESC LIMIT CAST(@n AS BIGINT);
