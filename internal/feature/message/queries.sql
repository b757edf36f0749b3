-- name: LockSide :one
INSERT INTO conversations (member_id, other_id) VALUES ($1, $2)
ON CONFLICT (member_id, other_id) DO UPDATE SET sent = conversations.sent
RETURNING last_number, read_number, sent, last_at;

-- name: Side :one
SELECT last_number, read_number, sent FROM conversations WHERE member_id = $1 AND other_id = $2;

-- name: SentWithKey :one
SELECT * FROM messages WHERE sender_id = $1 AND recipient_id = $2 AND client_key = $3 AND client_key <> '';

-- name: Insert :exec
INSERT INTO messages (id, sender_id, recipient_id, number, kind, post_id, client_key, created_at, body, moderation,
                      picture_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11);

-- name: InsertCopy :exec
INSERT INTO message_copies (member_id, other_id, number, message_id, incoming) VALUES ($1, $2, $3, $4, $5);

-- name: Advance :exec
UPDATE conversations SET last_number = @number, last_message_id = @message_id, last_at = @at,
                         unread = unread + @received, sent = sent + @sent
WHERE member_id = @member_id AND other_id = @other_id;

-- name: Refresh :exec
UPDATE conversations SET
    read_number = @read_number,
    unread = (SELECT count(*) FROM message_copies c
              WHERE c.member_id = @member_id AND c.other_id = @other_id AND c.number > @read_number AND c.incoming),
    last_message_id = coalesce((SELECT c.message_id FROM message_copies c
                                WHERE c.member_id = @member_id AND c.other_id = @other_id
                                ORDER BY c.number DESC LIMIT 1), 0),
    last_at = coalesce((SELECT m.created_at FROM message_copies c JOIN messages m ON m.id = c.message_id
                        WHERE c.member_id = @member_id AND c.other_id = @other_id ORDER BY c.number DESC LIMIT 1), 0)
WHERE conversations.member_id = @member_id AND conversations.other_id = @other_id;

-- name: DeleteCopies :many
DELETE FROM message_copies WHERE message_copies.member_id = @member_id AND message_copies.other_id = @other_id
  AND message_copies.number IN (
    SELECT c.number FROM message_copies c
    WHERE c.member_id = @member_id AND c.other_id = @other_id AND c.number >= @first AND c.number <= @last
    ORDER BY c.number LIMIT 500)
RETURNING message_id;

-- name: DeleteUnreferenced :many
DELETE FROM messages WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
  AND NOT EXISTS (SELECT 1 FROM message_copies c
      WHERE c.member_id = @member_id AND c.other_id = @other_id AND c.number = messages.number)
RETURNING id, picture_id;

-- name: MemberMessages :many
SELECT m.* FROM messages m
WHERE m.id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
  AND EXISTS (SELECT 1 FROM message_copies c
      WHERE c.member_id = @member_id AND c.number = m.number AND c.message_id = m.id
              AND c.other_id = CASE WHEN m.sender_id = @member_id THEN m.recipient_id ELSE m.sender_id END);

-- name: History :many
SELECT number AS rank, message_id AS id FROM message_copies
WHERE member_id = @member_id AND other_id = @other_id AND number < @before
ORDER BY number DESC LIMIT CAST(@n AS BIGINT);

-- name: Inbox :many
SELECT last_at, last_message_id, unread, read_number FROM conversations
WHERE member_id = @member_id AND last_message_id <> 0
  AND (last_at, last_message_id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY last_at DESC, last_message_id DESC LIMIT CAST(@n AS BIGINT);

-- name: Unread :many
SELECT c.other_id, c.unread, m.kind FROM conversations c JOIN messages m ON m.id = c.last_message_id
WHERE c.member_id = @member_id AND c.unread > 0 LIMIT CAST(@n AS BIGINT);

-- name: Allows :one
SELECT allow FROM message_settings WHERE member_id = $1;

-- name: SetAllows :exec
INSERT INTO message_settings (member_id, allow)
VALUES ($1, $2) ON CONFLICT (member_id) DO UPDATE SET allow = excluded.allow;

-- name: WrongUnread :many
SELECT member_id, other_id, stored, actual FROM (
    SELECT v.member_id, v.other_id, v.unread AS stored,
           (SELECT count(*) FROM message_copies c
            WHERE c.member_id = v.member_id AND c.other_id = v.other_id AND c.number > v.read_number
              AND c.incoming) AS actual
    FROM conversations v
) c WHERE stored <> actual;

-- name: Moderate :one
UPDATE messages SET moderation = $1 WHERE id = $2 RETURNING sender_id, recipient_id, picture_id;

-- name: AnyConversation :one
SELECT other_id FROM conversations WHERE member_id = $1 LIMIT 1;

-- name: EraseMessages :many
DELETE FROM messages WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j) RETURNING id, picture_id;

-- name: EraseSide :exec
DELETE FROM conversations WHERE member_id = $1 AND other_id = $2;

-- name: EraseSettings :exec
DELETE FROM message_settings WHERE member_id = $1;

-- name: ExportMessages :many
SELECT m.id AS after_id, o.username AS "with", c.incoming, m.post_id, m.picture_id, m.created_at,
       CAST(CASE WHEN c.incoming AND m.moderation <> '' THEN '' ELSE m.body END AS TEXT) AS body
FROM message_copies c JOIN messages m ON m.id = c.message_id JOIN members o ON o.id = c.other_id
WHERE c.member_id = @member_id AND c.message_id > @after ORDER BY c.message_id LIMIT 100;

-- Only what the reporter has kept of their own conversation.
-- name: PrecedingMessages :many
SELECT e.sender_id, e.body FROM messages m
JOIN message_copies c ON c.member_id = @reporter AND c.other_id = m.sender_id AND c.number < m.number
  AND c.number >= m.number - 5
JOIN messages e ON e.id = c.message_id WHERE m.id = @id ORDER BY c.number;

-- name: Reported :one
SELECT sender_id, moderation, body FROM messages WHERE id = $1;

-- name: NotRemovedBy :many
SELECT m.id FROM conversations s
JOIN message_copies k ON k.member_id = s.other_id AND k.other_id = s.member_id AND k.incoming
JOIN messages m ON m.id = k.message_id WHERE s.member_id = $1 AND m.moderation <> 'removed' LIMIT 50;
