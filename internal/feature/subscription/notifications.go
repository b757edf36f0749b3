package subscription

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/subscription/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// News is what a notification says of a subscription.
type News struct {
	Subscription, Tier id.ID
	Cause              string
}

// Causes lists all that a history can hold.
func Causes() []string { return slices.Sorted(maps.Keys(audiences)) }

func memberWording(cause string) string  { return "subscription_news." + cause }
func creatorWording(cause string) string { return "payer_news." + cause }

func (s *Service) registerNotifications(events *outbox.Outbox) {
	s.notify.Register(notify.Kind{
		Name: kind, Message: creatorWording(Claimed), Icon: "star", Switch: 9, AcrossBlocks: true,
	})
	for cause, to := range audiences {
		if to.member {
			s.notify.AddWordings(memberWording(cause))
		}
		if to.creator {
			s.notify.AddWordings(creatorWording(cause))
		}
	}
	s.notify.OnLoad(s.describeNotifications)
	outbox.Subscribe(events, outbox.Notification, notify.Consumer, s.notifyOfChanges)
}

// notifyBatch keeps a transaction short.
const notifyBatch = 128

func (s *Service) notifyOfChanges(ctx context.Context, events []event.SubscriptionChanged) error {
	ids := id.Map(events, func(e event.SubscriptionChanged) id.ID { return e.Change })
	for batch := range slices.Chunk(ids, notifyBatch) {
		changes, err := store.New(s.db).Changes(ctx, batch)
		if err != nil {
			return fmt.Errorf("read the changes of subscriptions: %w", err)
		}
		err = feature.WriteEach(ctx, s.db, changes, func(tx *db.Tx, c store.ChangesRow) error {
			return s.notifyOfChange(ctx, tx, c)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// notifyOfChange mails the member, or the creator if only they hear of it.
func (s *Service) notifyOfChange(ctx context.Context, tx *db.Tx, c store.ChangesRow) error {
	to := audiences[c.Cause]
	notice := notify.Notice{Kind: kind, Subject: c.ID, At: c.At, Urgent: to.urgent}
	if to.creator {
		notice.ID, notice.Recipient, notice.Actor = c.NoticeID, c.CreatorID, c.MemberID
		sent, err := s.notify.Send(ctx, tx, notice)
		if err != nil {
			return err
		}
		if sent && !to.member && to.subject != "" {
			return s.mail(ctx, tx, notice, c, to.subject+"_line")
		}
	}
	if !to.member {
		return nil
	}
	notice.ID, notice.Recipient, notice.Actor = c.ID, c.MemberID, c.CreatorID
	if sent, err := s.notify.Send(ctx, tx, notice); !sent {
		return err
	}
	if c.AccessUntil > tx.Now() {
		return s.mail(ctx, tx, notice, c, memberWording(c.Cause), "mail.subscription_until")
	}
	return s.mail(ctx, tx, notice, c, memberWording(c.Cause))
}

func (s *Service) mail(ctx context.Context, tx *db.Tx, n notify.Notice, c store.ChangesRow, lines ...string) error {
	other, err := party(ctx, tx, n.Actor)
	if err != nil {
		return err
	}
	mail := account.Notice{
		Subject: audiences[c.Cause].subject, Lines: lines, Button: "mail.see_subscription",
		Path: site.Subscription(c.SubscriptionID),
		Data: map[string]string{
			"Tier": c.Name, "Name": other.Username, "Date": db.Time(c.PaidUntil).Format(time.DateOnly),
		},
	}
	if other.Deleted {
		mail.Subject = "mail.subscription_ended"
	}
	return s.accounts.Mail(ctx, tx, n.Recipient, mail)
}

// describeNotifications gives each its *News as details.
func (s *Service) describeNotifications(
	ctx context.Context, v access.Viewer, all []*notify.Notification, _ bool,
) error {
	about, ids := notify.Select(all, notify.SubjectsOf(kind))
	if len(ids) == 0 {
		return nil
	}
	rows, err := store.New(s.db).Changes(ctx, ids)
	if err != nil {
		return fmt.Errorf("read the changes of subscriptions: %w", err)
	}
	changes := make(map[id.ID]store.ChangesRow, len(rows))
	for _, row := range rows {
		changes[row.ID] = row
	}
	for _, n := range about {
		c, found := changes[n.Subject]
		n.Hidden = n.Hidden || !found
		n.Details = &News{Subscription: c.SubscriptionID, Tier: c.TierID, Cause: c.Cause}
		n.Title, n.Path, n.Message = c.Name, site.Subscription(c.SubscriptionID), creatorWording(c.Cause)
		if c.MemberID == v.ID {
			n.Impersonal, n.Message = true, memberWording(c.Cause)
		}
	}
	return nil
}
