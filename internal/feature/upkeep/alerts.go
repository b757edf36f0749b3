package upkeep

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/lang"
	"plaza/internal/feature/account"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/upkeep/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/mail"
)

// The kinds of notification that tell the admins of trouble. They cannot be switched off.
const (
	backupFailed      = "backup_failed"
	certificateFailed = "certificate_failed"
)

var alertPaths = map[string]string{backupFailed: BackupsPath, certificateFailed: DoctorPath}

func (s *Service) registerAlerts() {
	for kind := range alertPaths {
		s.notify.Register(notify.Kind{Name: kind, Message: "upkeep_alert." + kind, Icon: "flag", AcrossBlocks: true})
	}
	s.notify.OnLoad(describeAlerts)
}

func describeAlerts(_ context.Context, v access.Viewer, all []*notify.Notification, _ bool) error {
	for _, n := range all {
		if path, isAlert := alertPaths[n.Kind]; isAlert {
			n.Path, n.Impersonal, n.FromSite, n.Hidden = path, true, true, v.Role != access.Admin
		}
	}
	return nil
}

// CertificateFailed tells the admins that a certificate could not be got or renewed.
func (s *Service) CertificateFailed(ctx context.Context, reason string) error {
	inEnglish := func(*lang.Language) string { return reason }
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.alert(ctx, tx, certificateFailed, inEnglish) })
}

// alert notifies and mails every admin, at most once a day for each kind.
func (s *Service) alert(ctx context.Context, tx *db.Tx, kind string, reason func(*lang.Language) string) error {
	admins, err := account.AdminsIn(ctx, tx)
	if err != nil {
		return err
	}
	if len(admins) == 0 {
		return nil // the first of them is told of the next failure
	}
	due, err := store.New(tx).AdvanceTime(ctx, store.AdvanceTimeParams{
		Name: kind, Now: tx.Now(), Before: tx.Now() - day.Milliseconds(),
	})
	if err != nil {
		return fmt.Errorf("look for an earlier alert: %w", err)
	}
	if due == 0 {
		return nil
	}
	for _, admin := range admins {
		_, err := s.notify.Send(ctx, tx, notify.Notice{
			ID: tx.NewID(), Kind: kind, Recipient: admin, Actor: admin, At: tx.Now(),
		})
		if err != nil {
			return err
		}
		err = s.accounts.Mail(ctx, tx, admin, account.Notice{
			Subject: "upkeep_mail." + kind, Lines: []string{"upkeep_alert." + kind},
			Button: "mail.upkeep_open", Path: alertPaths[kind],
			Complete: func(in *lang.Language, m *mail.Message) {
				m.Lines = append(m.Lines, in.T("mail.upkeep_reason", reason(in)))
			},
		})
		if err != nil {
			return err
		}
	}
	return nil
}
