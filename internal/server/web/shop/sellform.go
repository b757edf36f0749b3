package shop

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/when"
	"plaza/internal/feature/drop"
	"plaza/internal/server/web/ui"
)

// sellFormValues fills the seller's form.
func sellFormValues(o drop.Offer) (url.Values, error) {
	zone, err := when.Zone(o.TimeZone)
	if err != nil {
		return nil, err
	}
	values := url.Values{
		"title": {o.Title}, "description": {o.Description}, "instructions": {o.Instructions}, "delivery": {o.Delivery},
		"payment": {o.Payment}, "price": {o.Price.Decimal()}, "currency": {o.Price.Currency},
		"pay_within_seconds": {seconds(o.PayWithin)},
		"time_zone":          {o.TimeZone}, "starts_at": {o.StartsAt.In(zone).Format(ui.LocalTimeLayout)},
		"ends_at":              {o.EndsAt.In(zone).Format(ui.LocalTimeLayout)},
		"min_account_age_days": {strconv.Itoa(int(o.MinAccountAge / ui.Day))},
	}
	for field, upload := range map[string]id.ID{"cover_id": o.CoverID, "payment_qr_id": o.PaymentQRID} {
		if upload != 0 {
			values.Set(field, upload.String())
		}
	}
	for field, on := range map[string]bool{
		"followers_only": o.FollowersOnly, "verified_only": o.VerifiedOnly, "ask_captcha": o.Captcha,
		"payers_only": o.PayersOnly,
	} {
		if on {
			values.Set(field, "1")
		}
	}
	return values, nil
}

func seconds(d time.Duration) string { return strconv.Itoa(int(d / time.Second)) }

// readSellForm reads the seller's form, which was filled from old.
func readSellForm(r *ui.Request, old drop.Offer) (o drop.Offer, err error) {
	o = old
	o.Title, o.Description, o.Payment = r.Form.Get("title"), r.Form.Get("description"), r.Form.Get("payment")
	o.Instructions, o.Delivery = r.Form.Get("instructions"), r.Form.Get("delivery")
	o.PayersOnly = r.Form.Has("payers_only")
	o.FollowersOnly = r.Form.Has("followers_only")
	o.VerifiedOnly, o.Captcha = r.Form.Has("verified_only"), r.Form.Has("ask_captcha")
	o.TimeZone = strings.TrimSpace(r.Form.Get("time_zone"))
	zone, err := when.Zone(o.TimeZone)
	if err != nil {
		return o, err
	}
	price := r.Form.Get("price")
	if o.Payment == drop.Free { // for which the form hides the price
		price = "0"
	}
	o.CoverID, err = id.ParseOptional("cover_id", r.Form.Get("cover_id"))
	if err != nil {
		return o, err
	}
	o.StartsAt, err = r.LocalTime("starts_at", zone, old.StartsAt)
	if err != nil {
		return o, err
	}
	o.EndsAt, err = r.LocalTime("ends_at", zone, old.EndsAt)
	if err != nil {
		return o, err
	}
	o.Price, err = money.Parse("price", price, r.Form.Get("currency"))
	if err != nil {
		return o, err
	}
	within, err := r.Uint("pay_within_seconds")
	if err != nil {
		return o, err
	}
	o.PaymentQRID, err = id.ParseOptional("payment_qr_id", r.Form.Get("payment_qr_id"))
	if err != nil {
		return o, err
	}
	age, err := r.Uint("min_account_age_days")
	if err != nil {
		return o, err
	}
	// The cap keeps a huge number from wrapping round into the range that is allowed.
	o.PayWithin, o.MinAccountAge = time.Duration(within)*time.Second, time.Duration(min(age, 100_000))*ui.Day
	return o, nil
}
