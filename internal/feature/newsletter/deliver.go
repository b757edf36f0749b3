package newsletter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/email"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/mail"
)

// The states of a delivery. It stays waiting while its mail is in flight, so a crash repeats that mail and skips none.
const (
	waiting = "waiting"
	sent    = "sent"
	failed  = "failed"
	bounced = "bounced"
	skipped = "skipped"
)

const (
	// A mail that is put off is tried again after 2 s, 8 s, 32 s and so on up to 4 hours: for about a day in all.
	firstRetry, lastRetry = 2 * time.Second, 4 * time.Hour
	maxAttempts           = 13
	// maxRefusals in a row pause a mailing, since the fault is then hardly the recipients'.
	maxRefusals = 20
)

// deliver sends one mail and records what came of it. Everything is checked just before, and not when the mailing
// began. Its error ends the turn.
func (t *turn) deliver(ctx context.Context, d store.DueDeliveriesRow) error {
	err := t.checkMailing(ctx)
	if err != nil {
		return err
	}
	outcome := store.SetDeliveryParams{
		MailingID: t.mailing.ID, SubscriberID: d.SubscriberID, State: skipped, Attempts: d.Attempts,
	}
	to, err := store.New(t.db).Recipient(ctx, d.SubscriberID)
	if db.IsAbsent(err) {
		return t.record(ctx, outcome, "", nil)
	}
	if err != nil {
		return fmt.Errorf("load a recipient: %w", err)
	}
	e, err := t.editionFor(ctx, to)
	if errors.Is(err, fault.ErrNotFound) { // a block or a site for members, unless the post has just gone
		err = t.checkMailing(ctx)
		if err != nil {
			return err
		}
		return t.record(ctx, outcome, "", nil)
	}
	if err != nil {
		return err
	}

	// What a member may read goes to their own spelling of the address, and not to one that only folds to it.
	address := email.Address(cmp.Or(to.MemberEmail.String, to.Email))
	messageID := t.mailing.ID.String() + "." + d.SubscriberID.String()
	err = t.opts.SMTP.Deliver(ctx, e.addressTo(address, messageID, t.opts.BaseURL+UnsubscribePath+"?token="+to.Token))
	failure, refused := errors.AsType[*mail.SendError](err)
	if err != nil && (!refused || ctx.Err() != nil) {
		return err
	}
	return t.record(ctx, t.after(outcome, failure), to.EmailKey, failure)
}

// checkMailing returns a *haltError if no more mail may go out.
func (t *turn) checkMailing(ctx context.Context) error {
	row, err := store.New(t.db).Sender(ctx, t.mailing.ID)
	switch {
	case db.OrAbsent(err, nil) != nil:
		return fmt.Errorf("read the mailing's state: %w", err)
	case row.State != Sending:
		return &haltError{stopReason: byAuthor}
	case max(row.MutedUntil, row.BannedUntil) > t.db.Now().UnixMilli():
		return &haltError{stopReason: bySanction}
	}
	p, err := t.posts.Peek(ctx, access.Viewer{}, t.mailing.PostID)
	if errors.Is(err, fault.ErrNotFound) || err == nil && Mailable(p.Visibility) != nil {
		return &haltError{stopReason: byPost}
	}
	return err
}

// after returns a delivery as an attempt leaves it. failure is nil if the server took the mail.
func (t *turn) after(d store.SetDeliveryParams, failure *mail.SendError) store.SetDeliveryParams {
	d.DueAt = t.db.Now().UnixMilli()
	if failure == nil {
		d.State, d.Attempts = sent, d.Attempts+1
		return d
	}
	d.State, d.Reply = waiting, failure.Reply
	if failure.Cause == mail.Setup {
		return d // not this mail's fault, but it goes last in case the server minds only this one
	}
	d.Attempts++
	switch {
	case failure.Cause == mail.BadRecipient:
		d.State = bounced
	case failure.Cause == mail.Rejected, d.Attempts >= maxAttempts:
		d.State = failed
	default:
		d.DueAt += min(firstRetry<<(2*(d.Attempts-1)), lastRetry).Milliseconds()
	}
	return d
}

// record commits a delivery before its connection takes the next, which is what bounds the repeats after a crash.
func (t *turn) record(ctx context.Context, d store.SetDeliveryParams, emailKey string, failure *mail.SendError) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	var refusals int64
	err := t.db.WriteOn(ctx, t.mailing.ID, func(tx *db.Tx) error {
		q := store.New(tx)
		changed, err := q.SetDelivery(ctx, d)
		if err != nil || changed == 0 {
			return err
		}
		if d.State == bounced {
			err = q.Suppress(ctx, store.SuppressParams{
				ID: tx.NewID(), EmailKey: emailKey, Reply: d.Reply, CreatedAt: tx.Now(),
			})
			if err != nil {
				return fmt.Errorf("suppress the address: %w", err)
			}
		}
		refusals, err = q.CountDelivery(ctx, countOf(t.mailing.ID, d.State))
		return err
	})
	if err != nil {
		return fmt.Errorf("record a delivery: %w", err)
	}
	if failure != nil && (failure.Cause == mail.Setup || refusals >= maxRefusals) {
		return &haltError{reply: failure.Reply, cause: failure}
	}
	return nil
}

func countOf(mailing id.ID, state string) store.CountDeliveryParams {
	count := store.CountDeliveryParams{ID: mailing}
	switch state {
	case sent:
		count.Sent = 1
	case skipped:
		count.Skipped = 1
	case failed:
		count.Failed, count.Refused = 1, 1
	case bounced:
		count.Bounced, count.Refused = 1, 1
	default:
		count.Refused = 1
	}
	return count
}

// editionKey is all that an edition depends on.
type editionKey struct {
	version  int64
	locked   bool
	language string
}

// editionFor loads the post as the member who has a recipient's address, or else as a visitor. So the rule that
// guards its page decides who gets the paid text.
func (t *turn) editionFor(ctx context.Context, to store.RecipientRow) (*edition, error) {
	reader := access.Viewer{ID: id.ID(to.Member)}
	p, err := t.posts.Peek(ctx, reader, t.mailing.PostID)
	if err == nil && to.BannedUntil > t.db.Now().UnixMilli() { // on the site they could read it only as a visitor
		reader = access.Viewer{}
		p, err = t.posts.Peek(ctx, reader, t.mailing.PostID)
	}
	if err != nil {
		return nil, err
	}
	site, err := t.policy.Site(ctx)
	if err != nil || site.MayRead(reader) != nil {
		return nil, fault.ErrNotFound.Unless(err)
	}
	in := t.languageFor(p, cmp.Or(to.MemberLanguage.String, to.Language))

	t.mu.Lock()
	defer t.mu.Unlock()
	if e := t.editions[editionKey{p.Version, p.Locked, in.Code}]; e != nil {
		return e, nil
	}
	p, err = t.posts.Get(ctx, reader, p.ID)
	if err != nil {
		return nil, err
	}
	e, err := t.compose(ctx, p, in)
	if err != nil {
		return nil, err
	}
	t.editions[editionKey{p.Version, p.Locked, in.Code}] = e // as it is now, which may differ from a moment ago
	return e, nil
}
