package account

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account/internal/store"
	"plaza/internal/infra/db"
)

// An admin or the operator can help a member who is locked out. Each step goes into the
// member's security log, and is mailed to the address that they had before it.

// ResetLinkLife is how long a link that sets a new password works.
const ResetLinkLife = 24 * time.Hour

var errResetLink = fault.New(fault.NotFound, "invalid_reset_link",
	"This link has been used or has expired. Ask the site's admin for a new one.")

func (s *Service) reportRecovery(ctx context.Context, tx *db.Tx, member id.ID, kind, detail, line string) error {
	if err := logSecurityEvent(ctx, tx, Client{}, member, kind, detail); err != nil {
		return fmt.Errorf("write the security log: %w", err)
	}
	return s.Mail(ctx, tx, member, Notice{Subject: changedNotice.Subject, Lines: []string{line, "mail.not_asked"}})
}

// MakeResetLink returns the path of a page that sets a member's password once. It replaces any earlier link.
func (s *Service) MakeResetLink(ctx context.Context, tx *db.Tx, member id.ID) (string, error) {
	token, hash := newSecret()
	link := store.PutResetLinkParams{MemberID: member, Hash: hash, ExpiresAt: tx.Now() + ResetLinkLife.Milliseconds()}
	if err := store.New(tx).PutResetLink(ctx, link); err != nil {
		return "", fmt.Errorf("store a reset link: %w", err)
	}
	return "/reset?token=" + token, s.reportRecovery(ctx, tx, member, ResetLinkMade, "", "mail.reset_link_line")
}

// CheckResetLink returns whom a link is for, without spending it. Chat programs open links too.
func (s *Service) CheckResetLink(ctx context.Context, token string) (username string, err error) {
	link := store.ResetLinkParams{Hash: hashSecret(token), ExpiresAt: s.db.Now().UnixMilli()}
	username, err = store.New(s.db).ResetLink(ctx, link)
	return username, db.OrAbsent(err, errResetLink)
}

// ResetByLink spends a link to set its member's password, and ends all their logins.
func (s *Service) ResetByLink(ctx context.Context, c Client, token, password string) (username string, err error) {
	username, err = s.CheckResetLink(ctx, token)
	if err != nil {
		return "", err
	}
	if err := checkPassword("password", password); err != nil {
		return "", err
	}
	hash, err := s.hasher.Hash(ctx, password)
	if err != nil {
		return "", err
	}
	return username, s.db.Write(ctx, func(tx *db.Tx) error {
		link := store.SpendResetLinkParams{Hash: hashSecret(token), ExpiresAt: tx.Now()}
		member, err := store.New(tx).SpendResetLink(ctx, link)
		if err != nil {
			return db.OrAbsent(err, errResetLink)
		}
		return s.replacePassword(ctx, tx, c, member, hash)
	})
}

// SetContact gives a member an email address or a phone number, which counts as verified.
func (s *Service) SetContact(ctx context.Context, tx *db.Tx, member id.ID, address string) error {
	where, err := s.parseContact("address", address)
	if err != nil {
		return err
	}
	if err := s.reportRecovery(ctx, tx, member, ContactSet, where.address, "mail.address_set_line"); err != nil {
		return err
	}
	if err := s.setContact(ctx, tx, member, where); err != nil {
		return err
	}
	if where.isPhone() {
		return nil
	}
	return s.markVerified(ctx, tx, member)
}

// ClearSecondStep turns a member's two-step sign-in off, and deletes their recovery codes.
func (s *Service) ClearSecondStep(ctx context.Context, tx *db.Tx, member id.ID) error {
	if err := store.New(tx).DeleteAuthenticator(ctx, member); err != nil {
		return fmt.Errorf("delete the authenticator: %w", err)
	}
	return s.reportRecovery(ctx, tx, member, TOTPCleared, "", "mail.second_step_cleared_line")
}
