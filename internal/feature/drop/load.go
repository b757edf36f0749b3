package drop

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/lottery"
	"plaza/internal/core/markdown"
	"plaza/internal/core/money"
	"plaza/internal/core/postal"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
)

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
