package tier

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/text"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media"
	"plaza/internal/feature/tier/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// The limits on tiers. Lengths are in characters.
const (
	MaxTiers        = 100 // of one creator, the closed ones included
	MaxName         = 80
	MaxDescription  = 2000
	MaxInstructions = 2000
)

var (
	// ErrUnknown refuses a tier that is another member's.
	ErrUnknown   = fault.New(fault.Invalid, "unknown_tier", "No tier of yours has this id.").On("tier_id")
	errNotSeller = fault.New(fault.Forbidden, "tiers_for_sellers",
		"Only sellers can offer tiers. Ask an admin to make you one.")
	errNotYours = fault.New(fault.Forbidden, "not_your_tier", "Only its creator can change a tier.")
	errNoPrice  = fault.New(fault.Invalid, "tier_price_missing", "A tier needs a price above 0.").On("price")
	errTooMany  = fault.New(fault.Invalid, "too_many_tiers", "You may have at most {max} tiers.").With("max", MaxTiers)
	errHasNone  = fault.New(fault.Invalid, "no_tier",
		"You have no tier, so nobody could pay for this. Add one in the studio, or put the post in a paid series.").
		On("visibility")

	edits = limit.Rule{Name: "tier", Count: 120, Per: 10 * time.Minute}
)

// MayUseStripe reports whether a creator's new tiers can be paid through Stripe.
func (s *Service) MayUseStripe(ctx context.Context, creator id.ID) (bool, error) {
	return s.opts.MayUseStripe(ctx, creator)
}

// Check returns a fault unless a creator can make something for the wanted tier, or with 0 for all of theirs.
func (s *Service) Check(ctx context.Context, creator, wanted id.ID) error {
	all, err := s.By(ctx, creator)
	switch {
	case err != nil:
		return err
	case wanted != 0 && !has(all, wanted):
		return ErrUnknown
	case len(all) == 0:
		return errHasNone
	}
	return nil
}

func has(all []*Tier, tier id.ID) bool {
	return slices.ContainsFunc(all, func(t *Tier) bool { return t.ID == tier })
}

// Create gives the viewer a tier with the terms, price, period and payment of t.
func (s *Service) Create(ctx context.Context, v access.Viewer, t Tier) (*Tier, error) {
	if err := s.limits.Admit(edits, v); err != nil || !v.Role.Sells() {
		return nil, errNotSeller.Unless(err)
	}
	t.Creator, t.Version = v.ID, 0
	if err := s.cleanTerms(ctx, v, &t, Terms{}); err != nil {
		return nil, err
	}
	if err := s.cleanPrice(ctx, &t); err != nil {
		return nil, err
	}
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		all, err := by(ctx, tx, v.ID)
		if err != nil || len(all) >= MaxTiers {
			return errTooMany.Unless(err)
		}
		t.ID = tx.NewID()
		err = store.New(tx).InsertTier(ctx, store.InsertTierParams{
			ID: t.ID, CreatorID: v.ID, Amount: t.Price.Amount, Currency: t.Price.Currency, Period: string(t.Period),
			Payment: t.Payment,
		})
		if err != nil {
			return fmt.Errorf("insert a tier: %w", err)
		}
		return s.storeTerms(ctx, tx, &t)
	})
	if err != nil {
		return nil, err
	}
	return s.Peek(ctx, t.ID)
}

// Own returns a tier of the viewer's for editing.
func (s *Service) Own(ctx context.Context, v access.Viewer, tier id.ID) (*Tier, error) {
	t, err := s.Get(ctx, v, tier)
	if err != nil || t.Creator != v.ID {
		return nil, errNotYours.Unless(err)
	}
	return t, nil
}

// Edit lets change alter a tier of the viewer's. A version other than 0 must be the current one.
func (s *Service) Edit(
	ctx context.Context, v access.Viewer, tier id.ID, version int64, change func(*Terms),
) (*Tier, error) {
	if err := s.limits.Admit(edits, v); err != nil {
		return nil, err
	}
	t, err := s.Own(ctx, v, tier)
	if err != nil || version != 0 && version != t.Version {
		return nil, fault.ErrStale.Unless(err)
	}
	old := t.Terms
	change(&t.Terms)
	if old.Closed && !t.Closed && !v.Role.Sells() {
		return nil, errNotSeller
	}
	if err := s.cleanTerms(ctx, v, t, old); err != nil {
		return nil, err
	}
	if err := s.db.Write(ctx, func(tx *db.Tx) error { return s.storeTerms(ctx, tx, t) }); err != nil {
		return nil, err
	}
	return s.Peek(ctx, tier)
}

func (s *Service) cleanPrice(ctx context.Context, t *Tier) (err error) {
	t.Price, err = money.New("price", t.Price.Amount, t.Price.Currency)
	switch {
	case err != nil:
		return err
	case t.Price.Amount == 0:
		return errNoPrice
	case t.Period != Month && t.Period != Year:
		return fault.ErrChoice.On("period").With("choices", "month, year")
	case t.Payment == Stripe:
		return s.opts.CheckStripe(ctx, t.Creator, t.Price)
	case t.Payment != Manual:
		return fault.ErrChoice.On("payment").With("choices", "manual, stripe")
	}
	return nil
}

func (s *Service) cleanTerms(ctx context.Context, v access.Viewer, t *Tier, old Terms) (err error) {
	t.Name, err = text.Line("name", t.Name, MaxName)
	if t.Name == "" {
		return text.ErrBlank.On("name").Unless(err)
	}
	t.Description, err = text.Block("description", strings.TrimSpace(t.Description), MaxDescription)
	if err != nil {
		return err
	}
	t.Instructions, err = text.Block("instructions", strings.TrimSpace(t.Instructions), MaxInstructions)
	if err != nil {
		return err
	}
	if t.PaymentQRID != 0 && t.PaymentQRID != old.PaymentQRID {
		if _, err := s.media.Attachable(ctx, v.ID, t.PaymentQRID, "payment_qr_id", media.Image); err != nil {
			return err
		}
	}
	all, err := by(ctx, s.db, v.ID)
	if err != nil {
		return err
	}
	t.Includes = slices.Compact(slices.Sorted(slices.Values(t.Includes)))
	if slices.ContainsFunc(t.Includes, func(other id.ID) bool { return !has(all, other) }) {
		return ErrUnknown.On("includes")
	}
	return s.screen(ctx, v, t.Terms, old)
}

// screen refuses what the filter would hold, since a tier cannot wait for a moderator. A muted creator can still close
// a tier, as that shows others nothing new.
func (s *Service) screen(ctx context.Context, v access.Viewer, t, old Terms) error {
	if t.Name == old.Name && t.Description == old.Description && t.Instructions == old.Instructions &&
		t.PaymentQRID == old.PaymentQRID && (t.Closed || !old.Closed) {
		return nil
	}
	texts := []filter.Text{
		{Field: "name", Value: t.Name},
		{Field: "description", Value: t.Description},
		{Field: "instructions", Value: t.Instructions},
	}
	verdict, err := s.filter.Screen(ctx, v, texts...)
	if verdict != "" {
		return s.filter.Refuse(ctx, texts...)
	}
	return err
}

func (s *Service) storeTerms(ctx context.Context, tx *db.Tx, t *Tier) error {
	includes := make([]string, len(t.Includes))
	for i, other := range t.Includes {
		includes[i] = other.String()
	}
	updated, err := store.New(tx).SetTerms(ctx, store.SetTermsParams{
		ID: t.ID, Version: t.Version, Name: t.Name, Description: t.Description, Instructions: t.Instructions,
		PaymentQRID: t.PaymentQRID, Includes: strings.Join(includes, ","), Closed: t.Closed,
	})
	if updated == 0 {
		return fault.ErrStale.Unless(err)
	}
	var code []id.ID
	if t.PaymentQRID != 0 {
		code = append(code, t.PaymentQRID)
	}
	if err := s.media.Use(ctx, tx, t.Creator, t.ID, code, media.LinkHolders); err != nil {
		return err
	}
	return s.byCreator.Invalidate(ctx, tx, t.Creator)
}
