// Package subscription owns who pays for which tier, and until when.
//
// A subscription is a row of periods, each bought with one payment or given by its creator. Its state follows from
// them and the clock. Every change locks its row, and tells package tier until when its member may read. The money is
// billing's.
package subscription

import (
	"context"
	"time"

	"plaza/internal/core/audit"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/social"
	"plaza/internal/feature/subscription/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
	"plaza/internal/infra/outbox"
)

// The states of a subscription.
const (
	Pending = "pending" // its member has asked for it, and no payment has arrived
	Active  = "active"
	PastDue = "past_due" // its last period is over, and its grace is not
	Ended   = "ended"
)

const (
	day = 24 * time.Hour

	// Grace is how long a member goes on reading after a period that was meant to be followed by another.
	Grace = 5 * day
	// RemindBefore is how long before its end a member is reminded of a period that does not renew by itself.
	RemindBefore = 7 * day
	// MaxNote is the length of what a member can add to "I have paid", in characters.
	MaxNote = 200
	// MaxGiftMonths is the longest free period that can be given at once.
	MaxGiftMonths = 120

	// pendingLife is how long a subscription waits for a payment that nobody claims to have made.
	pendingLife  = 7 * day
	checkoutLife = time.Hour
)

// kind names subscriptions to billing, and their notifications.
const kind = "subscription"

// Service is the subscription feature.
type Service struct {
	db       *db.DB
	outbox   *outbox.Outbox
	limits   *limit.Limiter
	cursors  *page.Codec
	hub      *live.Hub
	notify   *notify.Service
	accounts *account.Service
	social   *social.Service
	tiers    *tier.Service
	billing  *billing.Service
}

// New returns the service.
func New(
	d feature.Deps, notifications *notify.Service, accounts *account.Service, people *social.Service,
	tiers *tier.Service, bills *billing.Service,
) *Service {
	s := &Service{
		db: d.DB, outbox: d.Outbox, limits: d.Limits, cursors: d.Cursors, hub: d.Live, notify: notifications,
		accounts: accounts, social: people, tiers: tiers, billing: bills,
	}
	bills.Register(s.billingKind())
	s.registerNotifications(d.Outbox)
	s.registerBarriers(d.Outbox)
	accounts.BeforeDeletion(requireSettled)
	d.Outbox.Every(outbox.Deadline, "remind-subscribers", 10*time.Minute, s.remind)

	q := store.New(d.DB)
	d.Takeout.Register(takeout.Rows("subscriptions.json", q.ExportSubscriptions), "subscriptions")
	d.Takeout.Register(takeout.Rows("payers.json", q.ExportPayers))
	d.Erasure.Register("subscription.erase", s.eraseMember)
	// A subscription is the other party's record too.
	for _, column := range []string{"member_id", "creator_id"} {
		d.Erasure.Retained("subscriptions", column, "stopped IN ('member_left', 'creator_left') AND note = ''")
	}
	d.Checks.Register(audit.Count("paid_until of subscription", q.WrongPaidUntil, s.repair))
	d.Checks.Register(audit.Count("end of access of subscription", s.wrongAccess, s.repair))
	return s
}

func (s *Service) wrongAccess(ctx context.Context) ([]store.WrongAccessRow, error) {
	return store.New(s.db).WrongAccess(ctx, s.db.Now().UnixMilli())
}

// repair works a subscription out afresh from its periods.
func (s *Service) repair(ctx context.Context, subscription id.ID, _ int64) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		return s.within(ctx, tx, subscription, func(l *locked) error {
			l.recompute()
			return l.grant(ctx)
		})
	})
}

func stateOf(row store.Subscription, now int64) string {
	switch {
	case row.AccessUntil <= now && row.Pending:
		return Pending
	case row.AccessUntil <= now:
		return Ended
	// Stripe charges about an hour into a period, and is not late until it says that it has failed.
	case row.PaidUntil > now || row.Renewal == billing.Renewing:
		return Active
	}
	return PastDue
}
