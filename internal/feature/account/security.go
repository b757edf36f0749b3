package account

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
)

// What the security log records.
const (
	SignedIn         = "signed_in" // its detail is password, code or a provider
	WrongPassword    = "wrong_password"
	PasswordChanged  = "password_changed"
	PasswordReset    = "password_reset"
	PasswordRemoved  = "password_removed" // it was set before the address was known to be the member's
	ResetLinkMade    = "reset_link_made"
	ContactSet       = "contact_set"  // by an admin
	TOTPCleared      = "totp_cleared" // by an admin
	ContactChanged   = "contact_changed"
	ProviderLinked   = "provider_linked"
	ProviderUnlinked = "provider_unlinked"
	TOTPEnabled      = "totp_enabled"
	TOTPDisabled     = "totp_disabled"
	RecoveryCodeUsed = "recovery_code_used"
	DeviceSignedOut  = "device_signed_out"
	APIKeyCreated    = "api_key_created" // its detail is the key's name
	APIKeyRevoked    = "api_key_revoked"
)

// securityLogLife is how long the log remembers.
const securityLogLife = 180 * 24 * time.Hour

// Security is how the viewer's account is protected, and who has been in it.
type Security struct {
	HasPassword, HasTOTP bool
	RecoveryCodes        int64 // that are left
	Identities           []Identity
	Devices              []Device        // the newest 100
	Events               []SecurityEvent // the newest 100
}

// Identity is an account at a provider that is linked to the viewer's.
type Identity = store.IdentitiesRow

// Device is one of the viewer's logins.
type Device struct {
	ID            id.ID
	Name, Address string // as it signed in; the name is empty for a program
	SignedInAt    time.Time
	Current       bool
}

// SecurityEvent is one line of the security log, which holds no password, code or token.
type SecurityEvent struct {
	Kind, Detail, Device, Address string
	At                            time.Time
}

// Security returns the viewer's own.
func (s *Service) Security(ctx context.Context, v access.Viewer) (*Security, error) {
	if err := v.Require(); err != nil {
		return nil, err
	}
	q := store.New(s.db)
	state, err := q.SecuritySummary(ctx, v.ID)
	if err != nil {
		return nil, fmt.Errorf("read how the account is protected: %w", err)
	}
	identities, err := q.Identities(ctx, v.ID)
	if err != nil {
		return nil, fmt.Errorf("list the member's providers: %w", err)
	}
	logins, err := q.Devices(ctx, store.DevicesParams{MemberID: v.ID, ExpiresAt: s.db.Now().UnixMilli()})
	if err != nil {
		return nil, fmt.Errorf("list the member's logins: %w", err)
	}
	events, err := q.SecurityEvents(ctx, v.ID)
	if err != nil {
		return nil, fmt.Errorf("read the security log: %w", err)
	}
	out := &Security{
		HasPassword: state.HasPassword > 0, HasTOTP: state.HasTotp, RecoveryCodes: state.RecoveryCodes,
		Identities: identities,
	}
	for _, l := range logins {
		out.Devices = append(out.Devices, Device{
			ID: l.ID, Name: l.Device, Address: l.Address, SignedInAt: db.Time(l.CreatedAt), Current: l.ID == v.Login,
		})
	}
	for _, e := range events {
		out.Events = append(out.Events, SecurityEvent{
			Kind: e.Kind, Detail: e.Detail, Device: e.Device, Address: e.Address, At: db.Time(e.At),
		})
	}
	return out, nil
}

// SignOutDevice ends one of the viewer's logins or, given 0, all but the present one.
func (s *Service) SignOutDevice(ctx context.Context, c Client, login id.ID) error {
	if err := s.limits.Admit(profileEdits, c.Viewer); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := logSecurityEvent(ctx, tx, c, c.ID, DeviceSignedOut, ""); err != nil {
			return err
		}
		if login == 0 {
			return s.endOtherLogins(ctx, tx, c.ID, c.Login)
		}
		if member, err := store.New(tx).DeleteLogin(ctx, login); member != c.ID {
			return fault.ErrNotFound.Unless(db.OrAbsent(err, nil))
		}
		return s.loginsEnded(ctx, tx, c.ID, login)
	})
}

// endOtherLogins ends all of a member's logins but one, which may be 0.
func (s *Service) endOtherLogins(ctx context.Context, tx *db.Tx, member, except id.ID) error {
	ended, err := store.New(tx).DeleteOtherLogins(ctx, store.DeleteOtherLoginsParams{MemberID: member, ID: except})
	if err != nil {
		return fmt.Errorf("delete other logins: %w", err)
	}
	return s.loginsEnded(ctx, tx, member, ended...)
}

func logSecurityEvent(ctx context.Context, tx *db.Tx, c Client, member id.ID, kind, detail string) error {
	return store.New(tx).InsertSecurityEvent(ctx, store.InsertSecurityEventParams{
		ID: tx.NewID(), MemberID: member, Kind: kind, Detail: detail, Device: c.device(), Address: c.address(),
		At: tx.Now(),
	})
}

// logAndMail notes a change that an intruder would make, and mails the member.
func (s *Service) logAndMail(ctx context.Context, tx *db.Tx, c Client, member id.ID, kind, detail string) error {
	if err := logSecurityEvent(ctx, tx, c, member, kind, detail); err != nil {
		return err
	}
	return s.Mail(ctx, tx, member, changedNotice)
}
