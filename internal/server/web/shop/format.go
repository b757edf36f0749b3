package shop

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/core/money"
	"plaza/internal/core/postal"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/media"
	"plaza/internal/server/web/ui"
)

func dashboardURL(sale id.ID) string { return site.Drop(sale) + "/dashboard" }

func manages(v *ui.View, seller id.ID) bool {
	return v.Me != nil && access.Drop{Seller: seller}.ManagedBy(access.Viewer{ID: v.Me.ID, Role: v.Me.Role})
}

func price(v *ui.View, s *drop.Sale) string {
	if s.Payment == drop.Free {
		return v.T("drop.free")
	}
	return v.Money(s.Price)
}

// orderTotal is what an order costs, with its postage.
func orderTotal(v *ui.View, o *drop.Order) string {
	if o.Sale.Payment == drop.Free {
		return v.T("drop.free")
	}
	return v.Money(o.Total)
}

// goods names what was chosen, such as "M × 2". It is empty for one unit of a drop without variants.
func goods(variant drop.Variant, quantity int64) string {
	if variant.Name == "" && quantity == 1 {
		return ""
	}
	return strings.TrimSpace(variant.Name + " × " + ui.Number(quantity))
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

func dropMeta(v *ui.View, d *drop.Drop) ui.Meta {
	a := ui.Meta{Canonical: site.Drop(d.ID), Description: price(v, d.Sale) + " · " + v.InZone(d.StartsAt, d.TimeZone)}
	if d.Mode == drop.Draw {
		a.Description = v.T("entry.draw") + " · " + a.Description
	}
	// Only the opening is parsed, as this page is asked for in a rush.
	opening := string(ui.First(500, []rune(d.Description)))
	if excerpt := text.Excerpt(markdown.PlainText(opening), 160); excerpt != "" {
		a.Description += " · " + excerpt
	}
	if d.Cover != nil {
		a.Image = d.Cover.CoverURL
	}
	return a
}

// saleStatus is what the script needs to follow a sale.
func saleStatus(v *ui.View, d *drop.Drop) templ.OrderedAttributes {
	ends := ""
	if !d.Endless() {
		ends = d.EndsAt.Format(time.RFC3339Nano)
	}
	return templ.OrderedAttributes{
		{Key: "data-script", Value: v.Script("shop/sale.js")},
		{Key: "data-sale", Value: d.ID.String()}, {Key: "data-state", Value: phase(d)},
		{Key: "data-free", Value: ui.Number(d.Stock.Open())},
		{Key: "data-starts", Value: d.StartsAt.Format(time.RFC3339Nano)},
		{Key: "data-ends", Value: ends}, {Key: "data-version", Value: ui.Number(d.Version)},
		{Key: "data-draw", Value: d.Mode == drop.Draw}, {Key: "data-drawn", Value: d.Drawn},
	}
}

// drawing is the state of a page whose draw has closed, and has yet to be made.
const drawing = "drawing"

// phase is a drop's state as pages show it.
func phase(d *drop.Drop) string {
	if d.Mode == drop.Draw && d.State == drop.Ended && !d.Drawn {
		return drawing
	}
	return d.State
}

// phases lists the states that a drop's page can pass through.
func phases(d *drop.Drop) []string {
	if d.Mode == drop.Draw {
		return []string{drop.Upcoming, drop.OnSale, drawing, drop.Ended}
	}
	return []string{drop.Upcoming, drop.OnSale, drop.SoldOut, drop.Ended}
}

func phaseName(v *ui.View, d *drop.Drop, state string) string {
	return v.T(byMode(d, "drop_state.", "draw_state.") + state)
}

// byMode chooses between the wording of a rush and that of a draw.
func byMode(d *drop.Drop, rush, draw string) string {
	if d.Mode == drop.Draw {
		return draw
	}
	return rush
}

func buyLabel(v *ui.View, d *drop.Drop) string {
	switch {
	case d.Payment != drop.Free:
		return v.T("drop.buy")
	case d.MaxPerBuyer > 1:
		return v.T("drop.get_some")
	}
	return v.T("drop.get")
}

// variantFacts is what the script needs to know of a variant's input.
func variantFacts(b buyer, each drop.VariantStock) templ.OrderedAttributes {
	return templ.OrderedAttributes{
		{Key: "value", Value: each.ID.String()}, {Key: "data-variant", Value: each.Name},
		{Key: "data-gone", Value: b.Drop.Mode == drop.Rush && each.Stock.Open() <= 0},
		{Key: "data-waiting", Value: b.WaitsFor(each.ID)},
	}
}

// pictures returns the cover, and then the gallery.
func pictures(d *drop.Drop) []*media.View {
	if d.Cover == nil {
		return d.Pictures
	}
	return append([]*media.View{d.Cover}, d.Pictures...)
}

func rateText(v *ui.View, d *drop.Drop, rate postal.Rate) string {
	if rate.Amount == 0 {
		return v.T("drop.free_postage")
	}
	return v.T("order.postage_of", v.Money(money.Money{Amount: rate.Amount, Currency: d.Price.Currency}))
}

// placeNames lists the places that a rate of postage is for.
func placeNames(v *ui.View, rates postal.Rates, rate postal.Rate) string {
	names := make([]string, len(rate.Places))
	for i, place := range rate.Places {
		switch {
		case place != postal.Elsewhere:
			names[i] = postal.PlaceName(place, v.Code)
		case len(rates) == 1 && len(rate.Places) == 1:
			names[i] = v.T("drop.everywhere")
		default:
			names[i] = v.T("drop.elsewhere")
		}
	}
	return strings.Join(names, v.T("drop.list_separator"))
}

// remaining splits the time until t into days, hours, minutes and seconds, as the script does.
func remaining(v *ui.View, t time.Time) [4]string {
	s := int64((max(0, t.Sub(v.Now)) + time.Second - 1) / time.Second)
	return [4]string{
		ui.Number(s / 86400), fmt.Sprintf("%02d", s/3600%24), fmt.Sprintf("%02d", s/60%60), fmt.Sprintf("%02d", s%60),
	}
}

func expiredOrCancelled(o *drop.Order) bool {
	return o.State == drop.Expired || o.State == drop.Cancelled
}

// mayBeShort reports whether an order that a waiting list or a draw has just made can be for fewer units than its
// buyer asked for. An order does not record what was asked for.
func mayBeShort(o *drop.Order) bool {
	if len(o.History) != 1 || o.Quantity >= o.Sale.MaxPerBuyer {
		return false
	}
	return o.History[0].Cause == drop.Offered || o.History[0].Cause == drop.Drawn
}

// refundMethod is the way in which an order's money came, which for a drop that uses Stripe can be by hand after all.
func refundMethod(o *drop.Order) string { return cmp.Or(o.Payment.Method, o.Sale.Payment) }

// orderStatus names an order's state as its buyer and seller think of it.
func orderStatus(o *drop.Order) string {
	switch {
	case o.Owed && (refundMethod(o) != drop.Stripe || o.Payment.RefundFailure != ""):
		return "owed"
	case o.Owed:
		return drop.Refunding
	case o.State == drop.Paid && o.Payment.Dispute == billing.DisputeOpen:
		return "disputed"
	case o.Processing && (o.State == drop.Held || expiredOrCancelled(o)):
		return "processing"
	case o.AwaitsConfirmation():
		return "claimed"
	case o.Rejected && expiredOrCancelled(o):
		return "rejected"
	case o.State == drop.Paid && o.Shipment != nil:
		return "shipped"
	case o.State == drop.Paid && o.Sale.Shipping:
		return "to_ship"
	case o.Suspended && o.State == drop.Held:
		return "suspended"
	case o.Sale.Payment == drop.Free && o.State == drop.Paid:
		return "confirmed"
	case o.Sale.Payment == drop.Free && o.State == drop.Refunded:
		return "revoked"
	}
	return o.State
}

func postageText(v *ui.View, postage money.Money) string {
	if postage.Amount == 0 {
		return v.T("order.no_postage")
	}
	return v.Money(postage)
}

func codesLabel(v *ui.View, o *drop.Order) string {
	if len(o.Codes) > 1 {
		return v.T("field.codes")
	}
	return v.T("order.code")
}

func trackingLabel(v *ui.View, parcel *drop.Shipment) string {
	if parcel.Carrier == "" {
		return v.T("order.tracking")
	}
	return parcel.Carrier + " · " + v.T("order.tracking")
}

// deliversHere reports whether a paid order's page has anything to hand over or to track.
func deliversHere(o *drop.Order) bool {
	parcel := o.Sale.Shipping || o.Shipment != nil
	return parcel || len(o.Codes) > 0 || o.Delivery != "" || o.Sale.HasFile() || o.SeriesTitle != ""
}
