package view

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"golang.org/x/text/currency"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/core/money"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
	dates "plaza/internal/core/when"
	"plaza/internal/feature/account"
	"plaza/internal/feature/drop"
)

const day = 24 * time.Hour

// Drops is one page of a list.
type Drops struct {
	Items []*drop.Drop
	More  string
}

// Orders is one page of a list.
type Orders struct {
	Items []*drop.Order
	More  string
	Only  string // the dashboard's filter
}

// Selling is what the seller's form shows besides its fields.
type Selling struct {
	Drop    id.ID // 0 for a new one
	Fresh   bool  // nothing has been typed, so the browser may choose the time zone
	Started bool
	Stripe  bool // is among the ways to pay
}

// DashboardURL is the address of a page of a drop's orders. only and cursor may be empty.
func DashboardURL(sale id.ID, only, cursor string) string {
	u, query := url.URL{Path: site.Drop(sale) + "/dashboard"}, url.Values{}
	for name, value := range map[string]string{"state": only, "cursor": cursor} {
		if value != "" {
			query.Set(name, value)
		}
	}
	u.RawQuery = query.Encode()
	return u.String()
}

func sells(m *account.Member) bool { return m != nil && m.Role.Sells() }

func (f *Frame) manages(seller id.ID) bool {
	return f.Me != nil && access.Drop{Seller: seller}.ManagedBy(access.Viewer{ID: f.Me.ID, Role: f.Me.Role})
}

// amount writes money with the symbol that the reader knows its currency by.
func (f *Frame) amount(m money.Money) string {
	unit, err := currency.ParseISO(m.Currency)
	if err != nil {
		return m.String()
	}
	p := message.NewPrinter(language.Make(f.Tag))
	symbol := p.Sprint(currency.Symbol(unit))
	if symbol == m.Currency {
		symbol += "\u00a0"
	}
	if money.Decimals(m.Currency) == 0 {
		return symbol + p.Sprint(m.Amount)
	}
	return symbol + p.Sprint(m.Amount/100) + fmt.Sprintf(".%02d", m.Amount%100)
}

func (f *Frame) price(s *drop.Sale) string {
	if s.Payment == drop.Free {
		return f.T("drop.free")
	}
	return f.amount(s.Price)
}

// span writes a length of time in the largest unit that it is a whole number of.
func (f *Frame) span(d time.Duration) string {
	switch {
	case d%day == 0:
		return f.Count("span.days", int64(d/day))
	case d%time.Hour == 0:
		return f.Count("span.hours", int64(d/time.Hour))
	case d%time.Minute == 0:
		return f.Count("span.minutes", int64(d/time.Minute))
	}
	return f.Count("span.seconds", int64(d/time.Second))
}

// inZone writes a time on a zone's clocks, and names the zone.
func (f *Frame) inZone(t time.Time, name string) string {
	zone, err := dates.Zone(name)
	if err != nil {
		zone = time.UTC
	}
	return t.In(zone).Format(f.T("time.moment_layout")) + " (" + zone.String() + ")"
}

// deadlines are the seconds that a seller can give buyers to pay, with the present choice.
func deadlines(chosen string) []int64 {
	choices := []int64{300, 600, 900, 1800, 3600, 2 * 3600, 6 * 3600, 12 * 3600, 86400, 3 * 86400, 7 * 86400}
	if n, err := strconv.ParseInt(chosen, 10, 32); err == nil && n > 0 {
		choices = append(choices, n)
	}
	slices.Sort(choices)
	return slices.Compact(choices)
}

func (f *Frame) aboutDrop(d *drop.Drop) about {
	a := about{canonical: site.Drop(d.ID), description: f.price(d.Sale) + " · " + f.inZone(d.StartsAt, d.TimeZone)}
	// Only the opening is parsed, as a crowd asks for this page.
	opening := []rune(d.Description)
	if excerpt := text.Excerpt(markdown.PlainText(string(opening[:min(len(opening), 500)])), 160); excerpt != "" {
		a.description += " · " + excerpt
	}
	if d.Cover != nil {
		a.image = d.Cover.CoverURL
	}
	return a
}

// saleStatus is what the script needs to follow a sale.
func saleStatus(d *drop.Drop) templ.OrderedAttributes {
	return templ.OrderedAttributes{
		{Key: "data-sale", Value: d.ID.String()}, {Key: "data-state", Value: d.State}, {Key: "data-free", Value: number(d.Stock.Free)},
		{Key: "data-starts", Value: d.StartsAt.Format(time.RFC3339Nano)}, {Key: "data-ends", Value: d.EndsAt.Format(time.RFC3339Nano)},
	}
}

// remaining splits the time until t into days, hours, minutes and seconds, as the script does.
func (f *Frame) remaining(t time.Time) [4]string {
	s := int64((max(0, t.Sub(f.Now)) + time.Second - 1) / time.Second)
	return [4]string{number(s / 86400), fmt.Sprintf("%02d", s/3600%24), fmt.Sprintf("%02d", s/60%60), fmt.Sprintf("%02d", s%60)}
}

func lapsed(o *drop.Order) bool { return o.State == drop.Expired || o.State == drop.Cancelled }

// standingOf names an order's state as its buyer and seller think of it.
func standingOf(o *drop.Order) string {
	switch {
	case o.Owed && (o.Sale.Payment != drop.Stripe || o.RefundFailure != ""):
		return "owed"
	case o.Owed:
		return drop.Refunding
	case o.Claimed && o.State == drop.Held:
		return "claimed"
	case o.Suspended && o.State == drop.Held:
		return "suspended"
	case o.Sale.Payment == drop.Free && o.State == drop.Paid:
		return "confirmed"
	case o.Sale.Payment == drop.Free && o.State == drop.Refunded:
		return "revoked"
	}
	return o.State
}

// causeOf tells a free order, which is complete at once, from a hold.
func causeOf(state, cause string) string {
	if state == drop.Paid && (cause == drop.Placed || cause == drop.Offered) {
		return cause + "_free"
	}
	return cause
}
