package drop

import "slices"

// The states of an order.
const (
	Held      = "held" // it has its units until its deadline
	Paid      = "paid" // it has its units for good
	Expired   = "expired"
	Cancelled = "cancelled"
	Refunding = "refunding" // its units are gone, and its money is not back yet
	Refunded  = "refunded"
)

// moves is the whole state machine. An expired or cancelled order moves on only
// when its payment arrives late. It skips Refunding if its buyer's other orders leave it no room.
var moves = map[string][]string{
	"":        {Held, Paid},
	Held:      {Paid, Expired, Cancelled},
	Expired:   {Paid, Refunding, Refunded},
	Cancelled: {Paid, Refunding, Refunded},
	Paid:      {Refunding, Refunded},
	Refunding: {Refunded},
	Refunded:  {Refunding}, // a bank can still fail a refund that it had accepted
}

func mayMove(from, to string) bool { return from == to || slices.Contains(moves[from], to) }

// isLive reports whether an order counts towards its buyer's limit.
func isLive(state string) bool { return state == Held || state == Paid || state == Refunding }

func isLapsed(state string) bool { return state == Expired || state == Cancelled }

// Unconfirmed reports whether an order's buyer says that they have paid, in time or not, and the seller has yet to
// answer.
func Unconfirmed(state string, claimed, owed bool) bool {
	return claimed && !owed && (state == Held || isLapsed(state))
}

// The causes of a change, as an order's history records them.
const (
	Placed        = "placed"
	Offered       = "offered"        // to the first in line
	Drawn         = "drawn"          // to a winner of a draw
	Claimed       = "claimed"        // the buyer says that they have paid
	ClaimRejected = "claim_rejected" // the seller has found no payment for a hold that is over
	PaidFor       = "paid"
	Shipped       = "shipped"
	Lapsed        = "lapsed"
	ByBuyer       = "cancelled_by_buyer"
	BySeller      = "cancelled_by_seller"
	PaymentFailed = "payment_failed"
	TooLate       = "paid_too_late" // and no unit was left
	RefundStarted = "refund_started"
	RefundDone    = "refunded"
	TakenBack     = "taken_back" // a free order, which has nothing to refund

	AddressByBuyer  = "address_by_buyer" // they have corrected it
	AddressBySeller = "address_by_seller"

	AwaitingBank    = "awaiting_bank" // the hold ran out while a bank was processing the payment
	RefundFailed    = "refund_failed"
	PartlyRefunded  = "partly_refunded" // in Stripe's dashboard
	RefundedOutside = "refunded_outside"
	Disputed        = "disputed"
	DisputeWon      = "dispute_won" // by the seller
	DisputeLost     = "dispute_lost"
)

// PaymentCauses lists the causes that only a payment through Stripe can bring about.
func PaymentCauses() []string {
	return []string{
		PaymentFailed, AwaitingBank, RefundFailed, PartlyRefunded, RefundedOutside, Disputed, DisputeWon, DisputeLost,
	}
}
