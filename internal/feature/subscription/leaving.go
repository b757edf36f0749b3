package subscription

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/subscription/internal/store"
	"plaza/internal/infra/db"
)

var (
	errRefundsOwed = fault.New(fault.Conflict, "refunds_owed",
		"You owe refunds for subscriptions ({count}). Send or record them in the studio, under Income, first.")
	errClaimsOpen = fault.New(fault.Conflict, "claims_unanswered",
		"Members say that they have paid you ({count}). Confirm or decline that in the studio, under Payers, first.")
)

// requireSettled keeps a creator from leaving with a claim that only they can answer, or a refund that only they can
// make.
func requireSettled(ctx context.Context, tx *db.Tx, creator id.ID) error {
	counts, err := store.New(tx).CountPayers(ctx, store.CountPayersParams{CreatorID: creator, Now: tx.Now()})
	if err != nil {
		return fmt.Errorf("count the claims that wait: %w", err)
	}
	if counts.Awaiting > 0 {
		return errClaimsOpen.With("count", counts.Awaiting)
	}
	owed, err := billing.RefundsOwed(ctx, tx, creator, kind)
	if owed > 0 {
		return errRefundsOwed.With("count", owed)
	}
	return err
}

// Losses is what deleting an account would end.
type Losses struct {
	Payers        int64 // members who have paid its owner for time that is not over
	Subscriptions int64 // its owner's own
}

// LossesOnLeaving returns the viewer's.
func (s *Service) LossesOnLeaving(ctx context.Context, v access.Viewer) (Losses, error) {
	q, now := store.New(s.db), s.db.Now().UnixMilli()
	payers, err := q.CountPaidAhead(ctx, store.CountPaidAheadParams{CreatorID: v.ID, Now: now})
	if err != nil {
		return Losses{}, fmt.Errorf("count the payers who have paid time: %w", err)
	}
	own, err := q.CountRunning(ctx, store.CountRunningParams{MemberID: v.ID, Now: now})
	if err != nil {
		return Losses{}, fmt.Errorf("count a member's subscriptions: %w", err)
	}
	return Losses{Payers: payers, Subscriptions: own}, nil
}
