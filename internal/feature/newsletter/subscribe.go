package newsletter

import (
	"context"
	"encoding/base64"
	"fmt"
	"regexp"
	"time"

	"plaza/internal/core/email"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/infra/db"
)

// The limits on confirmations. They hold for each address, whichever lists it is entered for.
const (
	ConfirmationLife    = 3 * 24 * time.Hour
	ConfirmationsPerDay = 5
	// repeatWindow is how long a second request for the same list counts as a double click.
	repeatWindow = time.Minute
)

// The pages that mail links to. Each takes ?token=, since queries are never logged.
const (
	ConfirmPath     = "/subscribe/confirm"
	UnsubscribePath = "/unsubscribe"
)

const ticketLabel = "subscription"

var (
	errConfirmationCap = fault.New(fault.TooMany, "too_many_confirmations",
		"Too many confirmations were sent to this address today. Use one of those, or try again tomorrow.").
		On("email").After(time.Hour)
	errConfirmation = fault.New(fault.NotFound, "confirmation_expired",
		"This link has expired or is incomplete. Subscribe again to get a new one.")
	errUnsubscribeLink = fault.New(fault.NotFound, "unknown_subscription",
		"This link is incomplete, or its newsletter no longer exists. Use the link in the latest mail.")

	// publicDomain ends in a top-level domain. It catches "amy@gmail", and keeps lists off the mail server's own hosts.
	publicDomain = regexp.MustCompile(`\.\pL[\pL\pM\d-]+$`)
	tokenForm    = regexp.MustCompile(`^[A-Z2-7]{26}$`)
)

// ticket is a request to subscribe. It travels in the link, so an address is stored only once it is confirmed.
type ticket struct {
	Creator  id.ID         `json:"c"`
	Address  email.Address `json:"a"`
	Language string        `json:"l"`
	IssuedAt int64         `json:"t"`
}

func parseAddress(typed string) (email.Address, error) {
	address, err := email.Parse(typed)
	if err == nil && !publicDomain.MatchString(address.Domain()) {
		return "", email.ErrInvalid
	}
	return address, err
}

// Request mails an address a link that subscribes it to a creator. It never looks at the list, so neither its answer
// nor its timing tells who is on it.
func (s *Service) Request(ctx context.Context, c account.Client, username, typed, language string) error {
	creator, err := s.accounts.Find(ctx, username)
	if err != nil {
		return err
	}
	address, err := parseAddress(typed)
	if err != nil {
		return err
	}
	err = s.accounts.CheckLanguage(language)
	if err != nil {
		return err
	}
	err = s.accounts.AdmitSubscriber(ctx, c)
	if err != nil {
		return err
	}
	err = s.requireMail()
	if err != nil {
		return err
	}
	t := ticket{Creator: creator.ID, Address: address, Language: language, IssuedAt: s.db.Now().UnixMilli()}
	sealed, err := s.opts.Tickets.Seal(ticketLabel, t)
	if err != nil {
		return fmt.Errorf("seal the request: %w", err)
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		repeat, err := takeQuota(ctx, tx, t)
		if err != nil || repeat {
			return err
		}
		return s.accounts.MailStranger(ctx, tx, address, t.Language, account.Notice{
			Subject: "newsletter.confirm", Lines: []string{"newsletter.confirm_line", "mail.not_you"},
			Button: "newsletter.confirm_button", Data: map[string]string{"Name": creator.DisplayName},
			Path: ConfirmPath + "?token=" + base64.RawURLEncoding.EncodeToString(sealed),
		})
	})
}

// takeQuota counts a confirmation in SQL, so that the limit holds across nodes and without the rate limits.
func takeQuota(ctx context.Context, tx *db.Tx, t ticket) (repeat bool, err error) {
	quota, err := store.New(tx).LockQuota(ctx, digestOf(t.Address))
	if err != nil {
		return false, fmt.Errorf("read an address's quota: %w", err)
	}
	if quota.LastList == int64(t.Creator) && tx.Now()-quota.LastAt < repeatWindow.Milliseconds() {
		return true, nil
	}
	if tx.Now()-quota.FirstAt >= day.Milliseconds() {
		quota.Sent, quota.FirstAt = 0, tx.Now()
	}
	if quota.Sent >= ConfirmationsPerDay {
		return false, errConfirmationCap
	}
	quota.Sent, quota.LastAt, quota.LastList = quota.Sent+1, tx.Now(), int64(t.Creator)
	err = store.New(tx).SetQuota(ctx, store.SetQuotaParams(quota))
	if err != nil {
		return false, fmt.Errorf("count a confirmation: %w", err)
	}
	return false, nil
}

func (s *Service) openTicket(ctx context.Context, token string) (t ticket, creator *account.Member, err error) {
	sealed, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil {
		return t, nil, errConfirmation
	}
	err = s.opts.Tickets.Open(ticketLabel, sealed, &t)
	if err != nil || s.db.Now().Sub(db.Time(t.IssuedAt)) > ConfirmationLife {
		return t, nil, errConfirmation
	}
	creator, err = s.accounts.Member(ctx, t.Creator)
	return t, creator, err
}

// Requested returns the creator whom a confirmation's token subscribes to. It changes nothing, because mail
// scanners open every link.
func (s *Service) Requested(ctx context.Context, token string) (*account.Member, error) {
	_, creator, err := s.openTicket(ctx, token)
	return creator, err
}

// Confirm subscribes the address that a token was mailed to.
func (s *Service) Confirm(ctx context.Context, token string) (*account.Member, error) {
	t, creator, err := s.openTicket(ctx, token)
	if err != nil {
		return nil, err
	}
	return creator, s.changeList(ctx, t.Creator, func(l lockedList) error {
		row, err := l.find(ctx, digestOf(t.Address))
		if err != nil {
			return err
		}
		if row.State != Subscribed && row.EndedAt > t.IssuedAt { // an old link must not undo what came after it
			return errConfirmation
		}
		return l.subscribe(ctx, t.Address, t.Language, fromForm)
	})
}

func (s *Service) byToken(
	ctx context.Context, token string,
) (row store.Subscriber, creator *account.Member, err error) {
	if !tokenForm.MatchString(token) {
		return row, nil, errUnsubscribeLink
	}
	row, err = store.New(s.db).SubscriberByToken(ctx, token)
	if err != nil {
		return row, nil, db.OrAbsent(err, errUnsubscribeLink)
	}
	creators, err := s.accounts.Members(ctx, []id.ID{row.OwnerID})
	if err != nil {
		return row, nil, err
	}
	return row, creators[0], nil
}

// Unsubscribing returns the creator whose mail has a token, or nil while they are hidden, and whether it has been used.
func (s *Service) Unsubscribing(ctx context.Context, token string) (creator *account.Member, done bool, err error) {
	row, creator, err := s.byToken(ctx, token)
	return creator, row.State == Unsubscribed, err
}

// Unsubscribe takes a mail's recipient off its list. The token is all that it asks for, and never expires.
func (s *Service) Unsubscribe(ctx context.Context, token string) (creator *account.Member, err error) {
	row, creator, err := s.byToken(ctx, token)
	if err != nil {
		return nil, err
	}
	return creator, s.changeList(ctx, row.OwnerID, func(l lockedList) error { return l.unsubscribe(ctx, row.Digest) })
}
