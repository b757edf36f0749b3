package webhook

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/webhook/internal/store"
	"plaza/internal/infra/db"
)

// stoppedKind is the notification that tells the admins of a webhook that has stopped. It cannot be switched off.
const stoppedKind = "webhook"

func (s *Service) registerNotifications() {
	s.of.Notifications.Register(
		notify.Kind{Name: stoppedKind, Message: "notification.webhook_stopped", Icon: "flag", AcrossBlocks: true})
	s.of.Notifications.OnLoad(s.describeNotifications)
}

// stop disables a locked webhook, and notifies and mails the admins. What is pending waits until it is enabled again.
func (s *Service) stop(ctx context.Context, tx *db.Tx, webhook store.Webhook, why string) error {
	if err := store.New(tx).Stop(ctx, store.StopParams{ID: webhook.ID, Stopped: why}); err != nil {
		return fmt.Errorf("stop a webhook: %w", err)
	}
	admins, err := account.AdminsIn(ctx, tx)
	if err != nil {
		return err
	}
	mail := account.Notice{
		Subject: "mail.webhook_stopped", Lines: []string{"webhook_stopped." + why, "mail.webhook_stopped_line"},
		Button: "mail.see_webhook", Path: Path(webhook.ID), Data: map[string]string{"Host": Host(webhook.URL)},
	}
	for _, admin := range admins {
		_, err := s.of.Notifications.Send(ctx, tx, notify.Notice{
			ID: tx.NewID(), Kind: stoppedKind, Recipient: admin, Actor: admin, Subject: webhook.ID, At: tx.Now(),
		})
		if err != nil {
			return err
		}
		if err := s.of.Accounts.Mail(ctx, tx, admin, mail); err != nil {
			return err
		}
	}
	return s.wanted.Invalidate(ctx, tx, struct{}{})
}

// stopIfSwamped stops a failing webhook whose queue has grown too long to wait for its last attempts.
func (s *Service) stopIfSwamped(ctx context.Context, webhook id.ID) error {
	q := store.New(s.db)
	row, err := q.Get(ctx, webhook)
	if err != nil || row.Stopped != "" || row.FailingSince == 0 {
		return db.OrAbsent(err, nil)
	}
	pending, err := q.CountPending(ctx, webhook)
	if err != nil || pending <= MaxPending {
		return err
	}
	return s.ifUnchanged(ctx, row, func(tx *db.Tx) error { return s.stop(ctx, tx, row, Failing) })
}

func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	webhooks, err := store.New(tx).Disown(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("take a member off their webhooks: %w", err)
	}
	for _, webhook := range webhooks {
		if webhook.Stopped != "" {
			continue
		}
		if err := s.stop(ctx, tx, webhook, OwnerLeft); err != nil {
			return 0, err
		}
	}
	return len(webhooks), nil
}

func (s *Service) describeNotifications(
	ctx context.Context, v access.Viewer, all []*notify.Notification, _ bool,
) error {
	about, _ := notify.Select(all, notify.SubjectsOf(stoppedKind))
	if len(about) == 0 {
		return nil
	}
	webhooks, err := store.New(s.db).All(ctx)
	if err != nil {
		return fmt.Errorf("list the webhooks: %w", err)
	}
	for _, n := range about {
		i := slices.IndexFunc(webhooks, func(webhook store.Webhook) bool { return webhook.ID == n.Subject })
		if i < 0 || v.Role != access.Admin {
			n.Hidden = true
			continue
		}
		n.Title, n.Path, n.Impersonal, n.FromSite = Host(webhooks[i].URL), Path(n.Subject), true, true
	}
	return nil
}
