package subscription

import (
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/subscription"
	"plaza/internal/feature/tier"
	"plaza/internal/server/web/ui"
)

// visit is how the viewer comes to a subscription's page.
type visit struct {
	Next     string // the page to go on to, or ""
	Returned bool   // from Stripe
	Manages  bool
	Box      templ.Component // offers a payer the creator's mail, which paying does not include; or nil
}

// address is the page's own, for its script to load again.
func (page visit) address(sub id.ID) string {
	address, query := url.URL{Path: site.Subscription(sub)}, url.Values{}
	if page.Next != "" {
		query.Set("next", page.Next)
	}
	if page.Returned {
		query.Set("returned", "1")
	}
	address.RawQuery = query.Encode()
	return address.String()
}

// payerLists is all that the studio's page of payers shows.
type payerLists struct {
	Summary subscription.Summary
	Tiers   []*tier.Tier
	Waiting page.List[*subscription.Subscription]
	List    ui.List[*subscription.Subscription]
	Only    string // the list's filter
}

func paymentPath(payment id.ID) string { return "/payments/" + payment.String() }

func payersURL(only string) string {
	if only == "" {
		return payersPath
	}
	return payersPath + "?state=" + only
}

// terms fill a question about money.
func terms(v *ui.View, member *account.Member, amount money.Money) map[string]string {
	return map[string]string{"Member": v.HandleOf(member), "Amount": v.Money(amount)}
}

func amounts(v *ui.View, all []money.Money) string {
	if len(all) == 0 {
		return "–"
	}
	written := make([]string, len(all))
	for i, m := range all {
		written[i] = v.Money(m)
	}
	return strings.Join(written, " + ")
}

// status names a subscription's state as its member and its creator think of it.
func status(sub *subscription.Subscription) string {
	switch {
	case sub.Claim == subscription.Claimed:
		return subscription.Claimed
	case sub.State == subscription.Pending && sub.Processing:
		return "processing"
	case sub.State != subscription.Active:
		return sub.State
	case sub.Stopped != "":
		return "ending"
	case sub.Free:
		return "free"
	}
	return subscription.Active
}

// lead is the key of the sentence that tells a member where they stand.
func lead(sub *subscription.Subscription) string {
	switch {
	case sub.State == subscription.Ended && sub.Renewal == billing.Renewing:
		return "subscription_lead.uncollected"
	case status(sub) == subscription.Active && sub.Renewal == billing.Renewing:
		return "subscription_lead.renewing"
	case sub.HasAccess() && sub.Renewal == billing.Failing:
		return "subscription_lead.failing"
	}
	return "subscription_lead." + status(sub)
}

// isDue reports whether the ways to pay should be in plain sight, and not folded away.
func isDue(v *ui.View, sub *subscription.Subscription, returned bool) bool {
	if sub.Processing || sub.Renewal == billing.Failing || returned {
		return false
	}
	endsSoon := sub.Stopped == "" && sub.PaidUntil.Sub(v.Now) <= subscription.RemindBefore
	return sub.State == subscription.Pending || sub.HasAccess() && endsSoon || sub.Claim == subscription.Declined
}

// paymentStatus names what has become of a payment.
func paymentStatus(p billing.Payment) string {
	switch {
	case p.Dispute == billing.DisputeLost:
		return "charged_back"
	case p.Returned():
		return "refunded"
	case p.Dispute == billing.DisputeOpen:
		return "disputed"
	case p.Refund == billing.RefundOwed || p.RefundFailure != "":
		return "owed"
	case p.Refund != "":
		return "refunding"
	case p.Refunded > 0:
		return "partly_refunded"
	}
	return "paid"
}
