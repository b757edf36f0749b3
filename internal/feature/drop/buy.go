package drop

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/text"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/filter"
	"plaza/internal/infra/captcha"
	"plaza/internal/infra/limit"
)

const (
	// MaxNote is the length of a buyer's note, in characters.
	MaxNote = 1000
	// MaxLapses holds that expired or were cancelled leave a buyer only the waiting list.
	MaxLapses = 2
)

var (
	errNotStarted = fault.New(fault.Conflict, "not_started", "The sale has not started yet.")
	errEnded      = fault.New(fault.Conflict, "ended", "The sale has ended.")
	errSoldOut    = fault.New(fault.Conflict, "sold_out", "Sold out. Join the waiting list in case a unit comes back.")
	errLapses     = fault.New(fault.Conflict, "waiting_list_only",
		"You have let two holds go unpaid, so you can now only join the waiting list.")
	errPrice = fault.New(fault.Conflict, "price_changed",
		"The price has changed from {seen} to {price}, so nothing was ordered. Order again if you still want it.").
		On("price")
	errPass = fault.New(fault.Forbidden, "invalid_pass",
		"This pass was not issued to you for this drop. Ask for a new one.").On("pass")
	errFollowers = fault.New(fault.Forbidden, "followers_only",
		"This drop is for the seller's followers. Follow them first.")
	// ErrPayersOnly refuses someone who pays for none of the seller's tiers.
	ErrPayersOnly = fault.New(fault.Forbidden, "payers_only",
		"This drop is for the seller's paying subscribers. Subscribe first.")
	errUnverified = fault.New(fault.Forbidden, "verified_only",
		"This drop is for members with a verified email or phone. Verify yours in the settings.")
	errNewAccount = fault.New(fault.Forbidden, "account_too_new",
		"This drop is for accounts that are at least {days} days old.")

	attempts = limit.Rule{Name: "order", Count: 1, Per: 5 * time.Second}
	// Many accounts that hammer from one address are blocked. Only attempts that come too
	// soon count, and not a buyer's first few, so their neighbours can still order.
	earlyAttempts    = limit.Rule{Name: "order-slips", Count: 3, Per: time.Minute}
	strikesByBuyer   = limit.Rule{Name: "order-strikes", Count: 20, Per: time.Minute}
	strikesByAddress = limit.Rule{Name: "order-strikes-address", Count: 200, Per: time.Minute}
	buyerBlock       = limit.Rule{Name: "order-block", Count: 1, Per: 2 * time.Minute}
)

// Pass returns what the viewer needs to order. It is issued only while the sale is on.
func (s *Service) Pass(ctx context.Context, v access.Viewer, drop id.ID, proof captcha.Proof) (string, error) {
	sale, refusal, err := s.findForBuyer(ctx, v, drop)
	if err != nil {
		return "", err
	}
	if refusal != nil {
		return "", refusal
	}
	if sale.Captcha {
		if err := s.opts.Captchas.Verify(ctx, proof); err != nil {
			return "", err
		}
	}
	return s.pass(sale.ID, v.ID), nil
}

func (s *Service) pass(drop, buyer id.ID) string {
	mac := hmac.New(sha256.New, s.opts.Secret)
	mac.Write(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(drop)),
		uint64(buyer)))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}

// findForBuyer finds a drop for a buyer, and says why they may not buy from it now.
func (s *Service) findForBuyer(ctx context.Context, v access.Viewer, drop id.ID) (sale *Sale, refusal, err error) {
	if err := v.Require(); err != nil {
		return nil, nil, err
	}
	sale, err = s.sales.Get(ctx, drop)
	if err != nil {
		return nil, nil, err
	}
	seller, visible, err := s.seller(ctx, v, sale, access.ByList)
	if !visible || !sale.facts().SellsTo(seller.Relation) {
		return nil, nil, fault.ErrNotFound.Unless(err)
	}
	refusal = window(s.db.Now().UnixMilli(), sale.StartsAt.UnixMilli(), sale.EndsAt.UnixMilli())
	if refusal != nil {
		return sale, refusal, nil
	}
	refusal, err = s.checkConditions(ctx, v, sale, seller.Relation)
	return sale, refusal, err
}

// checkConditions says which of the seller's conditions the viewer does not meet.
func (s *Service) checkConditions(
	ctx context.Context, v access.Viewer, sale *Sale, rel access.Relation,
) (refusal, err error) {
	if sale.FollowersOnly && !rel.Following && v.ID != sale.SellerID {
		return errFollowers, nil
	}
	if sale.PayersOnly && v.ID != sale.SellerID {
		if pays, err := s.tiers.Pays(ctx, v.ID, sale.SellerID, 0); !pays {
			return ErrPayersOnly, err
		}
	}
	if sale.MinAccountAge == 0 && !sale.VerifiedOnly {
		return nil, nil
	}
	buyer, err := s.accounts.Member(ctx, v.ID)
	if err != nil {
		return nil, err
	}
	if sale.VerifiedOnly && !buyer.Verified {
		return errUnverified, nil
	}
	if s.db.Now().Sub(buyer.JoinedAt) < sale.MinAccountAge {
		return errNewAccount.With("days", int(sale.MinAccountAge/day)), nil
	}
	return nil, nil
}

// Request is what a buyer sends to order.
type Request struct {
	Pass, Note string
	// Price, if given, is the one that the buyer saw. They get no order at another.
	Price *money.Money
}

// Buy gives the viewer a unit, or returns the live order that they have already.
func (s *Service) Buy(
	ctx context.Context, v access.Viewer, drop id.ID, r Request,
) (order *Order, fresh bool, err error) {
	sale, refusal, err := s.findForBuyer(ctx, v, drop)
	if err != nil {
		return nil, false, err
	}
	note, err := s.checkNote(ctx, v, r.Note)
	if err != nil {
		return nil, false, err
	}
	if !hmac.Equal([]byte(r.Pass), []byte(s.pass(drop, v.ID))) {
		return nil, false, errPass.Unless(refusal)
	}
	gw, err := s.gateways.Get(ctx, drop)
	if err != nil {
		return nil, false, err
	}
	answer, err := gw.Ask(ctx, v.ID)
	if err != nil {
		return nil, false, err
	}
	if answer.MayHold[0] {
		if order, err := s.liveOrder(ctx, v, sale); order != nil || err != nil {
			return order, false, err
		}
	}
	if refusal != nil {
		return nil, false, refusal
	}
	if err := s.attempt(v); err != nil || !answer.Open {
		return nil, false, errSoldOut.Unless(err)
	}

	req := &orderRequest{buyer: v.ID, note: note, price: r.Price}
	err = s.submit(ctx, gw, req)
	// A holder's retry, our own failure and a changed price cost no try.
	if !req.fresh && (fault.From(err).Kind != fault.Conflict || errors.Is(err, errPrice)) {
		s.limits.Refund(attempts, v.ID.String())
	}
	if err != nil {
		return nil, false, err
	}
	order, err = s.present(ctx, v, sale, req.order)
	return order, req.fresh, err
}

func (s *Service) checkNote(ctx context.Context, v access.Viewer, typed string) (string, error) {
	note, err := text.Block("note", strings.TrimSpace(typed), MaxNote)
	if err != nil || note == "" {
		return "", err
	}
	err = v.May(access.Publish)
	if err != nil {
		return "", err
	}
	return note, s.filter.Refuse(ctx, filter.Text{Field: "note", Value: note})
}

func (s *Service) liveOrder(ctx context.Context, v access.Viewer, sale *Sale) (*Order, error) {
	records, err := historiesOf(ctx, store.New(s.db), sale.ID, v.ID)
	if err != nil || records[v.ID].live == nil {
		return nil, err
	}
	return s.present(ctx, v, sale, *records[v.ID].live)
}

// attempt applies the limit of one order attempt every few seconds, and blocks a buyer who keeps exceeding it.
func (s *Service) attempt(v access.Viewer) error {
	if s.limits == nil {
		return nil
	}
	buyer, address := v.ID.String(), limit.Address(v.Address)
	err := s.limits.Check(buyerBlock, buyer)
	if err != nil {
		return err
	}
	tooSoon := s.limits.Admit(attempts, v)
	hammering := tooSoon != nil && s.limits.Admit(earlyAttempts, v) != nil
	if hammering && s.limits.Admit(strikesByBuyer, v) == nil && s.limits.Take(strikesByAddress, address) != nil {
		_ = s.limits.Take(buyerBlock, buyer) // it fails only if the block has just begun
	}
	return tooSoon
}
