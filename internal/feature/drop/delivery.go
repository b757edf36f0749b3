package drop

import (
	"context"
	"fmt"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
)

var (
	errFewCodes = fault.New(fault.Invalid, "too_few_codes",
		"Every unit needs a code of its own. Add {missing} more.").On("codes")
	errManyCodes = fault.New(fault.Invalid, "too_many_codes",
		"Paste at most {max} codes at once, and add the rest with more stock.").On("codes")
	errDoubleCode = fault.New(fault.Invalid, "duplicate_code", "The code {code} is there twice, or was added before.").
			On("codes")
	errNoCodes = fault.New(fault.Invalid, "codes_not_used",
		"This drop was made without codes, and cannot take any.").On("codes")
	errSeriesOnSale = fault.New(fault.Conflict, "series_on_sale",
		"A drop sells this series. End that sale, and settle its unpaid orders.")
)

// deliver gives an order that has just been paid its codes and its series.
func (l *locked) deliver(ctx context.Context, o *store.Order) error {
	if l.drop.HasCodes {
		codes := make([]string, o.Quantity)
		for i := range codes {
			code, err := l.q.GiveCode(ctx, l.drop.ID)
			if err != nil {
				return fmt.Errorf("assign a code to the order: %w", err)
			}
			codes[i] = code
		}
		o.Code = strings.Join(codes, "\n")
	}
	if l.drop.SeriesID == 0 {
		return nil
	}
	return l.service.posts.GrantSeries(ctx, l.tx, o.ID, o.BuyerID, l.drop.SeriesID)
}

// takeBack ends what a paid order has opened. Its units are free by now, and it withdraws those that cannot be sold
// again: all if they were shipped, and any for which no spare code is left, since their buyer has seen theirs.
func (l *locked) takeBack(ctx context.Context, o *store.Order, v *variant) error {
	missing, err := l.missingCodes(ctx)
	if err != nil {
		return err
	}
	o.Withdrawn = min(max(missing, 0), o.Quantity)
	if o.ShippedAt != 0 {
		o.Withdrawn = o.Quantity
	}
	v.stock.Free -= o.Withdrawn
	v.stock.Total -= o.Withdrawn
	if l.drop.SeriesID == 0 {
		return nil
	}
	return l.service.posts.RevokeSeries(ctx, l.tx, o.ID, o.BuyerID)
}

// addDelivery shows what a paid order has bought. Moderators who remove a drop remove its file.
func (s *Service) addDelivery(ctx context.Context, o *Order) (err error) {
	o.Delivery = o.Sale.secrets.Delivery
	o.SeriesTitle, err = s.seriesTitle(ctx, o.Sale)
	if err != nil || o.Sale.Moderation != "" {
		return err
	}
	o.File, err = s.media.ViewOf(ctx, o.Sale.secrets.FileID)
	return err
}

func (s *Service) seriesTitle(ctx context.Context, sale *Sale) (string, error) {
	if sale.SeriesID == 0 {
		return "", nil
	}
	return s.posts.SeriesTitle(ctx, sale.SeriesID)
}

func (s *Service) checkSeries(ctx context.Context, seller, series id.ID, old *Sale) error {
	if series == 0 || old != nil && old.SeriesID == series {
		return nil
	}
	_, err := s.posts.SeriesForSale(ctx, seller, series)
	return err
}

// seriesOffer returns the newest drop in which the viewer can get a series, now or soon, or 0.
func (s *Service) seriesOffer(ctx context.Context, v access.Viewer, series id.ID) (id.ID, error) {
	ids, err := s.offers.Get(ctx, series)
	if len(ids) == 0 {
		return 0, err
	}
	drops, err := s.load(ctx, v, ids, access.ByList)
	for _, d := range drops {
		if d != nil && d.SeriesID == series && d.State != Ended && !d.Suspended {
			return d.ID, nil
		}
	}
	return 0, err
}

func (s *Service) loadOffers(ctx context.Context, series id.ID) ([]id.ID, error) {
	return dropsSelling(ctx, s.db, series, s.db.Now().UnixMilli())
}

// keepSeriesOnSale refuses to delete a series that someone can still order, or pay for.
func keepSeriesOnSale(ctx context.Context, tx *db.Tx, series id.ID) error {
	ids, err := dropsSelling(ctx, tx, series, tx.Now())
	if len(ids) > 0 {
		return errSeriesOnSale
	}
	return err
}

func dropsSelling(ctx context.Context, q db.Querier, series id.ID, now int64) ([]id.ID, error) {
	ids, err := store.New(q).SellingSeries(ctx, store.SellingSeriesParams{SeriesID: series, Now: now})
	if err != nil {
		return nil, fmt.Errorf("list the drops that sell a series: %w", err)
	}
	return ids, nil
}

func (l *locked) addCodes(ctx context.Context, codes []string) error {
	if len(codes) > 0 && !l.drop.HasCodes {
		return errNoCodes
	}
	for _, code := range codes {
		added, err := l.q.InsertCode(ctx, store.InsertCodeParams{ID: l.tx.NewID(), DropID: l.drop.ID, Code: code})
		if added == 0 {
			return errDoubleCode.With("code", code).Unless(err)
		}
	}
	if missing, err := l.missingCodes(ctx); missing > 0 || err != nil {
		return errFewCodes.With("missing", missing).Unless(err)
	}
	return nil
}

// missingCodes counts the units, those of waves too, that could be sold and have no code.
func (l *locked) missingCodes(ctx context.Context) (int64, error) {
	if !l.drop.HasCodes {
		return 0, nil
	}
	left, err := l.q.CodesLeft(ctx, l.drop.ID)
	if err != nil {
		return 0, fmt.Errorf("count the unused codes: %w", err)
	}
	toCome, err := l.unitsToCome(ctx)
	stock := l.stock()
	return stock.Free + stock.Held + toCome - left, err
}

// cleanCodes takes codes as they were pasted: any entry may hold several lines.
func cleanCodes(pasted []string) (codes []string, err error) {
	for _, entry := range pasted {
		for line := range strings.FieldsFuncSeq(strings.TrimPrefix(entry, "\ufeff"), func(r rune) bool {
			return r == '\n' || r == '\r'
		}) {
			line = strings.TrimSpace(line)
			if line == "" {
				continue
			}
			if err := text.Check("codes", line, MaxCode); err != nil {
				return nil, err
			}
			codes = append(codes, line)
			if len(codes) > MaxCodes {
				return nil, errManyCodes.With("max", MaxCodes)
			}
		}
	}
	return codes, nil
}
