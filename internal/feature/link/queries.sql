-- name: Insert :execrows
INSERT INTO links (id, code, owner_id, state, custom, digest, subject_id, created_at, expires_at, max_clicks, spent,
                   imported, forward_query, password_hash, url, title, tags, search, moderation)
VALUES (@id, @code, @owner_id, @state, @custom, @digest, @subject_id, @created_at, @expires_at, @max_clicks, @imported,
        @imported, @forward_query, @password_hash, @url, @title, @tags, @search, @moderation)
ON CONFLICT DO NOTHING;

-- name: ByCode :one
SELECT * FROM links WHERE code = $1;

-- name: ByDigest :one
SELECT * FROM links WHERE owner_id = $1 AND digest = $2 AND digest IS NOT NULL;

-- name: Target :one
SELECT id, owner_id, moderation, state, expires_at, max_clicks, spent, forward_query, password_hash, url FROM links
WHERE code = $1;

-- name: Links :many
SELECT * FROM links WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: FreeCode :exec
DELETE FROM links WHERE id = $1 AND state = 'deleted';

-- A cap that is new counts the clicks so far.
-- name: Update :execrows
UPDATE links SET state = @state, digest = NULL, subject_id = @subject_id, expires_at = @expires_at,
    forward_query = @forward_query, spent = CASE WHEN max_clicks = 0 THEN clicks + imported ELSE spent END,
    max_clicks = @max_clicks, password_hash = @password_hash, url = @url, title = @title, tags = @tags,
    search = @search, moderation = @moderation, version = version + 1
WHERE id = @id AND version = @version;

-- name: SetDigest :exec
UPDATE links SET digest = @digest
WHERE links.id = @id AND state = 'active' AND (max_clicks = 0 OR spent < max_clicks)
  AND NOT EXISTS (SELECT 1 FROM links l
      WHERE l.owner_id = links.owner_id AND l.digest = @digest AND l.digest IS NOT NULL);

-- name: Delete :exec
UPDATE links SET state = 'deleted', digest = NULL, subject_id = 0, clicks = 0, imported = 0, password_hash = '',
                 url = '', title = '', tags = '', search = '', version = version + 1
WHERE id = $1;

-- The conditional decrement. A link that is used up is not handed out again. The code finds the link's part.
-- name: Spend :one
UPDATE links SET spent = spent + 1, digest = CASE WHEN spent + 1 = max_clicks THEN NULL ELSE digest END
WHERE code = $1 AND id = $2 AND state = 'active' AND (max_clicks = 0 OR spent < max_clicks) RETURNING spent, max_clicks;

-- name: OfOwner :many
SELECT created_at AS rank, id FROM links
WHERE owner_id = @owner_id AND state <> 'deleted' AND (created_at, id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
  AND search LIKE CAST(@words AS TEXT) ESCAPE '\' AND search LIKE CAST(@tag AS TEXT) ESCAPE '\'
ORDER BY created_at DESC, id DESC LIMIT CAST(@n AS BIGINT);

-- name: Shares :many
SELECT owner_id, CAST(sum(clicks) AS BIGINT) AS clicks FROM links
WHERE subject_id = $1 AND subject_id <> 0 AND clicks > 0
GROUP BY owner_id ORDER BY 2 DESC, 1 LIMIT 100;

-- name: InsertSalt :exec
INSERT INTO click_salts (day, salt) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: Salt :one
SELECT salt FROM click_salts WHERE day = $1;

-- name: OldSalts :many
SELECT day FROM click_salts WHERE day < $1;

-- name: DeleteSalt :exec
DELETE FROM click_salts WHERE day = $1;

-- name: DropSketches :execrows
UPDATE link_stats SET sketch = NULL WHERE link_stats.day = @day AND link_id IN (
    SELECT s.link_id FROM link_stats s WHERE s.day = @day AND NOT s.monthly AND s.sketch IS NOT NULL LIMIT 1000);

-- name: InsertBatch :exec
INSERT INTO click_batches (id, shard, clicks) VALUES ($1, $2, $3);

-- name: PendingShards :many
SELECT DISTINCT shard FROM click_batches;

-- name: TakeBatches :many
DELETE FROM click_batches WHERE id IN (SELECT b.id FROM click_batches b WHERE b.shard = $1 LIMIT 32) RETURNING clicks;

-- It also locks the link, which whatever changes its statistics does first.
-- name: AddClicks :execrows
UPDATE links SET clicks = clicks + $1 WHERE id = $2 AND state <> 'deleted';

-- name: Period :one
SELECT * FROM link_stats WHERE link_id = $1 AND day = $2 AND monthly = $3;

-- name: InsertPeriod :exec
INSERT INTO link_stats (link_id, day, monthly, clicks, bots, visitors, detail, sketch)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (link_id, day, monthly) DO UPDATE SET clicks = excluded.clicks, bots = excluded.bots,
                     visitors = excluded.visitors, detail = excluded.detail, sketch = excluded.sketch;

-- name: Periods :many
SELECT day, monthly, clicks, bots, visitors, detail FROM link_stats WHERE link_id = $1 ORDER BY day;

-- name: OldDays :many
SELECT link_id, day FROM link_stats WHERE day < $1 AND NOT monthly LIMIT 100;

-- name: TakeDay :one
DELETE FROM link_stats WHERE link_id = $1 AND day = $2 AND NOT monthly RETURNING *;

-- name: EraseStats :exec
DELETE FROM link_stats WHERE link_id = $1;

-- name: AddToTotal :exec
INSERT INTO link_totals (link_id, clicks, bots, visitors) VALUES ($1, $2, $3, $4)
ON CONFLICT (link_id) DO UPDATE SET clicks = link_totals.clicks + excluded.clicks,
    bots = link_totals.bots + excluded.bots, visitors = link_totals.visitors + excluded.visitors;

-- name: Total :one
SELECT clicks, bots, visitors FROM link_totals WHERE link_id = $1;

-- name: EraseTotal :exec
DELETE FROM link_totals WHERE link_id = $1;

-- Where quarters can be detached, a total may exceed the periods that are left, and is then the only record.
-- name: WrongClicks :many
SELECT id, listed, total, actual FROM (
    SELECT l.id, l.clicks AS listed, CAST(coalesce(t.clicks, 0) AS BIGINT) AS total,
           CAST(CASE WHEN CAST(@partitioned AS BOOLEAN) AND t.clicks > coalesce(s.clicks, 0) THEN t.clicks
                ELSE coalesce(s.clicks, 0) END AS BIGINT) AS actual
    FROM links l
    LEFT JOIN link_totals t ON t.link_id = l.id
    LEFT JOIN (SELECT link_id, sum(clicks) AS clicks FROM link_stats GROUP BY link_id) s ON s.link_id = l.id
    WHERE l.state <> 'deleted'
) c WHERE listed <> actual OR total <> actual;

-- name: IsAuthor :one
SELECT EXISTS (
    SELECT 1 FROM posts p WHERE p.id = @id AND p.author_id = @member_id AND p.state <> 'deleted'
    UNION ALL SELECT 1 FROM drops d WHERE d.id = @id AND d.seller_id = @member_id
);

-- name: Moderate :one
UPDATE links SET moderation = $1, version = version + 1 WHERE id = $2 AND state <> 'deleted' RETURNING code;

-- name: LinksToErase :many
SELECT id, code FROM links WHERE owner_id = $1 AND state <> 'deleted' LIMIT 200;

-- name: Reported :one
SELECT owner_id, moderation, code, url, title FROM links WHERE id = $1 AND state <> 'deleted';

-- name: NotRemovedBy :many
SELECT id FROM links WHERE owner_id = $1 AND state <> 'deleted' AND moderation <> 'removed' LIMIT 50;
