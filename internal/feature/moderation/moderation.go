// Package moderation owns reports and all that staff do. Each action is logged in the
// transaction that takes it.
package moderation

import (
	"context"
	"slices"

	"plaza/internal/feature"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/account"
	"plaza/internal/feature/comment"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/link"
	"plaza/internal/feature/media"
	"plaza/internal/feature/message"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/outbox"
)

// MaxReason is the length of a reporter's or a moderator's reason, in characters.
const MaxReason = 1000

// Features are those whose content staff look after.
type Features struct {
	Policy   *policy.Service
	Filter   *filter.Service
	Accounts *account.Service
	Media    *media.Service
	Posts    *post.Service
	Comments *comment.Service
	Messages *message.Service
	Links    *link.Service
	Drops    *drop.Service
}

// Service is the moderation feature.
type Service struct {
	of      Features
	db      *db.DB
	outbox  *outbox.Outbox
	limits  *limit.Limiter
	cursors *page.Codec

	// setters withhold and show each type of target.
	setters map[string]func(context.Context, *db.Tx, id.ID, access.Moderation) error
}

// New returns the service.
func New(d feature.Deps, of Features) *Service {
	s := &Service{of: of, db: d.DB, outbox: d.Outbox, limits: d.Limits, cursors: d.Cursors}
	s.setters = map[string]func(context.Context, *db.Tx, id.ID, access.Moderation) error{
		access.PostTarget: of.Posts.SetModeration, access.CommentTarget: of.Comments.SetModeration, access.UserTarget: s.moderateProfile,
		access.MessageTarget: of.Messages.SetModeration, access.LinkTarget: of.Links.SetModeration, access.DropTarget: of.Drops.SetModeration,
	}
	outbox.Subscribe(d.Outbox, outbox.Notification, "moderation.queue", s.held)
	outbox.Subscribe(d.Outbox, outbox.Bulk, "moderation.clear", s.cleared)

	d.Takeout.Register(s.export, "reports")
	d.Takeout.Omit("it is the staff's own log", "staff_actions")
	d.Erasure.Register("moderation.erase", eraseMember)
	d.Erasure.Retained("staff need their records", "reports", "staff_actions")
	return s
}

func requireStaff(v access.Viewer) error {
	if !v.IsStaff() {
		return fault.ErrForbidden.Unless(v.Require())
	}
	return nil
}

func requireAdmin(v access.Viewer) error {
	if v.Role != access.Admin {
		return fault.ErrForbidden.Unless(v.Require())
	}
	return nil
}

// members returns a function that finds each of some members, hidden or not, and nil for 0.
func (s *Service) members(ctx context.Context, ids []id.ID) (func(id.ID) *account.Member, error) {
	all, err := s.of.Accounts.Everyone(ctx, ids)
	return func(member id.ID) *account.Member { return all[slices.Index(ids, member)] }, err
}
