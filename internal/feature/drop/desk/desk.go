// Package desk is a seller's work on many of a drop's orders at once. It changes them only through package drop.
package desk

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/sheet"
	"plaza/internal/feature"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// Service is the seller's desk.
type Service struct {
	db      *db.DB
	limits  *limit.Limiter
	cursors *page.Codec
	drops   *drop.Service

	uploads *budget.Budget // for one file in memory at a time
}

// New returns the service.
func New(d feature.Deps, drops *drop.Service) *Service {
	return &Service{
		db: d.DB, limits: d.Limits, cursors: d.Cursors, drops: drops,
		uploads: budget.New(sheet.MaxImportBytes, budget.Wait),
	}
}

// Row is an order on the desk.
type Row struct {
	*drop.Order

	Step             int64     // of its last change
	AddressChangedAt time.Time // zero unless the address has been corrected
}

// Orders lists the orders of a drop that match a filter, the newest first.
func (s *Service) Orders(
	ctx context.Context, v access.Viewer, dropID id.ID, f Filter, req page.Request,
) (page.List[*Row], error) {
	m, err := s.newMatcher(ctx, v, dropID, f)
	if err != nil {
		return page.List[*Row]{}, err
	}
	return page.Fill(s.cursors, req, page.Source[Row]{
		Scope: "orders in " + dropID.String() + f.State, Start: page.Top,
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			ids, err := s.find(ctx, m, after.ID, 0, n)
			keys := make([]page.Key, len(ids))
			for i, order := range ids {
				keys[i] = page.Key{Rank: int64(order), ID: order}
			}
			return keys, err
		},
		Load: func(ids []id.ID) ([]*Row, error) {
			err := budget.Expect(ctx, len(ids)*drop.MaxSecret)
			if err != nil {
				return nil, err
			}
			return s.load(ctx, v, m.sale, ids)
		},
		Weigh: func(row *Row) int { return row.Bytes() },
	})
}

// Rows returns those of some orders that are in a drop, for a page that keeps them up to date.
func (s *Service) Rows(ctx context.Context, v access.Viewer, dropID id.ID, ids []id.ID) ([]*Row, error) {
	sale, err := s.drops.Managed(ctx, v, dropID)
	if err != nil {
		return nil, err
	}
	if err := fault.Within("orders", int64(len(ids)), 0, page.MaxLimit); err != nil {
		return nil, err
	}
	err = budget.Expect(ctx, len(ids)*drop.MaxSecret)
	if err != nil {
		return nil, err
	}
	rows, err := s.load(ctx, v, sale, ids)
	return slices.DeleteFunc(rows, func(row *Row) bool { return row == nil }), err
}

// load returns one row per id, nil for an order that is not in the drop.
func (s *Service) load(ctx context.Context, v access.Viewer, sale *drop.Sale, ids []id.ID) ([]*Row, error) {
	// The steps come first, so that a row never claims to be newer than it is.
	steps, err := s.steps(ctx, ids)
	if err != nil {
		return nil, err
	}
	orders, err := s.drops.OrdersByID(ctx, v, ids)
	if err != nil {
		return nil, err
	}
	carrier, err := s.drops.LastCarrier(ctx, sale)
	if err != nil {
		return nil, err
	}
	rows := make([]*Row, len(ids))
	for i, o := range orders {
		if o == nil || o.Sale.ID != sale.ID {
			continue
		}
		o.LastCarrier = carrier
		rows[i] = &Row{Order: o, Step: steps[o.ID].LastStep}
		if at := steps[o.ID].AddressChangedAt; at != 0 {
			rows[i].AddressChangedAt = db.Time(at)
		}
	}
	return rows, nil
}

// eachRow visits those of some orders that are in the drop, with only a page of them in memory.
func (s *Service) eachRow(
	ctx context.Context, v access.Viewer, sale *drop.Sale, ids []id.ID, visit func(*Row) error,
) error {
	for chunk := range slices.Chunk(ids, page.MaxLimit) {
		rows, err := s.load(ctx, v, sale, chunk)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if row == nil {
				continue
			}
			if err := visit(row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) steps(ctx context.Context, ids []id.ID) (map[id.ID]store.StepsRow, error) {
	steps := make(map[id.ID]store.StepsRow, len(ids))
	for chunk := range slices.Chunk(ids, scanBatch) {
		rows, err := store.New(s.db).Steps(ctx, chunk)
		if err != nil {
			return nil, fmt.Errorf("read the orders' steps: %w", err)
		}
		for _, row := range rows {
			steps[row.OrderID] = row
		}
	}
	return steps, nil
}
