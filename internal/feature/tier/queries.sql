-- name: Tier :one
SELECT * FROM tiers WHERE id = $1;

-- name: TiersBy :many
SELECT * FROM tiers WHERE creator_id = $1 ORDER BY id;

-- name: InsertTier :exec
INSERT INTO tiers (id, creator_id, amount, currency, period, payment) VALUES ($1, $2, $3, $4, $5, $6);

-- name: SetTerms :execrows
UPDATE tiers SET name = @name, description = @description, instructions = @instructions,
                 payment_qr_id = @payment_qr_id, includes = @includes, closed = @closed, version = version + 1
WHERE id = @id AND version = @version;

-- name: Entitlements :many
SELECT e.tier_id, t.creator_id, e.ends_at, CAST(0 AS BIGINT) AS series
FROM entitlements e JOIN tiers t ON t.id = e.tier_id
WHERE e.member_id = @member_id AND e.ends_at > @now
UNION ALL
SELECT DISTINCT 0, s.author_id, 0, g.series_id FROM series_grants g JOIN series s ON s.id = g.series_id
WHERE g.member_id = @member_id;

-- name: PaidTiers :many
SELECT t.* FROM entitlements e JOIN tiers t ON t.id = e.tier_id
WHERE e.member_id = @member_id AND t.creator_id = @creator_id AND e.ends_at > @now;

-- name: Entitle :exec
INSERT INTO entitlements (member_id, tier_id, ends_at) VALUES ($1, $2, $3)
ON CONFLICT (member_id, tier_id) DO UPDATE SET ends_at = excluded.ends_at;

-- name: Revoke :exec
DELETE FROM entitlements WHERE member_id = $1 AND tier_id = $2;

-- name: InsertSeriesGrant :exec
INSERT INTO series_grants (purchase_id, member_id, series_id, created_at)
SELECT CAST(@purchase_id AS BIGINT), m.id, CAST(@series_id AS BIGINT), CAST(@now AS BIGINT)
FROM members m WHERE m.id = @member_id AND NOT m.deleted
ON CONFLICT DO NOTHING;

-- name: DeleteSeriesGrant :exec
DELETE FROM series_grants WHERE purchase_id = $1 AND member_id = $2;

-- name: HasSeries :one
SELECT EXISTS (SELECT 1 FROM series_grants WHERE member_id = $1 AND series_id = $2);

-- name: SeriesHasBuyers :one
SELECT EXISTS (SELECT 1 FROM series_grants WHERE series_id = $1);

-- name: FeedToken :one
SELECT token FROM feed_tokens WHERE member_id = $1 AND creator_id = $2;

-- name: InsertFeedToken :exec
INSERT INTO feed_tokens (member_id, creator_id, token) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: DeleteFeedToken :exec
DELETE FROM feed_tokens WHERE member_id = $1 AND creator_id = $2;

-- name: FeedReader :one
SELECT member_id FROM feed_tokens WHERE token = $1 AND creator_id = $2;

-- name: EraseEntitlements :exec
DELETE FROM entitlements WHERE member_id = $1;

-- name: EraseGrantsOfMember :exec
DELETE FROM series_grants WHERE member_id = $1;

-- name: EraseGrantsOfSeries :execrows
DELETE FROM series_grants
WHERE purchase_id IN (SELECT g.purchase_id FROM series_grants g WHERE g.series_id = $1 LIMIT 500);

-- name: EraseFeedTokens :exec
DELETE FROM feed_tokens WHERE member_id = $1 OR creator_id = $1;

-- name: EraseTiers :many
UPDATE tiers SET name = '', description = '', instructions = '', payment_qr_id = 0, closed = TRUE,
                 version = version + 1
WHERE creator_id = $1 RETURNING id;

-- name: ExportTiers :many
SELECT id, name, description, amount, currency, period, payment, instructions, closed FROM tiers
WHERE creator_id = @member_id AND id > @after ORDER BY id LIMIT 100;

-- name: ExportSeriesGrants :many
SELECT g.purchase_id, g.series_id, s.title, g.created_at FROM series_grants g JOIN series s ON s.id = g.series_id
WHERE g.member_id = @member_id AND g.purchase_id > @after ORDER BY g.purchase_id LIMIT 100;
