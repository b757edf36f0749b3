-- name: InsertMember :execrows
INSERT INTO members (id, username, username_key, email, email_key, password_hash, role, display_name, bio, language, sample, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
ON CONFLICT DO NOTHING;

-- name: Members :many
SELECT id, username, display_name, bio, avatar_id, role, sample, created_at, post_count, follower_count, following_count, like_count, follows_version
FROM members WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: MemberIDByUsername :one
SELECT id FROM members WHERE username_key = $1;

-- name: Settings :one
SELECT email, language, version FROM members WHERE id = $1;

-- name: UpdateProfile :execrows
UPDATE members SET
    username     = coalesce(sqlc.narg(username), username),
    username_key = coalesce(sqlc.narg(username_key), username_key),
    display_name = coalesce(sqlc.narg(display_name), display_name),
    bio          = coalesce(sqlc.narg(bio), bio),
    language     = coalesce(sqlc.narg(language), language),
    version      = version + 1
WHERE id = @id AND version = coalesce(sqlc.narg(version), version);

-- name: SetAvatar :exec
UPDATE members SET avatar_id = $1 WHERE id = $2;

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

-- name: MakeAdmin :exec
UPDATE members SET role = 'admin' WHERE id = $1;

-- name: Credentials :one
SELECT id, password_hash FROM members WHERE username_key = @login OR email_key = @login;

-- name: PasswordHash :one
SELECT password_hash FROM members WHERE id = $1;

-- name: SetPassword :execrows
UPDATE members SET password_hash = @new_hash WHERE id = @id AND password_hash = @old_hash;

-- name: HoldPassword :execrows
UPDATE members SET version = version WHERE id = $1 AND password_hash = $2;

-- name: InsertLogin :exec
INSERT INTO logins (id, member_id, cookie_hash, created_at, expires_at) VALUES ($1, $2, $3, $4, $5);

-- name: Login :one
SELECT l.member_id, l.cookie_hash, l.expires_at, m.role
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
