// Package moderation owns reports, decisions on them, sanctions and the staff's log. It knows members and their
// uploads, and nothing of what they write: each feature registers what can be reported as a TargetType.
package moderation

import (
	"context"
	"slices"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/outbox"
)

// MaxReason is the length of a reporter's or a moderator's reason, in characters.
const MaxReason = 1000

// Service is the registry of target types, and what staff do with them.
type Service struct {
	db       *db.DB
	outbox   *outbox.Outbox
	limits   *limit.Limiter
	cursors  *page.Codec
	accounts *account.Service
	media    *media.Service
	notify   *notify.Service

	types         []*TargetType
	announcements map[string]Announcement // by action
}

// New returns a service without target types.
func New(d feature.Deps, accounts *account.Service, uploads *media.Service, notifications *notify.Service) *Service {
	s := &Service{
		db: d.DB, outbox: d.Outbox, limits: d.Limits, cursors: d.Cursors,
		accounts: accounts, media: uploads, notify: notifications, announcements: map[string]Announcement{},
	}
	outbox.Subscribe(d.Outbox, outbox.Notification, "moderation.queue", feature.EachEvent(s.queueHeld))
	outbox.Subscribe(d.Outbox, outbox.Bulk, "moderation.clear", feature.EachEvent(s.removeAllBy))

	s.registerNotifications(d.Outbox)
	d.Takeout.Register(takeout.Rows("reports.json", store.New(d.DB).ExportReports), "reports")
	d.Takeout.Omit("it is the staff's own log", "staff_actions")
	d.Erasure.Register("moderation.erase", eraseMember)
	// Staff need their records.
	d.Erasure.Retained("reports", "author_id", "TRUE")
	d.Erasure.Retained("reports", "reporter_id", "context = ''")
	d.Erasure.Retained("staff_actions", "staff_id", "TRUE")
	d.Erasure.Retained("staff_actions", "member_id", "TRUE")
	return s
}

// members returns a function that finds each of some members, hidden or not, and nil for 0.
func (s *Service) members(ctx context.Context, ids []id.ID) (func(id.ID) *account.Member, error) {
	all, err := s.accounts.Everyone(ctx, ids)
	return func(member id.ID) *account.Member { return all[slices.Index(ids, member)] }, err
}
