package drop

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/lottery"
	"plaza/internal/core/markdown"
	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/core/postal"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/media"
	"plaza/internal/feature/social"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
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
		drops[i].Cover, err = s.media.ViewOf(ctx, sale.CoverID)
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

func (s *Service) loadSales(ctx context.Context, ids []id.ID) (map[id.ID]*Sale, error) {
	q := store.New(s.db)
	rows, err := q.Drops(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read drops: %w", err)
	}
	sales := make(map[id.ID]*Sale, len(rows))
	for _, row := range rows {
		sales[row.Drop.ID], err = s.saleOf(ctx, row)
		if err != nil {
			return nil, err
		}
	}
	variants, err := q.Stocks(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read variants: %w", err)
	}
	for _, row := range variants {
		if v, sale := row.DropVariant, sales[row.DropVariant.DropID]; sale != nil {
			sale.Variants = append(sale.Variants, Variant{ID: v.ID, Name: v.Name})
		}
	}
	waves, err := q.Waves(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read waves: %w", err)
	}
	for _, w := range waves {
		if sale := sales[w.DropID]; sale != nil {
			wave := Wave{At: db.Time(w.At), Variant: sale.Variant(w.VariantID).Name, Units: w.Units}
			sale.Waves = append(sale.Waves, wave)
		}
	}
	return sales, nil
}

func (s *Service) saleOf(ctx context.Context, row store.DropsRow) (*Sale, error) {
	d := row.Drop
	public, err := s.posts.WithoutNotes(ctx, row.Description)
	if err != nil {
		return nil, err
	}
	sale := &Sale{
		ID: d.ID, SellerID: d.SellerID, HasCodes: d.HasCodes, Moderation: d.Moderation, Version: d.Version,
		html: markdown.OrSource(row.HTML, public), publicDescription: public,
		secrets: Secrets{
			Instructions: row.Instructions, PaymentQRID: row.PaymentQRID, Delivery: row.Delivery, FileID: row.FileID,
		},
		Terms: Terms{
			Title: row.Title, Description: row.Description, CoverID: row.CoverID, TimeZone: row.TimeZone, Mode: Rush,
			Price: money.Money{Amount: d.Amount, Currency: d.Currency}, Payment: d.Payment,
			MaxPerBuyer: d.MaxPerBuyer, Shipping: d.Shipping, SeriesID: d.SeriesID,
			PayWithin: span(d.PayWithin), StartsAt: db.Time(d.StartsAt), EndsAt: db.Time(d.EndsAt),
			FollowersOnly: d.FollowersOnly, MinAccountAge: span(d.MinAccountAge), VerifiedOnly: d.VerifiedOnly,
			PayersOnly: d.PayersOnly, Captcha: d.Captcha,
		},
	}
	if d.Draw != "" {
		sale.Mode, sale.Commitment = Draw, lottery.Commit(d.Seed)
	}
	if err := json.Unmarshal([]byte(row.Gallery), &sale.Gallery); err != nil {
		return nil, fmt.Errorf("read the gallery of drop %s: %w", d.ID, err)
	}
	sale.Postage, err = postageOf(d)
	return sale, err
}

func postageOf(d store.Drop) (rates postal.Rates, err error) {
	if err := json.Unmarshal([]byte(d.Postage), &rates); err != nil {
		return nil, fmt.Errorf("read the postage of drop %s: %w", d.ID, err)
	}
	return rates, nil
}

func span(millis int64) time.Duration { return time.Duration(millis) * time.Millisecond }

// tally is the part of a drop that buyers change.
type tally struct {
	Stock

	variants []VariantStock
	entries  int64
	draw     string
}

func (s *Service) loadStocks(ctx context.Context, ids []id.ID) (map[id.ID]*tally, error) {
	rows, err := store.New(s.db).Stocks(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read stocks: %w", err)
	}
	tallies := make(map[id.ID]*tally, len(ids))
	for _, row := range rows {
		v := row.DropVariant
		if tallies[v.DropID] == nil {
			tallies[v.DropID] = &tally{entries: row.Entries, draw: row.Draw}
		}
		t := tallies[v.DropID]
		t.Stock = t.plus(stockOf(v))
		t.variants = append(t.variants, VariantStock{ID: v.ID, Name: v.Name, Stock: stockOf(v)})
	}
	return tallies, nil
}

func (s *Service) loadCurrent(ctx context.Context, _ struct{}) ([]id.ID, error) {
	return store.New(s.db).Current(ctx, s.db.Now().UnixMilli())
}
