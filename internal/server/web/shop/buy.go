package shop

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/postal"
	"plaza/internal/core/site"
	"plaza/internal/feature/drop"
	"plaza/internal/server/web/ui"
)

// buyer is what a drop's page shows to one reader: their part of the drop, and their form.
type buyer struct {
	drop.BuyerStatus

	Drop *drop.Drop
	Form ui.Form
	// Variant and Quantity are what the form has chosen. Variant is 0 until they choose among several.
	Variant  id.ID
	Quantity int64
	Postage  money.Money
	// Undeliverable says why the drop cannot be sent to their address, which may be that they have none.
	Undeliverable error
	// Choosing says that they come back to a choice that they have not sent, or that was refused.
	Choosing bool
}

// newBuyer takes the choice from a refused form, or else from the page's query, or else from the reader's entry.
func newBuyer(r *ui.Request, d *drop.Drop, mine drop.BuyerStatus, form ui.Form) buyer {
	b := buyer{BuyerStatus: mine, Drop: d, Form: form, Quantity: 1}
	if mine.Entry != nil {
		b.Variant, b.Quantity = mine.Entry.Variant.ID, mine.Entry.Quantity
	}
	variant := cmp.Or(form.Get("variant_id"), r.Query("variant_id"))
	quantity := cmp.Or(form.Get("quantity"), r.Query("quantity"))
	b.Choosing = variant != "" || quantity != "" || form.Problem != ""
	if wanted := id.OrNone(variant); d.Variant(wanted).Name != "" {
		b.Variant = wanted
	}
	if len(d.Variants) == 1 {
		b.Variant = d.Variants[0].ID
	}
	if n, err := strconv.ParseInt(quantity, 10, 64); err == nil {
		b.Quantity = n
	}
	b.Quantity = max(min(b.Quantity, mine.Room), 1)
	b.Postage, b.Undeliverable = d.PostageTo(mine.Address)
	if strings.HasPrefix(form.Field, addressPrefix) {
		b.Form.Field = "address" // the page shows the address as a whole
	}
	return b
}

// HasOrder reports whether they have an order that counts towards their limit.
func (b buyer) HasOrder() bool { return b.Orders > 0 }

// HasAddress reports whether they have saved an address for a drop that ships.
func (b buyer) HasAddress() bool { return b.Address != postal.Address{} }

// MayChoose reports whether they get the form with which to order, wait or enter.
func (b buyer) MayChoose() bool { return b.Refusal == nil && b.Room > 0 && b.Drop.State != drop.Ended }

// Total is what the form's choice costs.
func (b buyer) Total() money.Money { return drop.Total(b.Drop.Price, b.Quantity, b.Postage.Amount) }

// TotalTo is what some units cost with the postage to an address. It is empty if the drop is free or does not go there.
func (b buyer) TotalTo(v *ui.View, a postal.Address, quantity int64) string {
	postage, err := b.Drop.PostageTo(a)
	if err != nil || b.Drop.Payment == drop.Free {
		return ""
	}
	return v.Money(drop.Total(b.Drop.Price, quantity, postage.Amount))
}

// Units is the most that a place in line can bring them.
func (b buyer) Units(p drop.Place) int64 { return min(p.Quantity, b.Room) }

// SavedOther reports whether they have saved an address other than this one.
func (b buyer) SavedOther(a postal.Address) bool { return b.HasAddress() && b.Address != a }

// WaitsFor reports whether they are in a variant's waiting list.
func (b buyer) WaitsFor(variant id.ID) bool {
	return slices.ContainsFunc(b.Places, func(p drop.Place) bool { return p.Variant.ID == variant })
}

// MayChangePlace reports whether a place in line has anything that can be changed.
func (b buyer) MayChangePlace() bool { return b.Room > 1 || b.Drop.Shipping }

// MayJoin reports whether there is any waiting list that they can join, or change their place in.
func (b buyer) MayJoin() bool {
	return slices.ContainsFunc(b.Drop.Variants, func(each drop.VariantStock) bool {
		return (b.WaitOnly || each.Stock.Open() <= 0) && (!b.WaitsFor(each.ID) || b.MayChangePlace())
	})
}

// AwaitsResult reports whether they have entered a draw that has yet to be made, or to reach their place.
func (b buyer) AwaitsResult() bool {
	return b.Entry != nil && (!b.Drop.Drawn || b.Order == nil && len(b.Places) > 0 && b.beingServed())
}

func (b buyer) beingServed() bool {
	return slices.ContainsFunc(b.Drop.Variants, func(each drop.VariantStock) bool {
		return b.WaitsFor(each.ID) && each.Stock.Promised > 0
	})
}

// NewAddress reports whether they have saved another address since they entered the draw.
func (b buyer) NewAddress() bool {
	return b.Entry != nil && b.SavedOther(b.Entry.Address)
}

// Fields lists the fields that show their own error.
func (b buyer) Fields(v *ui.View) (names []string) {
	if v.Me == nil || !b.MayChoose() {
		return nil
	}
	for name, shown := range map[string]bool{
		"variant_id": b.Drop.HasVariants(), "quantity": b.Room > 1, "address": b.Drop.Shipping,
		"captcha": b.Undeliverable == nil && !b.WaitOnly && b.Drop.State != drop.SoldOut,
	} {
		if shown {
			names = append(names, name)
		}
	}
	return names
}

// Here is the drop's page with their choice.
func (b buyer) Here() string {
	if !b.Choosing {
		return site.Drop(b.Drop.ID)
	}
	return choiceURL(b.Drop.ID, b.Variant, b.Quantity)
}

func choiceURL(sale, variant id.ID, quantity int64) string {
	query := url.Values{"quantity": {ui.Number(quantity)}}
	if variant != 0 {
		query.Set("variant_id", variant.String())
	}
	return site.Drop(sale) + "?" + query.Encode()
}

// readChoice makes no query, so that a buyer who comes too late is refused without one.
func readChoice(r *ui.Request) (c drop.Choice, err error) {
	c.Variant, err = id.ParseOptional("variant_id", r.Form.Get("variant_id"))
	c.Quantity, c.Address = 1, readAddress(r, addressPrefix)
	if r.Form.Has("quantity") {
		c.Quantity = cmp.Or(r.Int("quantity"), -1) // the service would read 0 as 1
	}
	return c, err
}

// readAmounts returns the price and the total that the form showed. Without scripts it shows the price of a unit and
// the postage, from which the total follows.
func readAmounts(r *ui.Request, quantity int64) (price, total *money.Money) {
	if !r.Form.Has("amount") {
		return nil, nil
	}
	price = &money.Money{Amount: r.Int("amount"), Currency: r.Form.Get("currency")}
	total = new(drop.Total(*price, quantity, r.Int("postage")))
	if r.Form.Has("total") {
		total.Amount = r.Int("total")
	}
	return price, total
}

type passReply struct {
	Pass string `json:"pass"`
}

func (a Area) buyerPass(r *ui.Request) error {
	pass, err := a.Drops.Pass(r.Ctx, r.Viewer, r.ID(), r.Client().Captcha)
	if err != nil {
		return err
	}
	return r.JSON(http.StatusOK, passReply{pass})
}

// buy gets the pass itself for a plain form, which has only one request.
func (a Area) buy(r *ui.Request) error {
	choice, err := readChoice(r)
	if err != nil {
		return a.showDrop(r, err)
	}
	request := drop.Request{Choice: choice, Pass: r.Form.Get("pass"), Note: r.Form.Get("note")}
	request.Price, request.Total = readAmounts(r, choice.Quantity)
	if request.Pass == "" {
		request.Pass, err = a.Drops.Pass(r.Ctx, r.Viewer, r.ID(), r.Client().Captcha)
		if err != nil {
			return a.showDrop(r, err)
		}
	}
	order, fresh, err := a.Drops.Buy(r.Ctx, r.Viewer, r.ID(), request)
	if err != nil {
		return a.showDrop(r, err)
	}
	if !fresh {
		return r.Redirect(site.Order(order.ID), "order_repeated")
	}
	return r.Redirect(site.Order(order.ID), "")
}

func (a Area) setWaiting(r *ui.Request) error {
	choice, err := readChoice(r)
	switch {
	case err != nil:
		return a.showDrop(r, err)
	case !r.On():
		return a.backToDrop(r, a.Drops.StopWaiting(r.Ctx, r.Viewer, r.ID(), choice.Variant), "left_line")
	}
	return a.backToDrop(r, a.Drops.Wait(r.Ctx, r.Viewer, r.ID(), choice), "in_line")
}

func (a Area) enterDraw(r *ui.Request) error {
	choice, err := readChoice(r)
	if err != nil {
		return a.showDrop(r, err)
	}
	return a.backToDrop(r, a.Drops.Enter(r.Ctx, r.Viewer, r.ID(), choice, r.Client().Captcha), "entered")
}

func (a Area) withdrawEntry(r *ui.Request) error {
	return a.backToDrop(r, a.Drops.Withdraw(r.Ctx, r.Viewer, r.ID()), "withdrawn")
}

// leaveForAddress leads a plain form to the page of the saved address, and from there back to its choice.
func leaveForAddress(r *ui.Request) error {
	back := choiceURL(r.ID(), id.OrNone(r.Form.Get("variant_id")), max(r.Int("quantity"), 1))
	return r.Redirect(ui.WithNext(addressPath, back), "")
}
