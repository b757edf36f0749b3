-- name: ConfirmedAddress :one
SELECT email, language FROM members WHERE id = $1 AND email_verified;

-- name: SubscriberByDigest :one
SELECT * FROM subscribers WHERE digest = $1 AND owner_id = $2;

-- name: SubscriberByToken :one
SELECT * FROM subscribers WHERE token = $1;

-- name: Subscriber :one
SELECT * FROM subscribers WHERE id = $1 AND owner_id = $2;

-- name: SubscribedRows :many
SELECT * FROM subscribers WHERE digest = $1 AND email <> '' ORDER BY owner_id;

-- name: PutSubscriber :exec
INSERT INTO subscribers (id, owner_id, digest, email, email_key, name, language, state, source, token, subscribed_at,
                         ended_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
ON CONFLICT (digest, owner_id) DO UPDATE
SET email = excluded.email, email_key = excluded.email_key, name = excluded.name, language = excluded.language,
    state = excluded.state, source = excluded.source, subscribed_at = excluded.subscribed_at,
    ended_at = excluded.ended_at;

-- name: Readdress :exec
UPDATE subscribers SET digest = $1, email = $2, email_key = $3 WHERE id = $4;

-- name: CountDay :exec
INSERT INTO subscriber_days (owner_id, day, gained, lost) VALUES ($1, $2, $3, $4)
ON CONFLICT (owner_id, day) DO UPDATE
SET gained = subscriber_days.gained + excluded.gained, lost = subscriber_days.lost + excluded.lost;

-- name: Days :many
SELECT day, gained, lost FROM subscriber_days WHERE owner_id = $1 ORDER BY day;

-- name: WrongTotals :many
SELECT id, stored, actual FROM (
    SELECT m.id,
           CAST((SELECT coalesce(sum(d.gained - d.lost), 0) FROM subscriber_days d WHERE d.owner_id = m.id) AS BIGINT)
               AS stored,
           (SELECT count(*) FROM subscribers s WHERE s.owner_id = m.id AND s.state = 'subscribed') AS actual
    FROM members m WHERE NOT m.deleted) counted
WHERE stored <> actual;

-- name: ListSubscribers :many
SELECT sqlc.embed(s), EXISTS (SELECT 1 FROM suppressions x WHERE x.email_key = s.email_key) AS suppressed
FROM subscribers s
WHERE s.owner_id = @owner_id AND s.id < @before AND s.email <> ''
  AND (CAST(@part AS TEXT) = '' OR replace(s.email_key, CAST(@part AS TEXT), '') <> s.email_key)
ORDER BY s.id DESC LIMIT CAST(@n AS BIGINT);

-- name: LockQuota :one
INSERT INTO confirmation_quotas (digest, sent, first_at, last_at, last_list) VALUES ($1, 0, 0, 0, 0)
ON CONFLICT (digest) DO UPDATE SET sent = confirmation_quotas.sent RETURNING *;

-- name: SetQuota :exec
UPDATE confirmation_quotas SET sent = $2, first_at = $3, last_at = $4, last_list = $5 WHERE digest = $1;

-- name: DeleteOldQuotas :execrows
DELETE FROM confirmation_quotas WHERE digest IN (
    SELECT q.digest FROM confirmation_quotas q WHERE q.first_at < $1 LIMIT 1000);

-- name: AddAlert :exec
INSERT INTO post_alerts (owner_id, member_id) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: DeleteAlert :exec
DELETE FROM post_alerts WHERE owner_id = $1 AND member_id = $2;

-- name: Alerted :many
SELECT a.member_id, a.owner_id FROM post_alerts a
WHERE a.owner_id = (SELECT p.author_id FROM posts p WHERE p.id = @post_id) AND a.member_id > @after
ORDER BY a.member_id LIMIT 100;

-- name: PutOffAlerts :exec
INSERT INTO withheld_alerts (post_id) SELECT p.id FROM posts p WHERE p.id = $1 AND p.visibility = 'withheld'
ON CONFLICT DO NOTHING;

-- name: AlertsPutOff :one
SELECT p.visibility FROM withheld_alerts a JOIN posts p ON p.id = a.post_id WHERE a.post_id = $1;

-- name: ForgetPutOffAlerts :exec
DELETE FROM withheld_alerts WHERE post_id = $1;

-- name: Choice :one
SELECT m.email, m.email_verified,
       EXISTS (SELECT 1 FROM post_alerts a WHERE a.owner_id = @owner_id AND a.member_id = m.id) AS alerted
FROM members m WHERE m.id = @member_id;

-- name: Choices :many
SELECT owner_id, via FROM (
    SELECT s.owner_id, CAST('mail' AS TEXT) AS via FROM subscribers s
    WHERE s.digest = @digest AND s.state = 'subscribed'
    UNION ALL
    SELECT a.owner_id, CAST('notification' AS TEXT) AS via FROM post_alerts a
    WHERE a.member_id = @member_id AND NOT EXISTS (
        SELECT 1 FROM subscribers t WHERE t.digest = @digest AND t.owner_id = a.owner_id AND t.state = 'subscribed')
) chosen
WHERE owner_id < CAST(@before AS BIGINT) ORDER BY owner_id DESC LIMIT CAST(@n AS BIGINT);

-- name: Suppress :exec
INSERT INTO suppressions (id, email_key, reply, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: Unsuppress :exec
DELETE FROM suppressions WHERE email_key = $1;

-- name: DeleteSuppression :one
DELETE FROM suppressions WHERE id = $1 RETURNING email_key;

-- name: ListSuppressions :many
SELECT * FROM suppressions WHERE id < @before ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- name: FindSuppression :many
SELECT * FROM suppressions WHERE email_key = $1;

-- name: EraseSubscribers :execrows
DELETE FROM subscribers WHERE id IN (SELECT s.id FROM subscribers s WHERE s.owner_id = $1 LIMIT 500);

-- name: EraseDays :execrows
DELETE FROM subscriber_days WHERE owner_id = $1;

-- name: EraseAlertsOf :execrows
DELETE FROM post_alerts WHERE post_alerts.owner_id = $1 AND post_alerts.member_id IN (
    SELECT a.member_id FROM post_alerts a WHERE a.owner_id = $1 LIMIT 500);

-- name: EraseAlertsFor :execrows
DELETE FROM post_alerts WHERE post_alerts.member_id = $1 AND post_alerts.owner_id IN (
    SELECT a.owner_id FROM post_alerts a WHERE a.member_id = $1 LIMIT 500);
