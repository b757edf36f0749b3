package desk

import (
	"plaza/internal/core/id"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/drop/desk"
	"plaza/internal/server/web/ui"
)

// bulk acts on the ticked orders or on all that match. Before it cancels or refunds, it asks.
func (a Area) bulk(r *ui.Request) error {
	l, err := a.readListing(r)
	if err != nil {
		return err
	}
	b, err := readBulk(r, l)
	if err != nil {
		return err
	}
	sale, err := a.Drops.Managed(r.Ctx, r.Viewer, l.Drop)
	if err != nil {
		return err
	}
	if (b.Action == drop.CancelAction || b.Action == drop.RefundAction) && !r.Form.Has("confirmed") {
		preview, err := a.Desk.Preview(r.Ctx, r.Viewer, l.Drop, b)
		if err != nil {
			return a.dashboard(r, err)
		}
		return r.Render(confirmBulkPage(r.View(), l, b, preview))
	}
	result, err := a.Desk.Act(r.Ctx, r.Viewer, l.Drop, b)
	if err != nil {
		return a.dashboard(r, err)
	}
	r.LogError(result.Interruption)
	return r.Render(bulkResultPage(r.View(), l, actionKey(sale, b.Action), result))
}

func readBulk(r *ui.Request, l listing) (b desk.Bulk, err error) {
	b = desk.Bulk{Action: drop.Action(r.Form.Get("do")), AsOf: r.Int("as_of")}
	if r.Form.Get("scope") == "matching" {
		b.Matching = &l.Filter
		return b, nil
	}
	if !r.Form.Has("confirmed") {
		b.AsOf = 0 // ticked rows have been kept up to date since the page was loaded
	}
	b.Orders, err = id.ParseAll("order", r.Form["order"])
	return b, err
}

// bulkActions lists what can be done with a drop's orders.
func bulkActions(s *drop.Sale) (actions []drop.Action) {
	if s.Payment == drop.Manual {
		actions = append(actions, drop.MarkPaidAction)
	}
	if s.Shipping {
		actions = append(actions, drop.ShipAction)
	}
	if s.Payment != drop.Free {
		actions = append(actions, drop.CancelAction)
	}
	return append(actions, drop.RefundAction)
}

// actionKey is the string that names an action. A free order has nothing to refund.
func actionKey(s *drop.Sale, action drop.Action) string {
	if action == drop.RefundAction && s.Payment == drop.Free {
		return "bulk.take_back"
	}
	return "bulk." + string(action)
}
