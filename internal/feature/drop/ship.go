package drop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/postal"
	"plaza/internal/core/text"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
)

const (
	// MaxTracking is the length of a carrier's name, and of a tracking number.
	MaxTracking = 100

	// AddressAfterShipping is how long an order keeps its address, for a parcel that is lost or comes back.
	AddressAfterShipping = 90 * day
	// AddressAfterEnd is how long one that has lapsed or was refunded keeps it, for a payment that comes late.
	AddressAfterEnd = 30 * day
)

var errNoAddress = fault.New(fault.Invalid, "address_required",
	"This drop is shipped, so it needs an address. Save one first.").On("address")

// Shipment says how an order was sent.
type Shipment struct {
	Carrier, Tracking string // each may be empty
	At                time.Time
}

func (p Shipment) clean() (_ Shipment, err error) {
	p.Carrier, err = text.Line("carrier", p.Carrier, MaxTracking)
	if err != nil {
		return p, err
	}
	p.Tracking, err = text.Line("tracking", p.Tracking, MaxTracking)
	return p, err
}

// Ship records that a paid order is on its way, and tells its buyer. Another tracking number corrects the first.
func (s *Service) Ship(ctx context.Context, v access.Viewer, order id.ID, carrier, tracking string) (*Order, error) {
	parcel, err := Shipment{Carrier: carrier, Tracking: tracking}.clean()
	if err != nil {
		return nil, err
	}
	return s.act(ctx, v, order, seller, func(l *locked, o store.Order) error { return l.ship(ctx, o, parcel) })
}

func (l *locked) ship(ctx context.Context, o store.Order, parcel Shipment) error {
	blank := parcel.Carrier == "" && parcel.Tracking == "" // which erases no number that was given before
	switch {
	case o.State != Paid:
		return errState
	case o.ShippedAt == 0:
		o.ShippedAt = l.tx.Now()
	case blank || parcel.Carrier == o.Carrier && parcel.Tracking == o.Tracking:
		return nil
	}
	o.Carrier, o.Tracking = parcel.Carrier, parcel.Tracking
	return l.move(ctx, o, Paid, Shipped)
}

// PostageTo returns what sending one order to an address costs, or why the drop does not go there.
func (t Terms) PostageTo(a postal.Address) (money.Money, error) {
	amount, err := postageTo(t.Shipping, t.Postage, a)
	return money.Money{Amount: amount, Currency: t.Price.Currency}, err
}

func postageTo(shipping bool, rates postal.Rates, a postal.Address) (int64, error) {
	switch {
	case !shipping:
		return 0, nil
	case a == postal.Address{}:
		return 0, errNoAddress
	}
	return rates.To(a, "address.")
}

// destination returns where a buyer's order is to go: the address that they gave, or else their saved one.
// A drop that does not ship keeps none.
func (s *Service) destination(
	ctx context.Context, v access.Viewer, sale *Sale, given postal.Address,
) (a postal.Address, err error) {
	switch {
	case !sale.Shipping:
		return a, nil
	case given == a:
		a, err = s.addresses.Saved(ctx, v)
	default:
		a, err = given.Clean("address.")
	}
	if err != nil {
		return a, err
	}
	_, err = sale.PostageTo(a)
	return a, err
}

func encodeAddress(a postal.Address) (string, error) {
	if a == (postal.Address{}) {
		return "", nil
	}
	stored, err := json.Marshal(a)
	if err != nil {
		return "", fmt.Errorf("encode an address: %w", err)
	}
	return string(stored), nil
}

func decodeAddress(stored string) (a postal.Address, err error) {
	if stored != "" && json.Unmarshal([]byte(stored), &a) != nil {
		return a, errors.New("a stored address is damaged") // the decoder's error could quote it to the log
	}
	return a, nil
}

// addressUntil is when an order's address is to be erased, or 0 while it is needed.
func addressUntil(o store.Order, now int64) int64 {
	switch {
	case o.ShippedAt != 0:
		return o.ShippedAt + AddressAfterShipping.Milliseconds()
	case o.State == Held || o.State == Paid:
		return 0
	case o.AddressUntil != 0:
		return o.AddressUntil
	}
	return now + AddressAfterEnd.Milliseconds()
}

func (s *Service) eraseOldAddresses(ctx context.Context) error {
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		return store.New(tx).EraseOldAddresses(ctx, tx.Now())
	})
}
