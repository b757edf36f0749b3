package drop

import (
	"cmp"
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation"
	"plaza/internal/infra/db"
)

func (s *Service) screen(ctx context.Context, v access.Viewer, c *checked) (err error) {
	c.verdict, err = s.filter.Screen(ctx, v, filter.Text{Field: "title", Value: c.Title},
		filter.Text{Field: "description", Value: c.Description, HTML: c.html},
		filter.Text{Field: "instructions", Value: c.Instructions}, filter.Text{Field: "delivery", Value: c.Delivery})
	return err
}

// setModeration withholds a drop from everyone but its seller, or shows it again. Its orders go on.
func (s *Service) setModeration(ctx context.Context, tx *db.Tx, drop id.ID, to access.Moderation) error {
	return s.within(ctx, tx, drop, func(l *locked) error { return l.moderate(ctx, to) })
}

func (l *locked) moderate(ctx context.Context, to access.Moderation) error {
	l.drop.Moderation = to
	if err := l.q.Moderate(ctx, store.ModerateParams{ID: l.drop.ID, Moderation: to}); err != nil {
		return fmt.Errorf("moderate the drop: %w", err)
	}
	if err := l.service.media.Show(ctx, l.tx, l.drop.SellerID, l.drop.ID, media.EveryoneIf(to == "")); err != nil {
		return err
	}
	return l.termsChanged(ctx)
}

// keepWithheld applies a filter's verdict to new terms. A seller cannot edit a decision away.
func (l *locked) keepWithheld(ctx context.Context, verdict access.Moderation) error {
	if l.drop.Moderation == "" {
		err := l.service.filter.QueueIfHeld(ctx, l.tx, verdict, access.DropTarget, l.drop.ID)
		if err != nil || verdict == "" {
			return err
		}
	}
	return l.moderate(ctx, cmp.Or(l.drop.Moderation, verdict))
}

var errUnsettled = fault.New(fault.Conflict, "open_orders",
	"Your drops have unsettled orders ({count}). Mark each held order paid or cancel it, and send the refunds "+
		"that you owe.")

// endSellersDrops ends the sales of a member who is leaving. That locks them, so no order can follow the count.
func (s *Service) endSellersDrops(ctx context.Context, tx *db.Tx, seller id.ID) error {
	q := store.New(tx)
	drops, err := q.EndAllBy(ctx, store.EndAllByParams{SellerID: seller, Now: tx.Now()})
	if err != nil {
		return fmt.Errorf("end a seller's drops: %w", err)
	}
	if len(drops) == 0 {
		return nil
	}
	unsettled, err := q.CountUnsettled(ctx, seller)
	if err != nil {
		return fmt.Errorf("count a seller's open orders: %w", err)
	}
	if unsettled > 0 {
		return errUnsettled.With("count", unsettled)
	}
	return s.sales.Invalidate(ctx, tx, drops...)
}

// eraseMember keeps orders, which are the records of the other party, without what
// the member wrote in them. Their own drops end, and keep only what their buyers need.
func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	q := store.New(tx)
	drops, err := q.DropsToErase(ctx, store.DropsToEraseParams{MemberID: member, Now: tx.Now()})
	if err != nil {
		return 0, fmt.Errorf("list a member's drops: %w", err)
	}
	for _, drop := range drops {
		if err := s.within(ctx, tx, drop, func(l *locked) error { return l.eraseMember(ctx, member) }); err != nil {
			return 0, err
		}
	}
	if err := q.EraseNotes(ctx, member); err != nil {
		return 0, fmt.Errorf("erase a member's notes: %w", err)
	}
	if err := q.EraseReminders(ctx, member); err != nil {
		return 0, fmt.Errorf("erase a member's reminders: %w", err)
	}
	return len(drops), nil
}

func (l *locked) eraseMember(ctx context.Context, member id.ID) error {
	r, err := l.historyOf(ctx, member)
	if err != nil {
		return err
	}
	if r.live != nil && r.live.State == Held {
		if err := l.move(ctx, *r.live, Cancelled, ByBuyer); err != nil {
			return err
		}
	}
	if err := l.leaveWaitlist(ctx, member); err != nil || l.drop.SellerID != member {
		return err
	}
	if err := l.q.End(ctx, store.EndParams{ID: l.drop.ID, Now: l.tx.Now()}); err != nil {
		return fmt.Errorf("end the drop: %w", err)
	}
	if err := l.q.EraseTexts(ctx, l.drop.ID); err != nil {
		return fmt.Errorf("erase the drop's texts: %w", err)
	}
	if err := l.show(ctx, member, nil, 0); err != nil {
		return err
	}
	return l.termsChanged(ctx)
}

// targetType lets members report a drop.
func (s *Service) targetType() moderation.TargetType {
	return moderation.TargetType{
		Name: access.DropTarget, Find: moderation.ByID(s.Peek), SetModeration: s.setModeration,
		Load: func(ctx context.Context, q db.Querier, drop id.ID) (moderation.Target, error) {
			row, err := store.New(q).Reported(ctx, drop)
			if err != nil {
				return moderation.Target{}, fmt.Errorf("read the reported drop: %w", err)
			}
			return moderation.Target{
				Author: row.SellerID, Moderation: row.Moderation,
				Title: row.Title, Markdown: row.Description, Rest: row.Instructions + " " + row.Delivery,
				OtherHolder: -drop, // it holds the payment code
			}, nil
		},
		ByAuthor: func(ctx context.Context, tx *db.Tx, author id.ID) ([]id.ID, error) {
			return store.New(tx).NotRemovedBy(ctx, author)
		},
		Path:         func(drop id.ID, _ *account.Member) string { return site.Drop(drop) },
		WithoutNotes: s.posts.WithoutNotes,
	}
}
