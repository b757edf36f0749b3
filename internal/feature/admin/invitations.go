package admin

import (
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/infra/db"
)

// The limits on an invitation.
const (
	MaxUses          = 10_000
	MaxInvitationAge = 365 // days
)

// Invitations lists those that can still be used.
func (s *Service) Invitations(ctx context.Context, v access.Viewer) ([]account.Invitation, error) {
	if err := v.RequireStaff(); err != nil {
		return nil, err
	}
	return s.of.Accounts.Invitations(ctx)
}

// Invite makes an invitation for some people, which lasts some days.
func (s *Service) Invite(
	ctx context.Context, v access.Viewer, uses, days int64,
) (invitation account.Invitation, err error) {
	if err := v.RequireStaff(); err != nil {
		return invitation, err
	}
	if err := fault.Within("uses", uses, 1, MaxUses); err != nil {
		return invitation, err
	}
	if err := fault.Within("days", days, 1, MaxInvitationAge); err != nil {
		return invitation, err
	}
	err = s.act(ctx, v, entry{Action: Invite}, func(tx *db.Tx, e *entry) (err error) {
		invitation, err = s.of.Accounts.Invite(ctx, tx, uses, time.Duration(days)*24*time.Hour)
		e.TargetID = invitation.ID
		return err
	})
	return invitation, err
}

// Revoke ends an invitation.
func (s *Service) Revoke(ctx context.Context, v access.Viewer, invitation id.ID) error {
	if err := v.RequireStaff(); err != nil {
		return err
	}
	return s.act(ctx, v, entry{Action: Revoke, TargetID: invitation}, func(tx *db.Tx, _ *entry) error {
		return s.of.Accounts.Revoke(ctx, tx, invitation)
	})
}
