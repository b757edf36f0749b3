// Package admin owns how staff run the site: its options, sections and filter rules, members' roles, invitations and
// background jobs. Each action goes into the staff's log.
package admin

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media"
	"plaza/internal/feature/message"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// What staff can do here, as the log names it.
const (
	Approve = "approve"
	Reject  = "reject"

	SetRole       = "set_role"
	SetStripe     = "set_stripe"
	SetOptions    = "set_options"
	PutSection    = "put_section"
	DeleteSection = "delete_section"
	PutRule       = "put_rule"
	DeleteRule    = "delete_rule"
	Invite        = "invite"
	Revoke        = "revoke_invitation"
	RetryJobs     = "retry_jobs"
	SendNotice    = "send_notice"
)

// Features are those whose settings staff change.
type Features struct {
	Moderation *moderation.Service
	Policy     *policy.Service
	Filter     *filter.Service
	Accounts   *account.Service
	Media      *media.Service
	Posts      *post.Service
	Messages   *message.Service
	Billing    *billing.Service
	Drops      *drop.Service
}

// Service is the admin feature.
type Service struct {
	of      Features
	db      *db.DB
	outbox  *outbox.Outbox
	cursors *page.Codec
}

// New returns the service.
func New(d feature.Deps, of Features) *Service {
	for _, action := range []string{ResetLink, SetAddress, ClearSecondStep} {
		of.Moderation.Announce(action, moderation.Announcement{Message: "ruling." + action, Path: "/settings/security"})
	}
	return &Service{of: of, db: d.DB, outbox: d.Outbox, cursors: d.Cursors}
}

type entry = moderation.Entry

// act runs an action in the transaction that logs it.
func (s *Service) act(ctx context.Context, v access.Viewer, e entry, do func(*db.Tx, *entry) error) error {
	return s.of.Moderation.Act(ctx, v, e, do)
}
