package drop

import (
	"context"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/media"
	"plaza/internal/feature/social"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/live"
)

// PushPeriod is the shortest time between two pushes of a drop's stock.
const PushPeriod = 300 * time.Millisecond

// Get returns a drop with its description. It reads only caches while they are warm.
func (s *Service) Get(ctx context.Context, v access.Viewer, drop id.ID) (*Drop, error) {
	d, err := s.Peek(ctx, v, drop)
	if err != nil {
		return nil, err
	}
	err = budget.Expect(ctx, len(d.html))
	if err != nil {
		return nil, err
	}
	d.HTML, err = s.media.Expand(ctx, d.SellerID, d.html)
	if err != nil {
		return nil, err
	}
	d.SeriesTitle, err = s.seriesTitle(ctx, d.Sale)
	if err != nil {
		return nil, err
	}
	d.Pictures, err = s.media.Views(ctx, d.Gallery)
	d.Pictures = slices.DeleteFunc(d.Pictures, func(picture *media.View) bool { return picture == nil })
	return d, err
}

// Peek is Get without the description and the gallery.
func (s *Service) Peek(ctx context.Context, v access.Viewer, drop id.ID) (*Drop, error) {
	drops, err := s.load(ctx, v, []id.ID{drop}, access.ByLink)
	if err != nil || drops[0] == nil {
		return nil, fault.ErrNotFound.Unless(err)
	}
	return drops[0], nil
}

// List returns all drops, the latest start first.
func (s *Service) List(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Drop], error) {
	return s.list(ctx, v, req, "drops", func(after page.Key, n int) ([]page.Key, error) {
		return page.Keys(store.New(s.db).Newest(ctx, store.NewestParams{
			Rank: after.Rank, ID: int64(after.ID), N: int64(n),
		}))
	})
}

// By returns a seller's drops, the latest start first.
func (s *Service) By(
	ctx context.Context, v access.Viewer, seller *social.Person, req page.Request,
) (page.List[*Drop], error) {
	return s.list(ctx, v, req, "drops by "+seller.ID.String(), s.keysBySeller(ctx, seller.ID))
}

func (s *Service) keysBySeller(ctx context.Context, seller id.ID) page.KeyFunc {
	return func(after page.Key, n int) ([]page.Key, error) {
		return page.Keys(store.New(s.db).BySeller(ctx, store.BySellerParams{
			SellerID: seller, Rank: after.Rank, ID: int64(after.ID), N: int64(n),
		}))
	}
}

func (s *Service) list(
	ctx context.Context, v access.Viewer, req page.Request, scope string, keys page.KeyFunc,
) (page.List[*Drop], error) {
	return page.Fill(s.cursors, req, page.Source[Drop]{
		Scope: scope, Start: page.Top, Keys: keys,
		Load: func(ids []id.ID) ([]*Drop, error) {
			err := budget.Expect(ctx, len(ids)*MaxDescription)
			if err != nil {
				return nil, err
			}
			return s.load(ctx, v, ids, access.ByList)
		},
		Weigh: func(d *Drop) int { return len(d.Description) },
	})
}

// Current returns up to n drops that have not ended, the earliest start first.
func (s *Service) Current(ctx context.Context, v access.Viewer, n int) ([]*Drop, error) {
	ids, err := s.current.Get(ctx, struct{}{})
	if len(ids) == 0 {
		return nil, err
	}
	drops, err := s.load(ctx, v, ids[:min(2*n, len(ids))], access.ByList)
	if err != nil {
		return nil, err
	}
	drops = slices.DeleteFunc(drops, func(d *Drop) bool { return d == nil || d.State == Ended })
	return drops[:min(n, len(drops))], nil
}

// load returns one drop per id, nil where the viewer may not see it.
func (s *Service) load(ctx context.Context, v access.Viewer, ids []id.ID, via access.Via) ([]*Drop, error) {
	sales, err := s.sales.GetMany(ctx, ids)
	if err != nil {
		return nil, err
	}
	stocks, err := s.stocks.GetMany(ctx, ids)
	if err != nil {
		return nil, err
	}
	drops, now := make([]*Drop, len(ids)), s.db.Now().UTC()
	for i, sale := range sales {
		seller, visible, err := s.seller(ctx, v, sale, via)
		if err != nil {
			return nil, err
		}
		if !visible || stocks[i] == nil {
			continue
		}
		drops[i] = &Drop{
			Sale: sale, Seller: seller, Stock: stocks[i].Stock, State: sale.state(now, stocks[i].Open()), Now: now,
			Variants: stocks[i].variants, Entries: stocks[i].entries, Drawn: isDrawn(stocks[i].draw),
		}
		drops[i].Suspended = sale.facts().Suspended(seller.Relation.Hidden)
		drops[i].Description = sale.publicDescription
		if v.ID == sale.SellerID {
			drops[i].Description = sale.Description
		}
		drops[i].Cover, err = s.view(ctx, sale.CoverID)
		if err != nil {
			return nil, err
		}
	}
	return drops, nil
}

// seller returns a drop's seller, and whether the viewer sees the drop.
func (s *Service) seller(
	ctx context.Context, v access.Viewer, sale *Sale, via access.Via,
) (seller social.Person, visible bool, err error) {
	if sale == nil {
		return seller, false, nil
	}
	people, err := s.social.Everyone(ctx, v, []id.ID{sale.SellerID})
	if err != nil {
		return seller, false, err
	}
	return people[0], sale.facts().Sight(v, people[0].Relation, via) == access.Whole, nil
}

func (s *Service) view(ctx context.Context, upload id.ID) (*media.View, error) {
	if upload == 0 {
		return nil, nil
	}
	views, err := s.media.Views(ctx, []id.ID{upload})
	if err != nil {
		return nil, err
	}
	return views[0], nil
}

func (s *Sale) state(now time.Time, free int64) string {
	switch {
	case !now.Before(s.EndsAt):
		return Ended
	case now.Before(s.StartsAt):
		return Upcoming
	case free <= 0 && s.Mode == Rush:
		return SoldOut
	}
	return OnSale
}

// PushStock tells the watchers of every drop that has changed since its last call.
func (s *Service) PushStock(context.Context) error {
	for drop := range s.moved.Range {
		s.moved.Delete(drop)
		s.hub.Broadcast(live.Hint{Topic: live.Stock, ID: drop.(id.ID)})
	}
	return nil
}
