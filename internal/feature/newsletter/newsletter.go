// Package newsletter owns how a creator reaches their readers: the list of subscribers, the mailing of a post to it,
// and the notification that a member can choose instead.
//
// A subscriber is an address and not an account. A member's subscriptions are those of their confirmed address.
package newsletter

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"time"

	"plaza/internal/core/email"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/lang"
	"plaza/internal/core/page"
	"plaza/internal/core/sheet"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
	"plaza/internal/infra/keyring"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/mail"
	"plaza/internal/infra/outbox"
)

var errNoMail = fault.New(fault.Conflict, "mail_not_configured",
	"This site has no mail server, so it sends no newsletters. Its operator can set one up.")

// Features are those that the service calls.
type Features struct {
	Policy        *policy.Service
	Accounts      *account.Service
	Social        *social.Service
	Posts         *post.Service
	Notifications *notify.Service
	Moderation    *moderation.Service
}

// Deliverer takes mail. A refusal is a *mail.Failure.
type Deliverer interface {
	Deliver(context.Context, mail.Email) error
}

// Options are what the service needs beyond other features.
type Options struct {
	BaseURL string
	// SMTP is nil on a site without newsletters. It is not the one that sends codes.
	SMTP        Deliverer
	Connections int
	Interval    time.Duration   // from one mail to the next on the whole site, or 0
	Tickets     *keyring.Sealer // seals the links that confirm an address
	Log         *slog.Logger
}

// Service is the newsletter feature.
type Service struct {
	opts       Options
	db         *db.DB
	outbox     *outbox.Outbox
	limits     *limit.Limiter
	cursors    *page.Codec
	strings    *lang.Catalog
	policy     *policy.Service
	accounts   *account.Service
	social     *social.Service
	posts      *post.Service
	notify     *notify.Service
	moderation *moderation.Service

	imports *budget.Budget // for the files that are in memory
}

// New returns the service.
func New(d feature.Deps, f Features, opts Options) *Service {
	s := &Service{
		opts: opts, db: d.DB, outbox: d.Outbox, limits: d.Limits, cursors: d.Cursors, strings: d.Strings,
		policy: f.Policy, accounts: f.Accounts, social: f.Social, posts: f.Posts, notify: f.Notifications,
		moderation: f.Moderation, imports: budget.New(maxImports*sheet.MaxImportBytes, budget.Wait),
	}
	outbox.Subscribe(d.Outbox, outbox.Bulk, "newsletter.start", feature.EachEvent(s.postPublished))
	outbox.Subscribe(d.Outbox, outbox.Bulk, "newsletter.start", feature.EachEvent(s.mailingPlanned))
	outbox.Subscribe(d.Outbox, outbox.Bulk, "newsletter.start", feature.EachEvent(s.postEdited))
	outbox.Subscribe(d.Outbox, outbox.Bulk, "newsletter.unplan", feature.EachEvent(s.postDeleted))
	outbox.Subscribe(d.Outbox, outbox.Bulk, "newsletter.send", s.dispatch)
	d.Outbox.Every(outbox.Bulk, "tidy-newsletters", time.Hour, s.tidy)
	s.accounts.BeforeEmailChange(s.moveSubscriptions)
	s.accounts.BeforeDeletion(s.forgetAddress)

	s.registerNotifications()
	s.registerUpkeep(d)
	return s
}

// SendsMail reports whether the site has newsletters. Otherwise there are only notifications.
func (s *Service) SendsMail() bool { return s.opts.SMTP != nil }

// SavesMail reports whether the mails only become files, on a site that is being tried out.
func (s *Service) SavesMail() bool {
	_, saves := s.opts.SMTP.(mail.Folder)
	return saves
}

func (s *Service) requireMail() error {
	if !s.SendsMail() {
		return errNoMail
	}
	return nil
}

// digestOf stands for an address where the address itself is not kept.
func digestOf(address email.Address) []byte {
	sum := sha256.Sum256([]byte(address.Key()))
	return sum[:]
}

// confirmedAddress returns a member's address and language, or no address if none is known to be theirs.
func confirmedAddress(ctx context.Context, q db.Querier, member id.ID) (email.Address, string, error) {
	row, err := store.New(q).ConfirmedAddress(ctx, member)
	if db.OrAbsent(err, nil) != nil {
		return "", "", fmt.Errorf("read a member's address: %w", err)
	}
	return email.Address(row.Email.String), row.Language, nil
}

// newestFirst returns a page of rows whose ids descend. rows returns up to n of them below an id.
func newestFirst[Row any](
	cursors *page.Codec, req page.Request, scope string, idOf func(Row) id.ID,
	rows func(before id.ID, n int64) ([]Row, error),
) (list page.List[Row], err error) {
	size, err := req.Size()
	if err != nil {
		return list, err
	}
	before := page.Top.ID
	if req.Cursor != "" {
		err = cursors.Open(scope, req.Cursor, (*int64)(&before))
		if err != nil {
			return list, err
		}
	}
	list.Items, err = rows(before, int64(size)+1)
	if err != nil {
		return list, fmt.Errorf("list %s: %w", scope, err)
	}
	if len(list.Items) > size {
		list.Items = list.Items[:size]
		list.Next = cursors.Seal(scope, int64(idOf(list.Items[size-1])))
	}
	return list, nil
}
