package drop

import (
	"context"

	"plaza/internal/core/money"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
)

func (s *Service) exportOrders(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "orders.json", func(last store.ExportOrdersRow) ([]store.ExportOrdersRow, error) {
		return store.New(s.db).ExportOrders(ctx, store.ExportOrdersParams{MemberID: a.Viewer.ID, After: last.ID})
	}, func(r store.ExportOrdersRow) takeout.Record {
		return takeout.Record{
			"id": r.ID, "title": r.Title, "state": r.State, "note": r.Note, "code": r.Code,
			"price": money.Money{Amount: r.Amount, Currency: r.Currency}.String(), "created_at": db.Time(r.CreatedAt),
		}
	})
}

func (s *Service) exportSales(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "sales.json", func(last store.ExportSalesRow) ([]store.ExportSalesRow, error) {
		return store.New(s.db).ExportSales(ctx, store.ExportSalesParams{MemberID: a.Viewer.ID, After: last.ID})
	}, func(r store.ExportSalesRow) takeout.Record {
		return takeout.Record{
			"id": r.ID, "drop_id": r.DropID, "buyer": r.Username, "state": r.State, "note": r.Note, "code": r.Code,
			"created_at": db.Time(r.CreatedAt),
		}
	})
}

func (s *Service) exportDrops(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "drops.json", func(last store.ExportDropsRow) ([]store.ExportDropsRow, error) {
		return store.New(s.db).ExportDrops(ctx, store.ExportDropsParams{MemberID: a.Viewer.ID, After: last.ID})
	}, func(r store.ExportDropsRow) takeout.Record {
		return takeout.Record{
			"id": r.ID, "title": r.Title, "description": r.Description, "instructions": r.Instructions,
			"delivery": r.Delivery, "total": r.Total, "sold": r.Sold,
			"price":     money.Money{Amount: r.Amount, Currency: r.Currency}.String(),
			"starts_at": db.Time(r.StartsAt), "ends_at": db.Time(r.EndsAt),
		}
	})
}

func (s *Service) exportWaits(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "awaited-drops.json", func(last store.ExportWaitsRow) ([]store.ExportWaitsRow, error) {
		return store.New(s.db).ExportWaits(ctx, store.ExportWaitsParams{MemberID: a.Viewer.ID, After: int64(last.ID)})
	}, func(r store.ExportWaitsRow) takeout.Record {
		return takeout.Record{"drop_id": r.DropID, "kind": r.Kind}
	})
}
