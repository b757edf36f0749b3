package admin

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/infra/db"
)

// What can be done for a member who is locked out, as the log names it.
const (
	ResetLink       = "reset_link"
	SetAddress      = "set_address"
	ClearSecondStep = "clear_second_step"
)

// Recovery is one of those steps.
type Recovery struct {
	Username, Action string
	Address          string // for SetAddress
}

// RecoverAccount lets an admin help a member in. That opens the account to the admin too, so it
// takes their password. For ResetLink, it returns the link's path.
func (s *Service) RecoverAccount(ctx context.Context, v access.Viewer, password string, r Recovery) (string, error) {
	if err := v.RequireAdmin(); err != nil {
		return "", err
	}
	if err := s.of.Accounts.Reconfirm(ctx, v, password); err != nil {
		return "", err
	}
	return s.recoverAccount(ctx, v, r)
}

// RecoverAccountAsOperator is Rescue for a command. The log names no member of staff for it.
func (s *Service) RecoverAccountAsOperator(ctx context.Context, r Recovery) (string, error) {
	return s.recoverAccount(ctx, access.Viewer{}, r)
}

func (s *Service) recoverAccount(ctx context.Context, v access.Viewer, r Recovery) (path string, err error) {
	accounts := s.of.Accounts
	member, err := accounts.Lookup(ctx, r.Username)
	if err != nil {
		return "", err
	}
	err = s.act(ctx, v, entry{Action: r.Action, MemberID: member.ID}, func(tx *db.Tx, _ *entry) (err error) {
		switch r.Action {
		case ResetLink:
			path, err = accounts.MakeResetLink(ctx, tx, member.ID)
			return err
		case SetAddress:
			return accounts.SetContact(ctx, tx, member.ID, r.Address)
		case ClearSecondStep:
			return accounts.ClearSecondStep(ctx, tx, member.ID)
		}
		return fault.ErrChoice.On("action").With("choices", "reset_link, set_address, clear_second_step")
	})
	return path, err
}
