package shop

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/when"
	"plaza/internal/feature/drop"
	"plaza/internal/server/web/ui"
)

var errStripeDeadline = fault.New(fault.Invalid, "stripe_deadline",
	"With Stripe, the time to pay can be one day at most.").On("pay_within_seconds")

// formClock converts between instants and the times in the seller's form.
type formClock struct {
	filledIn, chosen *time.Location // the zone in which the form was filled, and the one that it names now
	started          bool
}

func (c formClock) show(t time.Time) string { return t.In(c.filledIn).Format(ui.LocalTimeLayout) }

// read keeps a time that was left alone in a running sale, so that another zone only changes how it is shown.
// Before the start, the times on the screen are taken in the zone that is on the screen.
func (c formClock) read(r *ui.Request, field string, old time.Time) (time.Time, error) {
	if c.started && r.Form.Get(field) == c.show(old) {
		return old, nil
	}
	return r.LocalTime(field, c.chosen, old)
}

// sellFormValues fills the seller's form.
func sellFormValues(o drop.Offer, variants []drop.VariantStock, language string) (url.Values, error) {
	zone, err := when.Zone(o.TimeZone)
	if err != nil {
		return nil, err
	}
	clock := formClock{filledIn: zone}
	values := url.Values{
		"title": {o.Title}, "description": {o.Description}, "instructions": {o.Instructions}, "delivery": {o.Delivery},
		"payment": {o.Payment}, "price": {o.Price.Decimal()}, "currency": {o.Price.Currency}, "mode": {o.Mode},
		"pay_within_seconds": {seconds(o.PayWithin)}, "max_per_buyer": {ui.Number(o.MaxPerBuyer)},
		"time_zone": {o.TimeZone}, "starts_at": {clock.show(o.StartsAt)},
		"min_account_age_days": {strconv.Itoa(int(o.MinAccountAge / ui.Day))},
	}
	if !o.Endless() {
		values.Set("ends_at", clock.show(o.EndsAt))
	}
	for field, chosen := range idFields(&o) {
		if *chosen != 0 {
			values.Set(field, chosen.String())
		}
	}
	for field, on := range checkboxes(&o) {
		if *on {
			values.Set(field, "1")
		}
	}
	for i, picture := range o.Gallery {
		values.Set(galleryRows().input(i, "id"), picture.String())
	}
	setVariantValues(values, variants)
	setWaveValues(values, o.Waves, clock)
	setRateValues(values, o, language)
	return values, nil
}

func idFields(o *drop.Offer) map[string]*id.ID {
	return map[string]*id.ID{
		"cover_id": &o.CoverID, "payment_qr_id": &o.PaymentQRID, "file_id": &o.FileID, "series_id": &o.SeriesID,
	}
}

func checkboxes(o *drop.Offer) map[string]*bool {
	return map[string]*bool{
		"followers_only": &o.FollowersOnly, "verified_only": &o.VerifiedOnly, "ask_captcha": &o.Captcha,
		"payers_only": &o.PayersOnly, "shipping": &o.Shipping,
	}
}

func seconds(d time.Duration) string { return strconv.Itoa(int(d / time.Second)) }

// readSellForm reads the seller's form into the offer from which it was filled.
func readSellForm(r *ui.Request, o *drop.Offer, started bool) (err error) {
	o.Title, o.Description = r.Form.Get("title"), r.Form.Get("description")
	o.Instructions, o.Delivery = r.Form.Get("instructions"), r.Form.Get("delivery")
	o.Mode = cmp.Or(r.Form.Get("mode"), o.Mode)
	for field, on := range checkboxes(o) {
		*on = r.Form.Has(field)
	}
	for field, chosen := range idFields(o) {
		*chosen, err = id.ParseOptional(field, r.Form.Get(field))
		if err != nil {
			return err
		}
	}
	o.Gallery, err = readGallery(r)
	if err != nil {
		return err
	}
	o.Variants, err = readVariants(r, o.Variants)
	if err != nil {
		return err
	}
	if strings.TrimSpace(r.Form.Get("max_per_buyer")) != "" {
		o.MaxPerBuyer, err = r.Uint("max_per_buyer")
	}
	if err != nil {
		return err
	}
	if err := readTimes(r, o, started); err != nil {
		return err
	}
	if err := readPayment(r, o); err != nil {
		return err
	}
	age, err := r.Uint("min_account_age_days")
	// The cap keeps a huge number from wrapping round into the range that is allowed.
	o.MinAccountAge = time.Duration(min(age, 100_000)) * ui.Day
	return err
}

func readTimes(r *ui.Request, o *drop.Offer, started bool) (err error) {
	clock := formClock{started: started}
	clock.filledIn, err = when.Zone(cmp.Or(o.TimeZone, "UTC"))
	if err != nil {
		return err
	}
	o.TimeZone = strings.TrimSpace(r.Form.Get("time_zone"))
	clock.chosen, err = when.Zone(o.TimeZone)
	if err != nil {
		return err
	}
	o.StartsAt, err = clock.read(r, "starts_at", o.StartsAt)
	if err != nil {
		return err
	}
	if strings.TrimSpace(r.Form.Get("ends_at")) == "" {
		o.EndsAt = drop.Never()
	} else {
		o.EndsAt, err = clock.read(r, "ends_at", o.EndsAt)
	}
	if err != nil {
		return err
	}
	o.Waves, err = readWaves(r, o.Waves, clock)
	return err
}

func readPayment(r *ui.Request, o *drop.Offer) (err error) {
	o.Payment = r.Form.Get("payment")
	price := r.Form.Get("price")
	if o.Payment == drop.Free { // for which the form hides the price
		price = "0"
	}
	o.Price, err = money.Parse("price", price, r.Form.Get("currency"))
	if err != nil {
		return err
	}
	within, err := r.Uint("pay_within_seconds")
	if err != nil {
		return err
	}
	o.PayWithin, o.Postage = time.Duration(within)*time.Second, nil
	if o.Payment == drop.Stripe && o.PayWithin > drop.MaxStripeWithin {
		return errStripeDeadline
	}
	if o.Shipping { // without which the form hides the postage
		o.Postage, err = readRates(r, o.Price.Currency)
	}
	return err
}
