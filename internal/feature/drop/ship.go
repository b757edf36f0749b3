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
	"plaza/internal/infra/limit"
)

const (
	// MaxTracking is the length of a carrier's name, and of a tracking number.
	MaxTracking = 100

	// AddressAfterShipping is how long an order keeps its address, for a parcel that is lost or comes back.
	AddressAfterShipping = 90 * day
	// AddressAfterEnd is how long one that has lapsed or was refunded keeps it, for a payment that comes late.
	AddressAfterEnd = 30 * day
)

var (
	errNoAddress = fault.New(fault.Invalid, "address_required",
		"This drop is shipped, so it needs an address. Save one first.").On("address")
	errAddressFixed = fault.New(fault.Conflict, "address_fixed",
		"The address can be changed only while an order is held or paid, and has not been shipped.")
	errOtherPostage = fault.New(fault.Conflict, "other_postage",
		"The postage to that place is not the same as this order's. Choose a place with the same postage.")

	// Each correction mails the seller.
	addressCorrections = limit.Rule{Name: "order-address", Count: 20, Per: 10 * time.Minute}
)

var errAddressErased = fault.New(fault.Conflict, "address_erased",
	"This order's address has been erased, so it cannot be shipped. If it has not left yet, refund it.")

// Shipment says how an order was sent.
type Shipment struct {
	Carrier, Tracking string // each may be empty
	At                time.Time
}

// Clean returns the shipment as it is stored.
func (p Shipment) Clean() (_ Shipment, err error) {
	p.Carrier, err = text.Line("carrier", p.Carrier, MaxTracking)
	if err != nil {
		return p, err
	}
	p.Tracking, err = text.Line("tracking", p.Tracking, MaxTracking)
	return p, err
}

// Ship records that a paid order is on its way, and tells its buyer. Another tracking number corrects the first.
func (s *Service) Ship(ctx context.Context, v access.Viewer, order id.ID, carrier, tracking string) (*Order, error) {
	parcel, err := Shipment{Carrier: carrier, Tracking: tracking}.Clean()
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
	case l.drop.Shipping && o.Address == "":
		return errAddressErased
	case o.ShippedAt == 0:
		o.ShippedAt = l.tx.Now()
	case blank || parcel.Carrier == o.Carrier && parcel.Tracking == o.Tracking:
		return nil
	}
	o.Carrier, o.Tracking = parcel.Carrier, parcel.Tracking
	return l.move(ctx, o, Paid, Shipped)
}

// AwaitsShipping reports whether the order is paid, and its parcel has yet to leave.
func (o *Order) AwaitsShipping() bool { return o.Sale.Shipping && o.State == Paid && o.Shipment == nil }

// LastCarrier returns the carrier of the latest shipment in a drop that names one.
func (s *Service) LastCarrier(ctx context.Context, sale *Sale) (string, error) {
	carriers, err := store.New(s.db).LastCarrier(ctx, sale.ID)
	if err != nil {
		return "", fmt.Errorf("read the last carrier: %w", err)
	}
	if len(carriers) == 0 {
		return "", nil
	}
	return carriers[0], nil
}

// AddressRefusal returns why the order's address cannot be corrected, or nil.
func (o *Order) AddressRefusal() error {
	if o.Address == (postal.Address{}) || o.Shipment != nil || o.State != Held && o.State != Paid {
		return errAddressFixed
	}
	return nil
}

// CorrectAddress sends an order to another place with the same postage, and tells the other party.
func (s *Service) CorrectAddress(ctx context.Context, v access.Viewer, order id.ID, a postal.Address) (*Order, error) {
	a, err := a.Clean("")
	if err != nil {
		return nil, err
	}
	seen, err := s.peekOrder(ctx, v, order)
	if err != nil {
		return nil, err
	}
	cause := AddressBySeller
	if seen.Buyer.ID == v.ID {
		cause = AddressByBuyer
		if err := s.limits.Admit(addressCorrections, v); err != nil {
			return nil, err
		}
	}
	return s.act(ctx, v, order, either, func(l *locked, o store.Order) error {
		return l.correctAddress(ctx, o, a, cause)
	})
}

func (l *locked) correctAddress(ctx context.Context, o store.Order, a postal.Address, cause string) error {
	stored, err := encodeAddress(a)
	if err != nil || stored == o.Address {
		return err
	}
	if o.Address == "" || o.ShippedAt != 0 || o.State != Held && o.State != Paid {
		return errAddressFixed
	}
	rates, err := postageOf(l.drop)
	if err != nil {
		return err
	}
	postage, err := rates.To(a, "")
	if err != nil || postage != o.Postage {
		return errOtherPostage.Unless(err)
	}
	// The buyer's erasure does not lock the drop, so the address may have gone since it was read.
	replaced, err := l.q.ReplaceAddress(ctx, store.ReplaceAddressParams{ID: o.ID, Address: stored})
	if replaced == 0 {
		return errAddressFixed.Unless(err)
	}
	return l.move(ctx, o, o.State, cause)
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

// Withdrawal counts the units of refunded orders that do not go back on sale, by the reason.
type Withdrawal struct {
	Shipped int64
	NoCode  int64 // their buyers have seen their codes, and there was no spare one
}

// Withdrawal returns what the order's refund has withdrawn.
func (o *Order) Withdrawal() Withdrawal {
	if o.Shipment != nil {
		return Withdrawal{Shipped: o.Withdrawn}
	}
	return Withdrawal{NoCode: o.Withdrawn}
}

// WouldWithdraw says what a refund of some paid units would withdraw now.
func (s *Service) WouldWithdraw(
	ctx context.Context, v access.Viewer, drop id.ID, shipped, unshipped int64,
) (Withdrawal, error) {
	w := Withdrawal{Shipped: shipped}
	d, err := s.Peek(ctx, v, drop)
	if err != nil || !d.ManagedBy(v) {
		return w, errNotYours.Unless(err)
	}
	if !d.HasCodes {
		return w, nil
	}
	spare, err := store.New(s.db).CodesLeft(ctx, drop)
	if err != nil {
		return w, fmt.Errorf("count the unused codes: %w", err)
	}
	spare -= d.Stock.Free + d.Stock.Held
	for _, wave := range d.Waves {
		spare -= wave.Units
	}
	w.NoCode = max(0, unshipped-max(0, spare))
	return w, nil
}
