package newsletter

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/email"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/account"
	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// Via is how a member hears of a creator's posts.
type Via string

// The ways.
const (
	NotAtAll       Via = "none"
	ByMail         Via = "mail"         // the posts that the creator sends
	ByNotification Via = "notification" // every new post that they may see
)

var (
	errNoAddress = fault.New(fault.Conflict, "address_unconfirmed",
		"Your account has no confirmed email address. Add one in the security settings.")
	errOwnList = fault.New(fault.Invalid, "own_newsletter", "You cannot subscribe to yourself.")

	choices = limit.Rule{Name: "newsletter-choice", Count: 120, Per: time.Hour}
)

// Choice is how the viewer hears of one creator.
type Choice struct {
	Via Via
	// Address is the viewer's confirmed address, with which one press subscribes. It may be empty.
	Address email.Address
}

// Choice returns the viewer's, which for a visitor is NotAtAll.
func (s *Service) Choice(ctx context.Context, v access.Viewer, creator id.ID) (Choice, error) {
	choice, q := Choice{Via: NotAtAll}, store.New(s.db)
	if !v.SignedIn() {
		return choice, nil
	}
	row, err := q.Choice(ctx, store.ChoiceParams{OwnerID: creator, MemberID: v.ID})
	if err != nil {
		return choice, fmt.Errorf("read a member's choice: %w", err)
	}
	if row.Alerted {
		choice.Via = ByNotification
	}
	if !row.EmailVerified {
		return choice, nil
	}
	choice.Address = email.Address(row.Email.String)
	subscriber, err := q.SubscriberByDigest(ctx, store.SubscriberByDigestParams{
		Digest: digestOf(choice.Address), OwnerID: creator,
	})
	if db.OrAbsent(err, nil) != nil {
		return choice, fmt.Errorf("find a member's subscription: %w", err)
	}
	if subscriber.State == Subscribed {
		choice.Via = ByMail
	}
	return choice, nil
}

// Choose sets how the viewer hears of a creator, in place of the other way. NotAtAll works whatever has come between
// the two.
func (s *Service) Choose(ctx context.Context, v access.Viewer, username string, via Via) error {
	err := s.limits.Admit(choices, v)
	if err != nil {
		return err
	}
	creator, err := s.social.FindAnyone(ctx, v, username)
	if err != nil {
		return err
	}
	err = s.mayChoose(v, creator, via)
	if err != nil {
		return err
	}
	return s.changeList(ctx, creator.ID, func(l lockedList) error {
		address, language, err := confirmedAddress(ctx, l.tx, v.ID)
		if err != nil {
			return err
		}
		err = setAlert(ctx, l.tx, creator.ID, v.ID, via == ByNotification)
		switch {
		case err != nil:
			return fmt.Errorf("store the choice: %w", err)
		case via == ByNotification && address != "": // in place of mail, which an import must not undo
			return l.exclude(ctx, digestOf(address), Unsubscribed)
		case via != ByMail:
			return l.unsubscribe(ctx, digestOf(address))
		case address == "":
			return errNoAddress
		}
		return l.subscribe(ctx, address, language, fromMember)
	})
}

func (s *Service) mayChoose(v access.Viewer, creator *social.Person, via Via) error {
	switch {
	case via == NotAtAll:
		return nil
	case via != ByMail && via != ByNotification:
		return fault.ErrChoice.On("via").With("choices", "mail, notification, none")
	case creator.ID == v.ID:
		return errOwnList
	case !creator.Relation.InTouch():
		return fault.ErrNotFound
	case via == ByMail && !s.SendsMail():
		return errNoMail
	}
	return v.May(access.Browse)
}

func setAlert(ctx context.Context, tx *db.Tx, creator, member id.ID, on bool) error {
	if on {
		return store.New(tx).AddAlert(ctx, store.AddAlertParams{OwnerID: creator, MemberID: member})
	}
	return store.New(tx).DeleteAlert(ctx, store.DeleteAlertParams{OwnerID: creator, MemberID: member})
}

// Subscription is a creator whom the viewer hears of.
type Subscription struct {
	Creator *account.Member
	Via     Via
}

// Subscriptions lists the viewer's, also those that their address got before it had an account.
func (s *Service) Subscriptions(
	ctx context.Context, v access.Viewer, req page.Request,
) (list page.List[Subscription], err error) {
	err = v.Require()
	if err != nil {
		return list, err
	}
	address, _, err := confirmedAddress(ctx, s.db, v.ID)
	if err != nil {
		return list, err
	}
	creatorOf := func(row store.ChoicesRow) id.ID { return row.OwnerID }
	rows, err := newestFirst(s.cursors, req, "newsletters", creatorOf,
		func(before id.ID, n int64) ([]store.ChoicesRow, error) {
			return store.New(s.db).Choices(ctx, store.ChoicesParams{
				Digest: digestOf(address), MemberID: v.ID, Before: int64(before), N: n,
			})
		})
	if err != nil {
		return list, err
	}
	creators, err := s.accounts.Members(ctx, id.Map(rows.Items, creatorOf))
	if err != nil {
		return list, err
	}
	list.Next = rows.Next
	for i, row := range rows.Items {
		if creators[i] != nil {
			list.Items = append(list.Items, Subscription{Creator: creators[i], Via: Via(row.Via)})
		}
	}
	return list, nil
}

// eachListOf calls change with each list that shows a member's confirmed address, and their row on it.
func (s *Service) eachListOf(
	ctx context.Context, tx *db.Tx, address email.Address, change func(lockedList, store.Subscriber) error,
) error {
	rows, err := store.New(tx).SubscribedRows(ctx, digestOf(address))
	if err != nil {
		return fmt.Errorf("list an address's subscriptions: %w", err)
	}
	for _, row := range rows {
		l, err := s.lockList(ctx, tx, row.OwnerID)
		if err != nil {
			return err
		}
		row, err = l.find(ctx, row.Digest) // as it is under the lock
		if err != nil {
			return err
		}
		err = change(l, row)
		if err != nil {
			return err
		}
	}
	return nil
}

// moveSubscriptions takes a member's subscriptions to their new address. Where a list knows that address already,
// what was chosen for it stands. An imported row stays, or importing an address would reveal the next one.
func (s *Service) moveSubscriptions(ctx context.Context, tx *db.Tx, member id.ID, to email.Address) error {
	from, _, err := confirmedAddress(ctx, tx, member)
	if err != nil || from == "" || from.Key() == to.Key() {
		return err
	}
	return s.eachListOf(ctx, tx, from, func(l lockedList, row store.Subscriber) error {
		if row.State != Subscribed || row.Source == fromImport {
			return nil
		}
		other, err := l.find(ctx, digestOf(to))
		switch {
		case err != nil:
			return err
		case other.State == "":
			err = store.New(tx).Readdress(ctx, store.ReaddressParams{
				ID: row.ID, Digest: digestOf(to), Email: string(to), EmailKey: to.Key(),
			})
		case other.State == removed, other.State == moved:
			err = l.subscribe(ctx, to, row.Language, row.Source)
		}
		if err != nil {
			return err
		}
		return l.exclude(ctx, digestOf(from), moved)
	})
}

// forgetAddress unsubscribes a member who leaves from every list, and erases their address there.
func (s *Service) forgetAddress(ctx context.Context, tx *db.Tx, member id.ID) error {
	address, _, err := confirmedAddress(ctx, tx, member)
	if err != nil || address == "" {
		return err
	}
	err = store.New(tx).Unsuppress(ctx, address.Key())
	if err != nil {
		return fmt.Errorf("erase a suppression: %w", err)
	}
	return s.eachListOf(ctx, tx, address, func(l lockedList, row store.Subscriber) error {
		row.Email, row.EmailKey, row.Name, row.Language = "", "", "", ""
		return l.put(ctx, row, Unsubscribed, tx.Now())
	})
}
