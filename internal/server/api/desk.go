package api

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/drop/desk"
	"plaza/internal/server"
)

// OrderFilter chooses among a drop's orders.
type OrderFilter struct {
	State     string `query:"state" doc:"A state, or claimed, owed, to_ship or shipped"`
	VariantID string `query:"variant_id"`
	Q         string `query:"q" doc:"An order's number, buyer, recipient, phone, tracking number or code"`
	Search    string `header:"Plaza-Search" doc:"q, percent-encoded, where no proxy's log of URLs can see it"`
}

// OrderQuery asks for a page of a drop's orders.
type OrderQuery struct {
	ByID
	Paging
	OrderFilter
}

// OrderCountQuery asks for the counts of a drop's orders.
type OrderCountQuery struct {
	ByID
	OrderFilter
}

// OrderCounts say how many of a drop's orders match a filter.
type OrderCounts struct {
	AsOf     int64            `json:"as_of" doc:"Names this moment, for a bulk action"`
	Matching int64            `json:"matching"`
	States   map[string]int64 `json:"states" doc:"How many would match with each value of state"`
	Variants map[string]int64 `json:"variants" doc:"Likewise for variant_id"`
}

// BulkAction is an action on some of a drop's orders, or on all that match a filter.
type BulkAction struct {
	Action   string          `json:"action" doc:"mark_paid, ship, cancel or refund"`
	OrderIDs []string        `json:"order_ids,omitempty"`
	Matching *MatchingOrders `json:"matching,omitempty" doc:"In place of order_ids. It needs as_of"`
	AsOf     int64           `json:"as_of,omitempty" minimum:"0" maximum:"9007199254740991" doc:"From the counts. What arrived or changed later is left alone"`
}

// MatchingOrders is a filter, as the list of orders takes it. An empty one takes all.
type MatchingOrders struct {
	State     string `json:"state,omitempty"`
	VariantID string `json:"variant_id,omitempty"`
	Q         string `json:"q,omitempty"`
}

// BulkResult is what came of a bulk action.
type BulkResult struct {
	Done    int         `json:"done"`
	Skipped int         `json:"skipped" doc:"Orders that were so already"`
	Failed  int         `json:"failed"`
	Errors  []BulkError `json:"errors" doc:"The first 1,000 orders that failed"`
}

// BulkError is why an order was not done.
type BulkError struct {
	OrderID id.ID  `json:"order_id"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (m MatchingOrders) parse() (desk.Filter, error) {
	variant, err := id.ParseOptional("variant_id", m.VariantID)
	return desk.Filter{State: m.State, Variant: variant, Search: m.Q}, err
}

func (f OrderFilter) parse() (desk.Filter, error) {
	search, err := url.PathUnescape(f.Search)
	if err != nil {
		search = f.Search // it has a bare %, so it was not encoded
	}
	return MatchingOrders{State: f.State, VariantID: f.VariantID, Q: cmp.Or(search, f.Q)}.parse()
}

func (a *API) deskRoutes() {
	handle(a, forMembers("list-drop-orders", "GET /drops/{id}/orders", "List the orders of a drop of mine"),
		func(ctx context.Context, v access.Viewer, in *OrderQuery) (*reply[List[Order]], error) {
			filter, err := in.parse()
			if err != nil {
				return nil, err
			}
			return listOf(func(row *desk.Row) Order { return a.order(row.Order) })(
				a.Desk.Orders(ctx, v, in.id(), filter, in.request()))
		})
	handle(a, forMembers("count-drop-orders", "GET /drops/{id}/orders/counts", "Count the orders of a drop of mine"),
		func(ctx context.Context, v access.Viewer, in *OrderCountQuery) (*reply[OrderCounts], error) {
			filter, err := in.parse()
			if err != nil {
				return nil, err
			}
			return oneOf(orderCounts)(a.Desk.Count(ctx, v, in.id(), filter))
		})
	handle(a, forMembers("act-on-orders", "POST /drops/{id}/orders/bulk",
		"Mark paid, ship, cancel or refund many orders").largeBody(), a.actOnOrders)

	text := &huma.Schema{Type: huma.TypeString}
	a.download(forMembers("export-orders", "GET /drops/{id}/orders/export",
		"Get a drop's orders as CSV, with the filters of their list"), "orders.csv", a.exportOrders,
		&huma.Param{Name: "state", In: "query", Schema: text},
		&huma.Param{Name: "variant_id", In: "query", Schema: text},
		&huma.Param{Name: "q", In: "query", Schema: text},
		&huma.Param{Name: "Plaza-Search", In: "header", Schema: text},
	)
	a.sheetRoute(forMembers("import-shipments", "POST /drops/{id}/shipments",
		"Ship the orders for which a CSV file has tracking numbers"),
		func(r *http.Request) (importer, error) {
			return a.Desk.Shipments(r.Context(), server.Viewer(r.Context()), id.OrNone(r.PathValue("id")))
		}, &huma.Param{Name: "id", In: "path", Required: true, Schema: text})
}

func orderCounts(c *desk.Counts) OrderCounts {
	out := OrderCounts{AsOf: c.AsOf, Matching: c.Matching, States: map[string]int64{}, Variants: map[string]int64{}}
	for _, state := range desk.StateFilters() {
		out.States[state] = c.States[state]
	}
	for variant, n := range c.Variants {
		if variant != 0 {
			out.Variants[variant.String()] = n
		}
	}
	return out
}

func (a *API) actOnOrders(ctx context.Context, v access.Viewer, in *byIDWith[BulkAction]) (*reply[BulkResult], error) {
	orders, err := id.ParseAll("order_ids", in.Body.OrderIDs)
	if err != nil {
		return nil, err
	}
	bulk := desk.Bulk{Action: drop.Action(in.Body.Action), Orders: orders, AsOf: in.Body.AsOf}
	if in.Body.Matching != nil {
		filter, err := in.Body.Matching.parse()
		if err != nil {
			return nil, err
		}
		bulk.Matching = &filter
	}
	result, err := a.Desk.Act(ctx, v, in.id(), bulk)
	if err != nil {
		return nil, err
	}
	if result.Interruption != nil {
		server.Explain(ctx, result.Interruption) //nolint:errcheck // called for its logging
	}
	return &reply[BulkResult]{Body: BulkResult{
		Done: result.Done, Skipped: result.Skipped, Failed: result.Failed,
		Errors: each(result.Problems, func(p desk.Problem) BulkError {
			refusal := fault.From(p.Err)
			return BulkError{OrderID: p.Order, Code: refusal.Code, Message: refusal.Error()}
		}),
	}}, nil
}

func (a *API) exportOrders(r *http.Request) (server.Download, error) {
	query := r.URL.Query()
	filter, err := OrderFilter{
		State: query.Get("state"), VariantID: query.Get("variant_id"), Q: query.Get("q"),
		Search: r.Header.Get("Plaza-Search"),
	}.parse()
	if err != nil {
		return nil, err
	}
	return a.Desk.Export(r.Context(), server.Viewer(r.Context()), id.OrNone(r.PathValue("id")), filter)
}
