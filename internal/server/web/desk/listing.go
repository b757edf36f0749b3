package desk

import (
	"net/url"

	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/drop/desk"
	"plaza/internal/server/web/ui"
)

// listing is one page of a drop's orders under a filter. Its methods make the desk's URLs, which hold a search only in
// its sealed form.
type listing struct {
	desk.Filter

	Drop   id.ID
	Sealed string
	Cursor string
}

func (a Area) readListing(r *ui.Request) (l listing, err error) {
	l = listing{Drop: r.ID(), Sealed: r.Query("search"), Cursor: r.Query("cursor")}
	l.State = r.Query("state")
	l.Variant, err = id.ParseOptional("variant_id", r.Query("variant_id"))
	if err != nil {
		return l, err
	}
	l.Search, err = a.Desk.OpenSearch(r.Viewer, l.Drop, l.Sealed)
	return l, err
}

// at returns a path below the drop's, with the listing as its query, and more names and values if there are any.
func (l listing) at(path string, more ...string) string {
	pairs := append([]string{"state", l.State, "search", l.Sealed, "cursor", l.Cursor}, more...)
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	if l.Variant != 0 {
		query.Set("variant_id", l.Variant.String())
	}
	u := url.URL{Path: site.Drop(l.Drop) + path, RawQuery: query.Encode()}
	return u.String()
}

func (l listing) url() string { return l.at("/dashboard") }

// rowURL leads back to an order's row, which the page then shows even if the order has left the filter.
func (l listing) rowURL(order id.ID) string {
	return l.at("/dashboard", "row", order.String()) + "#o" + order.String()
}

func (l listing) from(cursor string) listing {
	l.Cursor = cursor
	return l
}

func (l listing) inState(state string) listing {
	l.State = state
	return l.from("")
}

func (l listing) ofVariant(variant id.ID) listing {
	l.Variant = variant
	return l.from("")
}

func (l listing) searched(sealed string) listing {
	l.Sealed = sealed
	return l.from("")
}
