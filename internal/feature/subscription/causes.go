package subscription

// The causes of a change, as a subscription's history records them.
const (
	Subscribed    = "subscribed"
	Resumed       = "resumed"
	Claimed       = "claimed"  // the member says that they have paid
	Declined      = "declined" // the creator has not found that payment
	Confirmed     = "confirmed"
	PaidOnline    = "paid"
	Gifted        = "gifted"
	EndingSoon    = "ending_soon"
	Overdue       = "overdue"
	ChargeFailed  = "charge_failed"  // Stripe could not renew
	PaymentFailed = "payment_failed" // the bank refused a checkout
	PaidTooLate   = "paid_too_late"  // the money came after a stop, and goes back
	RefundStarted = "refund_started"
	RefundFailed  = "refund_failed"
	DisputeWon    = "dispute_won" // by the creator

	ConfirmationDue = "confirmation_due" // the creator is reminded of a claim
	Unconfirmed     = "unconfirmed"      // the grace ran out while a claim was waiting
	CreatorBack     = "creator_back"     // the ban that stopped it is over
)

// The causes that also stop a subscription.
const (
	Cancelled      = "cancelled" // by its member
	EndedByCreator = "ended_by_creator"
	Lapsed         = "lapsed"    // its grace ran out
	Abandoned      = "abandoned" // it was never paid
	Refunded       = "refunded"
	Disputed       = "disputed"
)

// The barriers: causes that stop a subscription, and keep it from being taken up again for as long as they last.
const (
	Blocked       = "blocked" // by either side
	MemberBanned  = "member_banned"
	MemberLeft    = "member_left"
	CreatorBanned = "creator_banned"
	CreatorLeft   = "creator_left"
	NotSelling    = "not_selling" // the creator has lost the role of seller, or the use of Stripe
)

func isBarrier(cause string) bool {
	return cause == Blocked || cause == MemberBanned || cause == CreatorBanned || cause == NotSelling || hasLeft(cause)
}

func hasLeft(cause string) bool { return cause == MemberLeft || cause == CreatorLeft }

// audience is who hears of a cause.
type audience struct {
	member, creator bool
	subject         string // of the mail, or empty for none
	urgent          bool   // it cannot be switched off
}

var (
	toMember = audience{member: true, subject: "mail.subscription_news"}

	audiences = map[string]audience{
		Subscribed: {}, Resumed: {}, Abandoned: {}, MemberLeft: {},

		Claimed:         {creator: true, subject: "mail.subscription_claimed"},
		ConfirmationDue: {creator: true, subject: "mail.subscription_claimed"},
		Cancelled:       {creator: true},
		PaidOnline:      {member: true, creator: true, subject: "mail.subscription_paid"},

		Confirmed:    {member: true, subject: "mail.subscription_paid"},
		Gifted:       {member: true, subject: "mail.subscription_gifted"},
		EndingSoon:   {member: true, subject: "mail.subscription_ending"},
		Overdue:      {member: true, subject: "mail.subscription_overdue"},
		ChargeFailed: {member: true, subject: "mail.subscription_overdue", urgent: true},
		RefundFailed: {member: true, subject: toMember.subject, urgent: true},

		Declined: toMember, PaymentFailed: toMember, PaidTooLate: toMember, RefundStarted: toMember, Refunded: toMember,
		Disputed: toMember, DisputeWon: toMember, EndedByCreator: toMember, Lapsed: toMember, Blocked: toMember,
		MemberBanned: toMember, CreatorBanned: toMember, CreatorLeft: toMember, NotSelling: toMember,
		Unconfirmed: toMember, CreatorBack: toMember,
	}
)
