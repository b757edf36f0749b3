package paymenttest

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
)

func (s *Stripe) refund(r *http.Request) (object, string) {
	c := s.sessions[strings.TrimPrefix(r.Form.Get("payment_intent"), "pi_")]
	switch {
	case c == nil || !c.Paid:
		return nil, "resource_missing"
	case slices.ContainsFunc(c.Refunds, func(status string) bool { return status != "failed" }):
		return nil, "charge_already_refunded"
	}
	c.Refunds = append(slices.Clone(c.Refunds), s.refundStatus)
	return describeRefund(c, len(c.Refunds)-1), ""
}

func (s *Stripe) fetchRefund(r *http.Request) (object, string) {
	session, number, _ := strings.Cut(r.PathValue("id"), "_")
	i, err := strconv.Atoi(number)
	if c := s.sessions[session]; c != nil && err == nil && i < len(c.Refunds) {
		return describeRefund(c, i), ""
	}
	return nil, "resource_missing"
}

func describeRefund(c *Session, i int) object {
	o := object{"id": fmt.Sprintf("%s_%d", c.ID, i), "status": c.Refunds[i], "metadata": object{"plaza_order": c.Order}}
	if c.Refunds[i] == "failed" {
		o["failure_reason"] = "expired_or_canceled_card"
	}
	return o
}

// SetRefundStatus sets how new refunds come out: succeeded, pending or failed.
func (s *Stripe) SetRefundStatus(status string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refundStatus = status
}

// FinishRefund gives a checkout's pending refund its status.
func (s *Stripe) FinishRefund(url, status string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.sessions[path.Base(url)]
	last := len(c.Refunds) - 1
	c.Refunds = append(slices.Clone(c.Refunds[:last]), status)
	s.emit("refund.updated", describeRefund(c, last))
}
