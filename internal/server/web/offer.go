package web

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/when"
	"plaza/internal/feature/drop"
)

const (
	// localLayout is how a datetime-local field writes a time.
	localLayout = "2006-01-02T15:04"
	day         = 24 * time.Hour
)

var (
	errNotWhole    = fault.New(fault.Invalid, "not_a_whole_number", "Give the {field} as a whole number, such as 30.")
	errNotTime     = fault.New(fault.Invalid, "unreadable_time", "Give the {field} as a date and a time that exist, such as 2030-05-01T20:00.")
	errSkippedTime = fault.New(fault.Invalid, "skipped_time", "The clocks in {zone} skip that time. Choose another.")
)

// offerValues fills the seller's form.
func offerValues(o drop.Offer) (url.Values, error) {
	zone, err := when.Zone(o.TimeZone)
	if err != nil {
		return nil, err
	}
	values := url.Values{
		"title": {o.Title}, "description": {o.Description}, "instructions": {o.Instructions}, "delivery": {o.Delivery},
		"payment": {o.Payment}, "price": {o.Price.Decimal()}, "currency": {o.Price.Currency}, "pay_within_seconds": {seconds(o.PayWithin)},
		"time_zone": {o.TimeZone}, "starts_at": {o.StartsAt.In(zone).Format(localLayout)}, "ends_at": {o.EndsAt.In(zone).Format(localLayout)},
		"min_account_age_days": {strconv.Itoa(int(o.MinAccountAge / day))},
	}
	for field, upload := range map[string]id.ID{"cover_id": o.CoverID, "payment_qr_id": o.PaymentQRID} {
		if upload != 0 {
			values.Set(field, upload.String())
		}
	}
	for field, on := range map[string]bool{"followers_only": o.FollowersOnly, "verified_only": o.VerifiedOnly, "ask_captcha": o.Captcha} {
		if on {
			values.Set(field, "1")
		}
	}
	return values, nil
}

func seconds(d time.Duration) string { return strconv.Itoa(int(d / time.Second)) }

// readOffer reads the seller's form, which was filled from old.
func (v *visit) readOffer(old drop.Offer) (o drop.Offer, err error) {
	o.Title, o.Description, o.Payment = v.form.Get("title"), v.form.Get("description"), v.form.Get("payment")
	o.Instructions, o.Delivery, o.FollowersOnly = v.form.Get("instructions"), v.form.Get("delivery"), v.form.Has("followers_only")
	o.VerifiedOnly, o.Captcha = v.form.Has("verified_only"), v.form.Has("ask_captcha")
	o.TimeZone = strings.TrimSpace(v.form.Get("time_zone"))
	zone, err := when.Zone(o.TimeZone)
	if err != nil {
		return o, err
	}
	price := v.form.Get("price")
	if o.Payment == drop.Free { // for which the form hides the price
		price = "0"
	}
	var coverErr, qrErr, priceErr, startErr, endErr error
	o.CoverID, coverErr = id.ParseOptional("cover_id", v.form.Get("cover_id"))
	o.PaymentQRID, qrErr = id.ParseOptional("payment_qr_id", v.form.Get("payment_qr_id"))
	o.Price, priceErr = money.Parse("price", price, v.form.Get("currency"))
	o.StartsAt, startErr = v.localTime("starts_at", zone, old.StartsAt)
	o.EndsAt, endErr = v.localTime("ends_at", zone, old.EndsAt)
	within, withinErr := v.whole("pay_within_seconds")
	age, ageErr := v.whole("min_account_age_days")
	// The cap keeps a huge number from wrapping round into the range that is allowed.
	o.PayWithin, o.MinAccountAge = time.Duration(within)*time.Second, time.Duration(min(age, 100_000))*day
	return o, cmp.Or(coverErr, startErr, endErr, priceErr, withinErr, qrErr, ageErr)
}

// whole reads a number that is not negative, and 0 from an empty field.
func (v *visit) whole(field string) (int64, error) {
	n, err := strconv.ParseUint(cmp.Or(width.Narrow.String(strings.TrimSpace(v.form.Get(field))), "0"), 10, 32)
	if err != nil {
		return 0, errNotWhole.On(field)
	}
	return int64(n), nil
}

// localTime reads a time on a zone's clocks. A field that still shows old means old,
// with its seconds, and on whichever side of a repeated hour it lies.
func (v *visit) localTime(field string, zone *time.Location, old time.Time) (time.Time, error) {
	typed := strings.Replace(strings.TrimSpace(v.form.Get(field)), " ", "T", 1)
	if typed == old.In(zone).Format(localLayout) {
		return old, nil
	}
	wall, err := time.Parse(localLayout, typed)
	if err != nil {
		return old, errNotTime.On(field)
	}
	t := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), 0, 0, zone)
	if t.Format(localLayout) != wall.Format(localLayout) {
		return old, errSkippedTime.On(field).With("zone", zone)
	}
	return t.UTC(), nil
}
