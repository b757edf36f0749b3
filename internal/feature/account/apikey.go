package account

import (
	"context"
	"crypto/subtle"
	"fmt"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
)

// An API key reads plaza_ID_SECRET. It is no login: signing out and changing the password leave it working, and only a
// reset of the password, which is how an account is taken back from an intruder, revokes them all.

// APIKeyPrefix begins every key. It tells a key from an access token, also to programs that look for leaked secrets.
const APIKeyPrefix = "plaza_"

// APIKeysPath is the page that lists a member's keys.
const APIKeysPath = "/settings/api-keys"

// The limits on a member's API keys.
const (
	MaxAPIKeys     = 50
	MaxAPIKeyName  = 100 // characters
	maxAPIKeyYears = 10
)

// lastUseStep is how old a key's last use must be before it is stored again.
const lastUseStep = time.Minute

var (
	errKeyEnded = fault.New(fault.Unauthorized, "invalid_api_key",
		"This API key is wrong, has expired or was revoked. Make a new one in your settings.")
	errTooManyKeys = fault.New(fault.Conflict, "too_many_api_keys",
		"You may have at most {max} API keys. Revoke one first.").With("max", MaxAPIKeys)
	errKeyExpiry = fault.New(fault.Invalid, "invalid_key_expiry",
		"The expiry must be within the next {years} years. Leave it out for a key that does not expire.").
		On("expires_at").With("years", maxAPIKeyYears)
	errAdminScope = fault.New(fault.Forbidden, "scope_for_staff",
		"Only moderators and admins can give a key the admin scope.").On("scopes")
)

// APIKey lets a program act for a member.
type APIKey struct {
	ID                    id.ID
	Name                  string
	Scopes                access.Scopes
	CreatedAt             time.Time
	ExpiresAt, LastUsedAt time.Time // zero for never
	Key                   string    // only when it has just been made
}

// APIKeyForm describes a new key.
type APIKeyForm struct {
	Name      string
	Scopes    []string
	ExpiresAt *time.Time // nil for never
}

// CreateAPIKey makes a key for the viewer and tells them by mail. Only its hash is stored.
func (s *Service) CreateAPIKey(ctx context.Context, c Client, form APIKeyForm) (APIKey, error) {
	row, err := s.checkAPIKey(c.Viewer, form)
	if err != nil {
		return APIKey{}, err
	}
	if err := s.limits.Admit(profileEdits, c.Viewer); err != nil {
		return APIKey{}, err
	}
	secret, hash := newSecret()
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		if err := s.requireRoomForKey(ctx, tx, c.Viewer); err != nil {
			return err
		}
		row.ID, row.Hash, row.CreatedAt = tx.NewID(), hash, tx.Now()
		if err := store.New(tx).InsertAPIKey(ctx, row); err != nil {
			return fmt.Errorf("store an API key: %w", err)
		}
		if err := logSecurityEvent(ctx, tx, c, c.ID, APIKeyCreated, row.Name); err != nil {
			return err
		}
		return s.Mail(ctx, tx, c.ID, Notice{
			Subject: "mail.api_key", Lines: []string{"mail.api_key_line"}, Data: map[string]string{"Name": row.Name},
			Button: "mail.see_api_keys", Path: APIKeysPath,
		})
	})
	if err != nil {
		return APIKey{}, err
	}
	key := apiKeyOf(store.ApiKey{
		ID: row.ID, Name: row.Name, Scopes: row.Scopes, CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt,
	})
	key.Key = APIKeyPrefix + row.ID.String() + "_" + secret
	return key, nil
}

func (s *Service) checkAPIKey(v access.Viewer, form APIKeyForm) (row store.InsertAPIKeyParams, err error) {
	if err := v.RequireLogin(); err != nil {
		return row, err
	}
	name, err := text.Line("name", form.Name, MaxAPIKeyName)
	if text.IsBlank(name) {
		return row, text.ErrBlank.On("name").Unless(err)
	}
	scopes, err := access.ParseScopes(form.Scopes)
	if err != nil {
		return row, err
	}
	if scopes.Has(access.AdminScope) && !v.IsStaff() { // or it would gain powers with a promotion
		return row, errAdminScope
	}
	row = store.InsertAPIKeyParams{MemberID: v.ID, Name: name, Scopes: scopes.String()}
	if form.ExpiresAt == nil {
		return row, nil
	}
	now := s.db.Now()
	if !form.ExpiresAt.After(now) || form.ExpiresAt.After(now.AddDate(maxAPIKeyYears, 0, 0)) {
		return row, errKeyExpiry
	}
	row.ExpiresAt = form.ExpiresAt.UnixMilli()
	return row, nil
}

// requireRoomForKey locks the member and looks at their login again. Or a key could outlive the reset or the deletion
// that has just ended that login.
func (s *Service) requireRoomForKey(ctx context.Context, tx *db.Tx, v access.Viewer) error {
	if err := s.Lock(ctx, tx, v.ID); err != nil {
		return err
	}
	q := store.New(tx)
	if _, err := q.Login(ctx, v.Login); err != nil {
		return db.OrAbsent(err, ErrLoginEnded)
	}
	keys, err := q.APIKeyIDs(ctx, v.ID)
	if err != nil {
		return fmt.Errorf("count the API keys: %w", err)
	}
	if len(keys) >= MaxAPIKeys {
		return errTooManyKeys
	}
	return nil
}

// APIKeys lists the viewer's keys, the newest first. One that has expired stays until it is revoked.
func (s *Service) APIKeys(ctx context.Context, v access.Viewer) ([]APIKey, error) {
	if err := v.RequireLogin(); err != nil {
		return nil, err
	}
	return s.apiKeysOf(ctx, v.ID)
}

func (s *Service) apiKeysOf(ctx context.Context, member id.ID) ([]APIKey, error) {
	rows, err := store.New(s.db).APIKeys(ctx, member)
	if err != nil {
		return nil, fmt.Errorf("list the API keys: %w", err)
	}
	keys := make([]APIKey, len(rows))
	for i, row := range rows {
		keys[i] = apiKeyOf(row)
	}
	return keys, nil
}

func apiKeyOf(row store.ApiKey) APIKey {
	key := APIKey{ID: row.ID, Name: row.Name, CreatedAt: db.Time(row.CreatedAt)}
	key.Scopes, _ = access.ParseScopes(strings.Fields(row.Scopes)) // a key with an unknown one has none, and is refused
	if row.ExpiresAt != 0 {
		key.ExpiresAt = db.Time(row.ExpiresAt)
	}
	if row.LastUsedAt != 0 {
		key.LastUsedAt = db.Time(row.LastUsedAt)
	}
	return key
}

// RevokeAPIKey deletes one of the viewer's keys, and closes its sockets.
func (s *Service) RevokeAPIKey(ctx context.Context, c Client, key id.ID) error {
	if err := c.RequireLogin(); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		name, err := store.New(tx).DeleteAPIKey(ctx, store.DeleteAPIKeyParams{ID: key, MemberID: c.ID})
		if err != nil {
			return db.OrAbsent(err, fault.ErrNotFound)
		}
		if err := logSecurityEvent(ctx, tx, c, c.ID, APIKeyRevoked, name); err != nil {
			return err
		}
		return s.apiKeysEnded(ctx, tx, c.ID, key)
	})
}

func (s *Service) revokeAPIKeys(ctx context.Context, tx *db.Tx, member id.ID) error {
	keys, err := store.New(tx).DeleteAPIKeys(ctx, member)
	if err != nil {
		return fmt.Errorf("delete the API keys: %w", err)
	}
	return s.apiKeysEnded(ctx, tx, member, keys...)
}

// refreshAPIKeys has a change of a member's role, mute or ban apply to their keys. A ban closes their sockets too.
func (s *Service) refreshAPIKeys(ctx context.Context, tx *db.Tx, member id.ID) error {
	keys, err := store.New(tx).APIKeyIDs(ctx, member)
	if err != nil {
		return fmt.Errorf("list the API keys: %w", err)
	}
	if len(keys) == 0 {
		return nil
	}
	banned, err := HiddenIn(ctx, tx, member, tx.Now())
	if err != nil {
		return err
	}
	if banned {
		return s.apiKeysEnded(ctx, tx, member, keys...)
	}
	return s.apiKeys.Invalidate(ctx, tx, keys...)
}

// apiKeysEnded invalidates the cached keys and closes their sockets.
func (s *Service) apiKeysEnded(ctx context.Context, tx *db.Tx, member id.ID, keys ...id.ID) error {
	if len(keys) == 0 {
		return nil
	}
	tx.AfterCommit(func() { s.hub.EndLogins(member, keys...) })
	return s.apiKeys.Invalidate(ctx, tx, keys...)
}

// ViewerOfAPIKey returns who a key stands for, with its scopes. A ban leaves a key nothing.
func (s *Service) ViewerOfAPIKey(ctx context.Context, given string) (access.Viewer, error) {
	name, secret, _ := strings.Cut(strings.TrimPrefix(given, APIKeyPrefix), "_")
	key := id.OrNone(name)
	row, err := s.liveAPIKey(ctx, key)
	if err != nil {
		return access.Viewer{}, err
	}
	if row == nil || subtle.ConstantTimeCompare(hashSecret(secret), row.Hash) != 1 {
		return access.Viewer{}, errKeyEnded
	}
	scopes, err := access.ParseScopes(strings.Fields(row.Scopes))
	if err != nil {
		return access.Viewer{}, errKeyEnded
	}
	if s.db.Now().Sub(db.Time(row.LastUsedAt)) >= lastUseStep {
		s.recordUse(ctx, key)
	}
	v := s.viewerOf(key, &store.LoginRow{
		MemberID: row.MemberID, Role: row.Role, JoinedAt: row.JoinedAt, MutedUntil: row.MutedUntil,
		MuteReason: row.MuteReason, BannedUntil: row.BannedUntil, BanReason: row.BanReason,
	})
	return v.WithScopes(scopes), v.May(access.Browse)
}

// liveAPIKey returns nil for a key that is unknown or has expired.
func (s *Service) liveAPIKey(ctx context.Context, key id.ID) (*store.APIKeyRow, error) {
	row, err := s.apiKeys.Get(ctx, key)
	if row == nil || row.ExpiresAt != 0 && row.ExpiresAt <= s.db.Now().UnixMilli() {
		return nil, err
	}
	return row, nil
}

// checkKeyInUse is CheckLogin for a key.
func (s *Service) checkKeyInUse(ctx context.Context, key id.ID) error {
	row, err := s.liveAPIKey(ctx, key)
	if row == nil || s.sanction(row.BannedUntil, "") != nil {
		return ErrLoginEnded.Unless(err)
	}
	return nil
}

// recordUse writes once for the requests that come together. Its failure refuses none: a full disk still serves reads.
func (s *Service) recordUse(ctx context.Context, key id.ID) {
	if _, underWay := s.recording.LoadOrStore(key, nil); underWay {
		return
	}
	defer s.recording.Delete(key)
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		if err := store.New(tx).TouchAPIKey(ctx, store.TouchAPIKeyParams{ID: key, Now: tx.Now()}); err != nil {
			return fmt.Errorf("record a key's use: %w", err)
		}
		return s.apiKeys.Invalidate(ctx, tx, key)
	})
	if err != nil && ctx.Err() == nil {
		s.opts.Log.Warn("could not store the last use of an API key", "api_key_id", key, "error", err)
	}
}

func (s *Service) loadAPIKey(ctx context.Context, key id.ID) (*store.APIKeyRow, error) {
	row, err := store.New(s.db).APIKey(ctx, key)
	if err != nil {
		return nil, fmt.Errorf("read an API key: %w", err)
	}
	return &row, nil
}

func (s *Service) exportAPIKeys(ctx context.Context, a *takeout.Archive) error {
	keys, err := s.apiKeysOf(ctx, a.Viewer.ID)
	if err != nil {
		return err
	}
	records := make([]takeout.Record, len(keys))
	for i, key := range keys {
		records[i] = takeout.Record{
			"id": key.ID, "name": key.Name, "scopes": key.Scopes.Names(), "created_at": key.CreatedAt,
		}
		if !key.ExpiresAt.IsZero() {
			records[i]["expires_at"] = key.ExpiresAt
		}
		if !key.LastUsedAt.IsZero() {
			records[i]["last_used_at"] = key.LastUsedAt
		}
	}
	return a.WriteJSON("api-keys.json", records)
}
