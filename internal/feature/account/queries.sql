-- name: InsertMember :execrows
INSERT INTO members (id, username, username_key, email, email_key, password_hash, role, display_name, bio, language,
                     sample, created_at, phone, activated, approved, email_verified)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
ON CONFLICT DO NOTHING;

-- name: Members :many
SELECT * FROM members WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: MemberIDByUsername :one
SELECT id FROM members WHERE username_key = $1;

-- name: UpdateProfile :execrows
UPDATE members SET
    username     = coalesce(sqlc.narg(username), username),
    username_key = coalesce(sqlc.narg(username_key), username_key),
    display_name = coalesce(sqlc.narg(display_name), display_name),
    bio          = coalesce(sqlc.narg(bio), bio),
    links        = coalesce(sqlc.narg(links), links),
    language     = coalesce(sqlc.narg(language), language),
    moderation   = @moderation,
    version      = version + 1
WHERE id = @id AND version = coalesce(sqlc.narg(version), version);

-- name: SetPictures :exec
UPDATE members SET avatar_id = $1, banner_id = $2 WHERE id = $3;

-- name: LockMember :one
UPDATE members SET version = version WHERE id = $1 RETURNING username_key;

-- name: AddCounts :exec
UPDATE members SET
    post_count      = post_count + @posts,
    follower_count  = follower_count + @followers,
    following_count = following_count + @following,
    like_count      = like_count + @likes,
    follows_version = follows_version + @follows_changed
WHERE id = @id;

-- name: AnyMember :one
SELECT EXISTS (SELECT 1 FROM members);

-- name: AnyAdmin :one
SELECT EXISTS (SELECT 1 FROM members WHERE role = 'admin');

-- name: Admins :many
SELECT id FROM members WHERE role = 'admin' AND NOT deleted;

-- name: ByLogin :one
SELECT * FROM members WHERE username_key = @login OR email_key = @login;

-- name: SetPassword :execrows
UPDATE members SET password_hash = @new_hash WHERE id = @id AND coalesce(password_hash, '') = CAST(@old_hash AS TEXT);

-- name: InsertLogin :exec
INSERT INTO logins (id, member_id, cookie_hash, created_at, expires_at, device, address)
VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: Login :one
SELECT l.member_id, l.cookie_hash, l.created_at, l.expires_at, m.role, m.muted_until, m.mute_reason,
       m.created_at AS joined_at, m.banned_until, m.ban_reason
FROM logins l JOIN members m ON m.id = l.member_id WHERE l.id = $1;

-- name: LoginsOf :many
SELECT id FROM logins WHERE member_id = $1;

-- name: ExtendLogin :one
UPDATE logins SET expires_at = $1 WHERE id = $2 RETURNING member_id;

-- name: DeleteLogin :one
DELETE FROM logins WHERE id = $1 RETURNING member_id;

-- name: DeleteOtherLogins :many
DELETE FROM logins WHERE member_id = $1 AND id <> $2 RETURNING id;

-- name: DeleteExpiredLogins :execrows
DELETE FROM logins WHERE id IN (SELECT l.id FROM logins l WHERE l.expires_at <= $1 LIMIT 500);

-- name: InsertRefreshToken :exec
INSERT INTO refresh_tokens (hash, login_id, expires_at) VALUES ($1, $2, $3);

-- name: RefreshToken :one
SELECT login_id, spent_at FROM refresh_tokens WHERE hash = @hash AND expires_at > @now;

-- name: SpendRefreshToken :execrows
UPDATE refresh_tokens SET spent_at = @now WHERE hash = @hash AND spent_at = 0;

-- name: DeleteExpiredRefreshTokens :execrows
DELETE FROM refresh_tokens WHERE hash IN (SELECT t.hash FROM refresh_tokens t WHERE t.expires_at <= $1 LIMIT 500);

-- name: InsertSetupToken :exec
INSERT INTO setup_tokens (hash, expires_at) VALUES ($1, $2);

-- name: SetupTokenExists :one
SELECT EXISTS (SELECT 1 FROM setup_tokens WHERE hash = @hash AND expires_at > @now);

-- name: DeleteSetupTokens :many
DELETE FROM setup_tokens RETURNING hash, expires_at;

-- name: DeleteExpiredSetupTokens :execrows
DELETE FROM setup_tokens WHERE expires_at <= $1;

-- name: MemberByID :one
SELECT * FROM members WHERE id = $1;

-- name: LockRow :one
UPDATE members SET version = version WHERE id = $1 RETURNING *;

-- name: ByContact :one
SELECT * FROM members WHERE email_key = @contact OR phone = @contact;

-- name: ByIdentity :one
SELECT m.* FROM identities i JOIN members m ON m.id = i.member_id WHERE i.provider = $1 AND i.subject = $2;

-- name: Verify :exec
UPDATE members SET activated = TRUE, email_verified = TRUE WHERE id = $1;

-- name: SetEmail :exec
UPDATE members SET email = $1, email_key = $2, email_verified = TRUE WHERE id = $3;

-- name: CorrectEmail :execrows
UPDATE members SET email = $1, email_key = $2 WHERE id = $3 AND password_hash = $4 AND NOT activated;

-- name: SetPhone :exec
UPDATE members SET phone = $1 WHERE id = $2;

-- name: ReplacePassword :exec
UPDATE members SET password_hash = $1 WHERE id = $2;

-- name: InsertActivation :exec
INSERT INTO activations (hash, member_id, expires_at) VALUES ($1, $2, $3);

-- name: Activation :one
SELECT member_id FROM activations WHERE hash = $1 AND expires_at > $2;

-- name: SpendActivation :one
DELETE FROM activations WHERE hash = $1 AND expires_at > $2 RETURNING member_id;

-- name: DeleteActivations :exec
DELETE FROM activations WHERE member_id = $1;

-- One at a time: checking the foreign keys reads whole tables, while other writers wait.
-- name: DeleteUnactivated :execrows
DELETE FROM members WHERE id IN (SELECT m.id FROM members m WHERE NOT m.activated AND m.created_at <= $1 LIMIT 1);

-- name: TakeQuota :one
INSERT INTO code_quotas (contact, since, last_at, sent) VALUES (@contact, @now, @now, 1)
ON CONFLICT (contact) DO UPDATE SET last_at = excluded.last_at,
    sent = CASE WHEN code_quotas.since <= CAST(@yesterday AS BIGINT) THEN 1 ELSE code_quotas.sent + 1 END,
    since = CASE WHEN code_quotas.since <= CAST(@yesterday AS BIGINT) THEN excluded.since ELSE code_quotas.since END
WHERE code_quotas.last_at <= CAST(@cooled AS BIGINT) RETURNING sent;

-- name: DeleteOldQuotas :execrows
DELETE FROM code_quotas WHERE contact IN (SELECT q.contact FROM code_quotas q WHERE q.last_at <= $1 LIMIT 500);

-- name: PutCode :exec
INSERT INTO codes (contact, purpose, hash, tries, expires_at) VALUES ($1, $2, $3, 0, $4)
ON CONFLICT (contact, purpose) DO UPDATE SET hash = excluded.hash, tries = 0, expires_at = excluded.expires_at;

-- name: TryCode :one
UPDATE codes SET tries = tries + 1 WHERE contact = $1 AND purpose = $2 AND tries < $3 AND expires_at > $4
RETURNING hash;

-- name: RefundTry :exec
UPDATE codes SET tries = tries - 1 WHERE contact = $1 AND purpose = $2;

-- name: HasCode :one
SELECT EXISTS (SELECT 1 FROM codes WHERE contact = $1 AND purpose = $2 AND tries < $3 AND expires_at > $4);

-- name: ConsumeCode :execrows
DELETE FROM codes WHERE contact = $1 AND purpose = $2 AND hash = $3;

-- name: DeleteExpiredCodes :execrows
DELETE FROM codes WHERE expires_at <= $1;

-- name: InsertIdentity :execrows
INSERT INTO identities (provider, subject, member_id, label) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: Identities :many
SELECT provider, label FROM identities WHERE member_id = $1 ORDER BY provider;

-- name: DeleteIdentity :execrows
DELETE FROM identities WHERE member_id = $1 AND provider = $2;

-- name: DeleteIdentities :exec
DELETE FROM identities WHERE member_id = $1;

-- name: Authenticator :one
SELECT * FROM authenticators WHERE member_id = $1;

-- name: PutAuthenticator :execrows
INSERT INTO authenticators (member_id, sealed, enabled, last_step) VALUES ($1, $2, FALSE, 0)
ON CONFLICT (member_id) DO UPDATE SET sealed = excluded.sealed WHERE NOT authenticators.enabled;

-- name: EnableAuthenticator :exec
UPDATE authenticators SET enabled = TRUE WHERE member_id = $1;

-- name: DeleteAuthenticator :exec
DELETE FROM authenticators WHERE member_id = $1;

-- name: UseTOTPStep :execrows
UPDATE authenticators SET last_step = @last_step
WHERE member_id = @member_id AND sealed = @sealed AND last_step < @last_step;

-- name: InsertRecoveryCode :exec
INSERT INTO recovery_codes (member_id, hash) VALUES ($1, $2);

-- name: SpendRecoveryCode :execrows
DELETE FROM recovery_codes WHERE member_id = $1 AND hash = $2;

-- name: SecuritySummary :one
SELECT (SELECT count(m.password_hash) FROM members m WHERE m.id = @id) AS has_password,
       EXISTS (SELECT 1 FROM authenticators a WHERE a.member_id = @id AND a.enabled) AS has_totp,
       (SELECT count(*) FROM recovery_codes r WHERE r.member_id = @id) AS recovery_codes;

-- name: Devices :many
SELECT id, device, address, created_at FROM logins WHERE member_id = $1 AND expires_at > $2 ORDER BY id DESC LIMIT 100;

-- name: InsertSecurityEvent :exec
INSERT INTO security_events (id, member_id, kind, detail, device, address, at) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: SecurityEvents :many
SELECT * FROM security_events WHERE member_id = $1 ORDER BY id DESC LIMIT 100;

-- name: DeleteSecurityEvents :exec
DELETE FROM security_events WHERE member_id = $1;

-- name: DeleteOldSecurityEvents :execrows
DELETE FROM security_events WHERE id IN (SELECT e.id FROM security_events e WHERE e.at <= $1 LIMIT 500);

-- name: SetBan :exec
UPDATE members SET banned_until = $1, ban_reason = $2 WHERE id = $3;

-- name: SetMute :exec
UPDATE members SET muted_until = $1, mute_reason = $2 WHERE id = $3;

-- name: SetRole :exec
UPDATE members SET role = $1 WHERE id = $2;

-- name: LockAdmins :many
UPDATE members SET version = version WHERE role = 'admin' AND activated AND approved AND banned_until <= $1
RETURNING id;

-- name: SetModeration :exec
UPDATE members SET moderation = $1, version = version + 1 WHERE id = $2;

-- name: Approve :execrows
UPDATE members SET approved = TRUE WHERE id = $1 AND NOT approved;

-- No username has a space, so nobody can take this one.
-- name: AnonymizeMember :exec
UPDATE members SET deleted = TRUE, approved = TRUE, username = '', username_key = 'deleted ' || CAST(id AS TEXT),
    display_name = '', bio = '', links = '', email = NULL, email_key = NULL, email_verified = FALSE, phone = NULL,
    password_hash = NULL, avatar_id = 0, banner_id = 0, role = 'member', language = '', ban_reason = '',
    mute_reason = '', version = version + 1
WHERE id = $1;

-- name: ListMembers :many
SELECT CAST(id AS BIGINT) AS rank, id FROM members
WHERE id < @before AND NOT deleted
  AND (CAST(@filter AS TEXT) IN ('', role) OR CAST(@filter AS TEXT) = 'waiting' AND NOT approved AND activated
       OR CAST(@filter AS TEXT) = 'banned' AND banned_until > @now
         OR CAST(@filter AS TEXT) = 'muted' AND muted_until > @now)
  AND (substr(username_key, 1, length(CAST(@prefix AS TEXT))) = CAST(@prefix AS TEXT)
      OR substr(email_key, 1, length(CAST(@prefix AS TEXT))) = CAST(@prefix AS TEXT))
ORDER BY id DESC LIMIT CAST(@n AS BIGINT);

-- name: InsertInvitation :exec
INSERT INTO invitations (id, code, uses_left, expires_at) VALUES ($1, $2, $3, $4);

-- name: SpendInvitation :execrows
UPDATE invitations SET uses_left = uses_left - 1 WHERE code = $1 AND uses_left > 0 AND expires_at > $2;

-- name: Invitations :many
SELECT * FROM invitations WHERE uses_left > 0 AND expires_at > $1 ORDER BY id DESC LIMIT 200;

-- name: DeleteInvitation :execrows
DELETE FROM invitations WHERE id = $1;

-- name: AccountStatus :one
SELECT activated, approved, deleted, banned_until FROM members WHERE id = $1;

-- name: ExportSecurityEvents :many
SELECT id AS after_id, kind, detail, device, address, at FROM security_events
WHERE member_id = @member_id AND id > @after ORDER BY id LIMIT 1000;
