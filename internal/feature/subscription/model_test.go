//go:build e2e

package subscription_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"plaza/internal/apptest"
	"plaza/internal/feature/subscription"
	"plaza/internal/infra/payment/paymenttest"
)

// TestMain makes the random walk short and repeatable. -rapid.seed=0 -rapid.checks=300 explores further.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"rapid.seed": "1", "rapid.checks": "20", "rapid.steps": "30", "rapid.nofailfile": "true",
	} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestSubscriptionsFollowAModelWhateverBecomesOfWebhooks(t *testing.T) {
	t.Parallel()
	s, reached := newScene(t, "stripe"), map[string]bool{}
	s.advance(time.Date(2040, 1, 10, 12, 0, 0, 0, time.UTC)) // so that every run meets the same months
	rapid.Check(t, func(t *rapid.T) {
		s.Exec("UPDATE stripe_checks SET due_at = 0") // those of earlier walks
		s.Exec("UPDATE subscriptions SET due_at = 0")
		s.stripe.Events()
		s.amy = s.Crowd(1)[0]
		m := &model{scene: s, reached: reached}
		m.subscribe(t)
		t.Repeat(map[string]func(*rapid.T){
			"subscribe": m.subscribe, "renew": m.renew, "renew again": m.renew, "fail": m.fail, "wait": m.wait,
			"cancel": m.cancel, "use the portal": m.portal, "refund": m.refund, "dispute": m.dispute,
			"decide": m.decide, "refund all": m.refundAll, "look at a checkout": m.lookAtCheckout,
			"wait again": m.wait, "fail again": m.fail,
			"": m.deliver,
		})
		m.sync(t)
	})
	for _, step := range []string{
		"renewed", "recovered", "past_due", "lapsed", "cancelled", "cancelled in the portal", "refunded",
		"refunded in the dashboard", "won", "lost", "subscribed again", "webhooks lost", "webhooks late",
		"checkout abandoned",
	} {
		apptest.Equal(t, "the walk reached "+step, reached[step], true)
	}
}

// model restates the rules as plainly as possible. It changes as things happen at Stripe, whenever Plaza hears of them.
type model struct {
	*scene

	sub                  apptest.Subscription
	checkout             string    // of the latest subscription at Stripe
	billedFrom, billedTo time.Time // its current period
	card                 string    // renewing, failing, ending, or empty once it is cancelled
	periods              []*modelPeriod

	slack   time.Duration // for the site's clock, which runs on while it moves periods up
	urgent  bool          // Stripe must be stopped before anything else happens
	events  []paymenttest.Event
	reached map[string]bool
}

type modelPeriod struct {
	intent      string
	from, until time.Time
	refunded    bool
	owed        bool // its creator refunded it during its dispute
	dispute     string
	suspendedBy *modelPeriod
}

func (p *modelPeriod) counts() bool { return !p.refunded && !p.owed && p.suspendedBy == nil }

func (m *model) paidUntil() (until time.Time) {
	for _, p := range m.periods {
		if p.counts() && p.until.After(until) {
			until = p.until
		}
	}
	return until
}

func (m *model) state() string {
	switch now := m.Clock.Now(); {
	case now.Before(m.paidUntil()):
		return "active"
	case m.card == "failing" && now.Before(m.paidUntil().Add(subscription.Grace)):
		return "past_due"
	}
	return "ended"
}

func only(t *rapid.T, possible bool) {
	if !possible {
		t.Skip("not now")
	}
}

func (m *model) pick(t *rapid.T, fits func(*modelPeriod) bool) *modelPeriod {
	fitting := slices.DeleteFunc(slices.Clone(m.periods), func(p *modelPeriod) bool { return !fits(p) })
	only(t, len(fitting) > 0)
	return fitting[len(fitting)-1-rapid.IntRange(0, len(fitting)-1).Draw(t, "periods back")]
}

func (m *model) charged() {
	intents := m.stripe.Session(m.checkout).Intents
	bought := &modelPeriod{intent: intents[len(intents)-1], from: m.billedFrom, until: m.billedTo}
	m.card, m.periods = "renewing", append(m.periods, bought)
}

func (m *model) subscribe(t *rapid.T) {
	only(t, m.state() == "ended")
	if m.checkout != "" {
		m.sync(t)
		m.reached["subscribed again"] = true
	}
	m.sub = m.amy.Subscribe(m.tier)
	if m.sub.State != "pending" || m.reads(m.amy) {
		t.Fatalf("before paying it is %+v", m.sub)
	}
	// Stripe counts in seconds, and the site's clock runs on.
	m.checkout, m.billedTo = m.sub.CheckoutURL, m.Clock.Now().Truncate(time.Second)
	paidAt := m.billedTo
	m.stripe.SetClock(func() time.Time { return paidAt })
	m.stripe.Pay(m.checkout)
	m.stripe.SetClock(m.Clock.Now)
	m.billedFrom, m.billedTo = m.billedTo, m.billedTo.AddDate(0, 1, 0)
	m.charged()
}

// bill has Stripe try the card at the end of the period, or again.
func (m *model) bill(t *rapid.T, works bool) {
	only(t, m.card == "renewing" || m.card == "failing")
	if m.card == "renewing" {
		m.advance(m.billedTo.Add(time.Hour))
		m.billedFrom, m.billedTo = m.billedTo, m.billedTo.AddDate(0, 1, 0)
	}
	if !m.stripe.Renew(m.checkout, works) {
		t.Fatal("Stripe was told to stop")
	}
}

func (m *model) renew(t *rapid.T) {
	m.bill(t, true)
	m.reached[map[string]string{"renewing": "renewed", "failing": "recovered"}[m.card]] = true
	m.charged()
}

func (m *model) fail(t *rapid.T) {
	m.bill(t, false)
	m.card = "failing"
}

// pass lets time go by, but not past the moment at which Stripe would charge.
func (m *model) pass(t *rapid.T, d time.Duration) {
	to := m.Clock.Now().Add(d)
	only(t, m.card != "renewing" || to.Before(m.billedTo))
	m.advance(to)
}

func (m *model) wait(t *rapid.T) {
	m.pass(t, time.Duration(rapid.SampledFrom([]int{6, 2, 35}).Draw(t, "days"))*day)
	m.urgent = true
}

func (m *model) stop() { m.card, m.urgent = "", true }

func (m *model) cancel(t *rapid.T) {
	only(t, m.card != "")
	m.amy.Change(m.sub, "cancel")
	m.stop()
	m.reached["cancelled"] = true
}

func (m *model) portal(t *rapid.T) {
	only(t, m.card == "renewing" || m.card == "ending" && m.Clock.Now().Before(m.billedTo))
	m.sync(t) // nobody reaches the portal before Plaza knows their customer
	m.stripe.CancelInPortal(m.checkout, m.card == "renewing")
	m.card = map[string]string{"renewing": "ending", "ending": "renewing"}[m.card]
	m.reached["cancelled in the portal"] = true
}

// takeBack moves up the periods that follow a refunded one. It is called once Plaza has heard of the refund.
func (m *model) takeBack(p *modelPeriod) {
	unused := max(0, min(p.until.Sub(p.from), p.until.Sub(m.Clock.Now())))
	for _, other := range m.periods {
		if other != p && other.suspendedBy == p.suspendedBy && !other.from.Before(p.until) {
			other.from, other.until = other.from.Add(-unused), other.until.Add(-unused)
		}
	}
	p.until = p.until.Add(-unused)
}

// refundAll is the creator's: it covers the latest payment, and all time that is not over, suspended or not.
func (m *model) refundAll(t *rapid.T) {
	only(t, m.card != "" || m.state() != "ended" || m.periods[len(m.periods)-1].suspendedBy != nil)
	m.sync(t)
	m.sam.Change(m.sub, "refund")
	for i, p := range m.periods {
		if p.owed || i == len(m.periods)-1 || p.until.After(m.Clock.Now()) {
			p.owed = p.dispute == "needs_response"
			p.refunded = p.refunded || !p.owed && p.dispute != "lost"
		}
	}
	m.reached["refunded"] = true
	m.stop()
}

func (m *model) refund(t *rapid.T) {
	p := m.pick(t, (*modelPeriod).counts)
	leavesGap := p.until.After(m.Clock.Now()) && p.until.Before(m.paidUntil())
	if leavesGap || !strings.Contains(p.intent, m.stripe.Session(m.checkout).ID+"_") {
		m.sync(t) // it stops the subscription that Plaza knows of
	}
	m.stripe.RefundInDashboard(p.intent, 500)
	if leavesGap {
		m.Settle(m.stripe)
		m.takeBack(p)
		m.slack = time.Minute
	}
	p.refunded, m.reached["refunded in the dashboard"] = true, true
	m.stop()
}

// lookAtCheckout opens a checkout and walks away, which changes nothing.
func (m *model) lookAtCheckout(t *rapid.T) {
	only(t, m.state() != "ended" && m.card != "renewing")
	m.sync(t)
	m.scene.checkout(m.sub, rapid.Bool().Draw(t, "once"))
	m.reached["checkout abandoned"] = true
}

func (m *model) dispute(t *rapid.T) {
	p := m.pick(t, func(p *modelPeriod) bool { return p.counts() && p.dispute == "" })
	if p != m.periods[len(m.periods)-1] {
		m.sync(t) // a renewal that Plaza learns of after the dispute is refunded, which has a test of its own
	}
	p.dispute = "needs_response"
	m.stripe.SetDispute(p.intent, p.dispute)
	for _, other := range m.periods {
		if other.counts() {
			other.suspendedBy = p
		}
	}
	m.stop()
}

func (m *model) decide(t *rapid.T) {
	only(t, m.card == "") // or what it restores would push the new subscription's periods back
	p := m.pick(t, func(p *modelPeriod) bool { return p.dispute == "needs_response" })
	p.dispute = rapid.SampledFrom([]string{"won", "lost"}).Draw(t, "verdict")
	m.stripe.SetDispute(p.intent, p.dispute)
	for _, other := range m.periods {
		if other.suspendedBy == p && p.dispute == "won" {
			other.suspendedBy = nil
		}
	}
	m.removeOverlaps()
	m.urgent, m.reached[p.dispute] = true, true
}

// removeOverlaps puts a period that was bought during a dispute after those that have come back.
func (m *model) removeOverlaps() {
	var end time.Time
	for _, p := range slices.SortedFunc(slices.Values(m.periods), func(a, b *modelPeriod) int {
		return a.from.Compare(b.from)
	}) {
		if !p.counts() {
			continue
		}
		if p.from.Before(end) {
			p.from, p.until = end, end.Add(p.until.Sub(p.from))
		}
		end = p.until
	}
}

// deliver decides after each step what becomes of the webhooks so far.
func (m *model) deliver(t *rapid.T) {
	const longestRecheck = 3*day + time.Minute
	switch fate := rapid.SampledFrom([]string{"delivered", "late", "lost"}).Draw(t, "webhooks"); {
	case fate == "late" && !m.urgent:
		m.reached["webhooks late"] = true
	case fate == "lost" && (m.card != "renewing" || m.Clock.Now().Add(longestRecheck).Before(m.billedTo)) && m.recent():
		m.stripe.Events()
		m.pass(t, longestRecheck)
		m.reached["webhooks lost"] = true
		m.compare(t)
	default:
		m.sync(t)
	}
}

// recent reports whether every payment that has changed is still looked at without a webhook.
func (m *model) recent() bool {
	return !slices.ContainsFunc(m.periods, func(p *modelPeriod) bool {
		return (p.refunded || p.dispute != "") && m.Clock.Now().Sub(p.until) > 140*day
	})
}

// sync delivers the new webhooks and a few old ones, in any order.
func (m *model) sync(t *rapid.T) {
	batch := m.stripe.Events()
	m.events = append(m.events, batch...)
	if len(m.events) > 0 {
		batch = append(batch, rapid.SliceOfN(rapid.SampledFrom(m.events), 0, 2).Draw(t, "repeats")...)
	}
	for _, event := range rapid.Permutation(batch).Draw(t, "order") {
		m.Hook(paymenttest.Sign(event.Body, time.Now())).Want(200)
		if rapid.IntRange(0, 3).Draw(t, "pause") == 3 {
			m.reconcile(t)
		}
	}
	m.compare(t)
}

func (m *model) reconcile(t *rapid.T) {
	if err := m.Billing.Reconcile(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func (m *model) compare(t *rapid.T) {
	m.reconcile(t)
	if m.card == "failing" {
		m.Reconcile() // with the job that stops it after the grace
	}
	m.urgent = false
	state := m.state()
	m.reached[state] = true
	if m.card == "failing" && state == "ended" {
		m.card, m.reached["lapsed"] = "", true
	}
	got, renews := m.amy.Subscription(m.sub), m.card == "renewing" || m.card == "failing"
	if got.State != state || got.PaidUntil.Sub(m.paidUntil()).Abs() > m.slack || got.Renews != renews {
		t.Fatalf("it is %+v, want %s until %v with a card that is %q", got, state, m.paidUntil(), m.card)
	}
	if reads := m.reads(m.amy); reads != (state != "ended") {
		t.Fatalf("its member reads: %v, while it is %s", reads, state)
	}
	if atStripe := m.stripe.Session(m.checkout).Subscription; (atStripe == "canceled") != (m.card == "") {
		t.Fatalf("at Stripe it is %s, with a card that is %q", atStripe, m.card)
	}
	m.compareLedger(t, got.Payments)
}

func (m *model) compareLedger(t *rapid.T, payments []apptest.Payment) {
	if len(payments) != len(m.periods) {
		t.Fatalf("it has %d payments for %d charges", len(payments), len(m.periods))
	}
	for i, p := range m.periods {
		want := 500
		if p.refunded || p.dispute == "needs_response" || p.dispute == "lost" {
			want = 0
		}
		balanced := m.Rows("ledger WHERE payment_id = $1 AND type = 'payment' AND "+
			"(SELECT sum(amount) FROM ledger WHERE payment_id = $1) = $2", payments[i].ID, want) == 1
		atStripe := m.stripe.Charge(p.intent).Kept()
		if !balanced || payments[i].Kept.Amount != want || atStripe != want {
			t.Fatalf("of %+v, Stripe keeps %d; want %d there and in the ledger", payments[i], atStripe, want)
		}
	}
}
