-- name: Posts :many
SELECT p.id FROM posts p WHERE p.author_id = $1 AND p.state = 'published'
UNION ALL SELECT p.id FROM posts p WHERE p.author_id = $1 AND p.state IN ('draft', 'waiting');

-- name: Uploads :many
SELECT id FROM media WHERE owner_id = $1 AND state = 'ready' ORDER BY id;

-- name: Comments :many
SELECT id, post_id, parent_id, created_at, body FROM comments WHERE author_id = @member_id AND NOT deleted AND id > @after ORDER BY id LIMIT 100;

-- name: Reactions :many
SELECT post_id, kind, created_at FROM reactions
WHERE member_id = @member_id AND kind = @kind AND (created_at, post_id) > (CAST(@after_time AS BIGINT), CAST(@after AS BIGINT))
ORDER BY created_at, post_id LIMIT 1000;

-- name: CommentLikes :many
SELECT comment_id, created_at FROM comment_likes WHERE member_id = @member_id AND comment_id > @after ORDER BY comment_id LIMIT 1000;

-- name: SecurityEvents :many
SELECT id, kind, detail, device, address, at FROM security_events WHERE member_id = @member_id AND id > @after ORDER BY id LIMIT 1000;

-- name: Identities :many
SELECT provider, label FROM identities WHERE member_id = @member_id AND provider > @after ORDER BY provider;

-- name: Relations :many
SELECT r.other_id, m.username, r.kind, r.created_at FROM relations r JOIN members m ON m.id = r.other_id
WHERE r.member_id = @member_id AND r.other_id > @after ORDER BY r.other_id LIMIT 1000;

-- name: Messages :many
SELECT m.id, o.username, c.incoming, m.post_id, m.created_at, CAST(CASE WHEN c.incoming AND m.moderation <> '' THEN '' ELSE m.body END AS TEXT) AS body
FROM message_copies c JOIN messages m ON m.id = c.message_id JOIN members o ON o.id = c.other_id
WHERE c.member_id = @member_id AND c.message_id > @after ORDER BY c.message_id LIMIT 100;

-- name: Orders :many
SELECT o.id, t.title, o.state, d.amount, d.currency, o.note, CAST(CASE WHEN o.state = 'paid' THEN o.code ELSE '' END AS TEXT) AS code, o.created_at
FROM orders o JOIN drops d ON d.id = o.drop_id JOIN drop_texts t ON t.drop_id = d.id
WHERE o.buyer_id = @member_id AND o.id > @after ORDER BY o.id LIMIT 500;

-- name: Sales :many
SELECT o.id, o.drop_id, b.username, o.state, o.note, o.code, o.created_at
FROM drops d JOIN orders o ON o.drop_id = d.id JOIN members b ON b.id = o.buyer_id WHERE d.seller_id = @member_id AND o.id > @after ORDER BY o.id LIMIT 500;

-- name: Drops :many
SELECT d.id, t.title, t.description, t.instructions, t.delivery, d.amount, d.currency, d.starts_at, d.ends_at, d.total, d.sold
FROM drops d JOIN drop_texts t ON t.drop_id = d.id WHERE d.seller_id = @member_id AND d.id > @after ORDER BY d.id LIMIT 20;
