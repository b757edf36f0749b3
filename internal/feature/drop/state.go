package drop

import "slices"

// The states of an order.
const (
	Held      = "held" // it has a unit until its deadline
	Paid      = "paid" // it has a unit for good
	Expired   = "expired"
	Cancelled = "cancelled"
	Refunding = "refunding" // its unit is gone, and its money is not back yet
	Refunded  = "refunded"
)

// moves is the whole state machine. An expired or cancelled order moves on only
// when its payment arrives late. It skips Refunding if its buyer has a newer live order.
var moves = map[string][]string{
	"":        {Held, Paid},
	Held:      {Paid, Expired, Cancelled},
	Expired:   {Paid, Refunding, Refunded},
	Cancelled: {Paid, Refunding, Refunded},
	Paid:      {Refunding, Refunded},
	Refunding: {Refunded},
}

func mayMove(from, to string) bool { return from == to || slices.Contains(moves[from], to) }

// isLive reports whether an order keeps its buyer from placing another.
func isLive(state string) bool { return state == Held || state == Paid || state == Refunding }

func isLapsed(state string) bool { return state == Expired || state == Cancelled }

// The causes of a change, as an order's history records them.
const (
	Placed        = "placed"
	Offered       = "offered" // to the first in line
	Claimed       = "claimed" // the buyer says that they have paid
	PaidFor       = "paid"
	Lapsed        = "lapsed"
	ByBuyer       = "cancelled_by_buyer"
	BySeller      = "cancelled_by_seller"
	PaymentFailed = "payment_failed"
	TooLate       = "paid_too_late" // and no unit was left
	RefundStarted = "refund_started"
	RefundDone    = "refunded"
	TakenBack     = "taken_back" // a free order, which has nothing to refund
)
