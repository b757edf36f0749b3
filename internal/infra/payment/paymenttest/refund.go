package paymenttest

import (
	"net/http"
	"path"
	"slices"
)

// Charge is money that was taken, and what became of it.
type Charge struct {
	Amount  int
	Refunds []Refund
	Dispute string // empty, needs_response, won or lost
}

// Refund is one refund of a charge.
type Refund struct {
	Amount int
	Status string // succeeded, pending or failed
}

// Kept is what the account has of the charge, once its pending refunds have gone.
func (c Charge) Kept() int {
	kept := c.Amount
	for _, r := range c.Refunds {
		if r.Status != "failed" {
			kept -= r.Amount
		}
	}
	if c.contested() {
		kept -= c.Amount
	}
	return kept
}

func (c Charge) contested() bool { return c.Dispute == "needs_response" || c.Dispute == "lost" }

// charge takes a checkout's amount, and returns the intent.
func (s *Stripe) charge(c *Session) string {
	intent := c.intent(len(c.Intents))
	c.Intents, s.charges[intent] = append(c.Intents, intent), &Charge{Amount: c.amount()}
	return intent
}

func (s *Stripe) refund(r *http.Request) (object, string) {
	intent := r.Form.Get("payment_intent")
	switch c := s.charges[intent]; {
	case c == nil:
		return nil, "resource_missing"
	case c.contested():
		return nil, "charge_disputed"
	case c.Kept() == 0:
		return nil, "charge_already_refunded"
	default:
		return s.addRefund(intent, c.Kept()), ""
	}
}

func (s *Stripe) addRefund(intent string, amount int) object {
	refund := Refund{Amount: amount, Status: s.refundStatus}
	s.charges[intent].Refunds = append(s.charges[intent].Refunds, refund)
	s.emit("charge.refunded", object{"object": "charge", "payment_intent": intent})
	return describeRefund(intent, refund)
}

func describeRefund(intent string, r Refund) object {
	o := object{"id": "re_" + intent, "payment_intent": intent, "amount": r.Amount, "status": r.Status}
	if r.Status == "failed" {
		o["failure_reason"] = "expired_or_canceled_card"
	}
	return o
}

func (s *Stripe) listRefunds(r *http.Request) (object, string) {
	intent, list := r.Form.Get("payment_intent"), []object{}
	if s.charges[intent] == nil {
		return nil, "resource_missing"
	}
	for _, refund := range slices.Backward(s.charges[intent].Refunds) {
		list = append(list, describeRefund(intent, refund))
	}
	return object{"data": list}, ""
}

func (s *Stripe) listDisputes(r *http.Request) (object, string) {
	intent, list := r.Form.Get("payment_intent"), []object{}
	if c := s.charges[intent]; c != nil && c.Dispute != "" {
		list = append(list, describeDispute(intent, c))
	}
	return object{"data": list}, ""
}

func describeDispute(intent string, c *Charge) object {
	o := object{"id": "dp_" + intent, "payment_intent": intent, "amount": c.Amount, "status": c.Dispute}
	if c.Dispute == "resolved" {
		o["status"], o["balance_transactions"] = "prevented", []object{{"id": "txn_" + intent, "amount": -c.Amount}}
	}
	return o
}

// Charge returns the charge of an intent.
func (s *Stripe) Charge(intent string) Charge {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := *s.charges[intent]
	c.Refunds = slices.Clone(c.Refunds)
	return c
}

// SetRefundStatus sets how new refunds come out: succeeded, pending or failed.
func (s *Stripe) SetRefundStatus(status string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refundStatus = status
}

// FinishRefund gives the last refund of a checkout's first charge a new status. Even one that has succeeded can fail.
func (s *Stripe) FinishRefund(url, status string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	intent := s.sessions[path.Base(url)].intent(0)
	refunds := s.charges[intent].Refunds
	refunds[len(refunds)-1].Status = status
	s.emit("refund.updated", describeRefund(intent, refunds[len(refunds)-1]))
}

// RefundInDashboard refunds some of a charge, as the operator can.
func (s *Stripe) RefundInDashboard(intent string, amount int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addRefund(intent, amount)
}

// SetDispute opens a charge's dispute with needs_response, or closes it with won, lost or prevented. It takes
// resolved for one that was prevented by giving the buyer the money.
func (s *Stripe) SetDispute(intent, status string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kind := "charge.dispute.closed"
	if status == "needs_response" {
		kind = "charge.dispute.created"
	}
	s.charges[intent].Dispute = status
	s.emit(kind, describeDispute(intent, s.charges[intent]))
}
