-- name: Spend :execrows
INSERT INTO spent_captchas (challenge, expires_at) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: Expire :execrows
DELETE FROM spent_captchas
WHERE challenge IN (SELECT s.challenge FROM spent_captchas s WHERE s.expires_at <= $1 LIMIT 500);
