package drop

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"plaza/internal/core/access"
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
		filter.Text{Field: "instructions", Value: c.Instructions}, filter.Text{Field: "delivery", Value: c.Delivery},
		filter.Text{Field: "variants", Value: strings.Join(names(c.Variants), "\n")})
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
				OtherHolder: -drop, // it holds the payment code and the file
			}, nil
		},
		ByAuthor: func(ctx context.Context, tx *db.Tx, author id.ID) ([]id.ID, error) {
			return store.New(tx).NotRemovedBy(ctx, author)
		},
		Path:         func(drop id.ID, _ *account.Member) string { return site.Drop(drop) },
		WithoutNotes: s.posts.WithoutNotes,
	}
}
