package desk

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/drop/desk"
	"plaza/internal/server"
	"plaza/internal/server/web/csvimport"
	"plaza/internal/server/web/ui"
)

const pageSize = 50

// overview is all that the dashboard shows besides its rows.
type overview struct {
	Listing listing
	Drop    *drop.Drop
	Counts  *desk.Counts
}

func (a Area) loadOverview(r *ui.Request) (o overview, err error) {
	o.Listing, err = a.readListing(r)
	if err != nil {
		return o, err
	}
	o.Counts, err = a.Desk.Count(r.Ctx, r.Viewer, r.ID(), o.Listing.Filter)
	if err != nil {
		return o, err
	}
	o.Drop, err = a.Drops.Peek(r.Ctx, r.Viewer, r.ID())
	return o, err
}

// dashboard shows the seller's page, with the refusal of one of its forms if there is one.
func (a Area) dashboard(r *ui.Request, refusal error) error {
	o, err := a.loadOverview(r)
	if err != nil {
		return err
	}
	list, err := a.Desk.Orders(r.Ctx, r.Viewer, r.ID(), o.Listing.Filter, page.Request{
		Cursor: o.Listing.Cursor, Limit: pageSize,
	})
	if err != nil {
		return err
	}
	rows := ui.List[*desk.Row]{}
	rows.Items, err = a.withRow(r, list.Items, id.OrNone(r.Query("row")))
	if err != nil {
		return err
	}
	if list.Next != "" {
		rows.More = o.Listing.from(list.Next).url()
	}
	form := r.NewForm(refusal)
	return r.RenderForm(form, dashboardPage(r.View(), o, rows, form))
}

// withRow puts an order among the rows, in its place.
func (a Area) withRow(r *ui.Request, rows []*desk.Row, order id.ID) ([]*desk.Row, error) {
	at, found := slices.BinarySearchFunc(rows, order, func(row *desk.Row, order id.ID) int {
		return cmp.Compare(order, row.ID)
	})
	if found || order == 0 {
		return rows, nil
	}
	missing, err := a.Desk.Rows(r.Ctx, r.Viewer, r.ID(), []id.ID{order})
	return slices.Insert(rows, at, missing...), err
}

// freshRows renders the rows that are on the seller's screen.
func (a Area) freshRows(r *ui.Request) error {
	l, err := a.readListing(r)
	if err != nil {
		return err
	}
	ids, err := id.ParseAll("orders", strings.Fields(r.Query("orders")))
	if err != nil {
		return err
	}
	rows, err := a.Desk.Rows(r.Ctx, r.Viewer, r.ID(), ids)
	if err != nil {
		return err
	}
	html, err := r.Fragment(orderRows(r.View(), l, rows))
	if err != nil {
		return err
	}
	return r.JSON(http.StatusOK, ui.HTMLReply{HTML: html})
}

// countsReply is CountsReply in desk.js.
type countsReply struct {
	HTML     string  `json:"html"`
	Arrivals []id.ID `json:"arrivals"`
	More     bool    `json:"more"` // there may be more arrivals
}

func (a Area) freshCounts(r *ui.Request) error {
	o, err := a.loadOverview(r)
	if err != nil {
		return err
	}
	reply := countsReply{Arrivals: []id.ID{}}
	asOf, err := strconv.ParseInt(r.Query("as_of"), 10, 64)
	if err == nil && asOf < o.Counts.AsOf {
		arrivals, err := a.Desk.Arrivals(r.Ctx, r.Viewer, r.ID(), o.Listing.Filter, asOf)
		if err != nil {
			return err
		}
		reply.Arrivals, reply.More = append(reply.Arrivals, arrivals...), len(arrivals) == desk.MaxArrivals
	}
	reply.HTML, err = r.Fragment(liveParts(r.View(), o))
	if err != nil {
		return err
	}
	return r.JSON(http.StatusOK, reply)
}

// search is a POST, since what is typed may be part of an address and so must stay out of URLs.
func (a Area) search(r *ui.Request) error {
	l, err := a.readListing(r)
	if err != nil {
		return err
	}
	_, err = a.Drops.Managed(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	sealed, err := a.Desk.SealSearch(r.Viewer, r.ID(), r.Form.Get("q"))
	if err != nil {
		return a.dashboard(r, err)
	}
	return r.Redirect(l.searched(sealed).url()+"#desk", "")
}

func (a Area) export(r *ui.Request) error {
	l, err := a.readListing(r)
	if err != nil {
		return err
	}
	table, err := a.Desk.Export(r.Ctx, r.Viewer, r.ID(), l.Filter)
	if err != nil {
		return err
	}
	server.SendDownload(r.W, r.HTTP, "orders-"+r.ID().String()+".csv", table)
	return nil
}

func (a Area) shipmentsPage(r *ui.Request) (csvimport.Page, error) {
	shipments, err := a.Desk.Shipments(r.Ctx, r.Viewer, r.ID())
	return csvimport.Page{
		Importer: shipments, Path: site.Drop(r.ID()) + "/shipments", Back: listing{Drop: r.ID()}.url(),
		Strings: "shipments", NoDates: true,
	}, err
}
