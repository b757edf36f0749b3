package drop

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/lottery"
	"plaza/internal/core/postal"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/captcha"
	"plaza/internal/infra/db"
)

// MaxEntries keeps a draw's record, which anyone may fetch, under 10 MB.
const MaxEntries = 200_000

var (
	errNotADraw = fault.New(fault.Conflict, "not_a_draw", "This drop is not a draw. Order from it directly.")
	errDrawFull = fault.New(fault.Conflict, "draw_full", "This draw has {max} entries, and can take no more.")
	errFrozen   = fault.New(fault.Conflict, "entries_closed",
		"The entries are closed, so yours stays in the record. You can cancel an order or leave the waiting list.")
)

// Entry is a member's entry in a draw.
type Entry struct {
	Ticket   string // its name in the draw's record
	Variant  Variant
	Quantity int64
	Address  postal.Address // until the draw is made
	Rank     int64          // its place in the draw's order from 1, or 0 until that is made
}

// Enter gives the viewer an entry in a draw. If they have one, it keeps its ticket, and what they chose changes.
func (s *Service) Enter(ctx context.Context, v access.Viewer, drop id.ID, c Choice, proof captcha.Proof) error {
	if err := s.limits.Admit(waitlistChanges, v); err != nil {
		return err
	}
	sale, err := s.admit(ctx, v, drop)
	if err != nil || sale.Mode != Draw {
		return errNotADraw.Unless(err)
	}
	w, err := s.checkChoice(ctx, v, sale, c)
	if err != nil {
		return err
	}
	if err := s.checkCaptcha(ctx, sale, proof); err != nil {
		return err
	}
	return s.transact(ctx, drop, func(l *locked) error { return l.enter(ctx, w) })
}

func (l *locked) enter(ctx context.Context, w wish) error {
	_, unknown := l.variant(w.variant)
	switch {
	case l.drop.Draw == "":
		return errNotADraw
	case l.drop.Draw != drawOpen: // whatever this node's clock says
		return errEnded
	case l.window() != nil:
		return l.window()
	case unknown != nil:
		return unknown
	}
	address, err := encodeAddress(w.address)
	if err != nil {
		return err
	}
	updated, err := l.q.UpdateEntry(ctx, store.UpdateEntryParams{
		DropID: l.drop.ID, MemberID: w.buyer, VariantID: w.variant, Quantity: w.quantity, Address: address,
	})
	switch {
	case err != nil:
		return fmt.Errorf("update the entry: %w", err)
	case updated > 0:
		return nil
	case l.drop.Entries >= MaxEntries:
		return errDrawFull.With("max", MaxEntries)
	}
	err = l.q.InsertEntry(ctx, store.InsertEntryParams{
		ID: l.tx.NewID(), DropID: l.drop.ID, MemberID: w.buyer, Ticket: lottery.NewTicket(), VariantID: w.variant,
		Quantity: w.quantity, Address: address,
	})
	if err != nil {
		return fmt.Errorf("insert the entry: %w", err)
	}
	l.drop.Entries++
	return l.saveDraw(ctx)
}

// Withdraw takes the viewer's entry out of a draw that has not closed. It works for a drop that is now hidden too,
// which is then not found.
func (s *Service) Withdraw(ctx context.Context, v access.Viewer, drop id.ID) error {
	if err := s.limits.Admit(waitlistChanges, v); err != nil {
		return err
	}
	refusal := s.transact(ctx, drop, func(l *locked) error {
		switch {
		case l.drop.Draw == "":
			return errNotADraw
		case !l.takesEntries():
			return errFrozen
		}
		return l.deleteEntry(ctx, v.ID)
	})
	if _, err := s.Peek(ctx, v, drop); err != nil {
		return err
	}
	return refusal
}

func (l *locked) takesEntries() bool { return l.drop.Draw == drawOpen && l.tx.Now() < l.drop.EndsAt }

func (l *locked) deleteEntry(ctx context.Context, member id.ID) error {
	deleted, err := l.q.DeleteEntry(ctx, store.DeleteEntryParams{DropID: l.drop.ID, MemberID: member})
	if err != nil {
		return fmt.Errorf("delete the entry: %w", err)
	}
	l.drop.Entries -= deleted
	return l.saveDraw(ctx)
}

// eraseEntry leaves only the ticket of an entry that the draw's record needs.
func (l *locked) eraseEntry(ctx context.Context, member id.ID) error {
	if l.takesEntries() {
		return l.deleteEntry(ctx, member)
	}
	if err := l.q.DisownEntry(ctx, store.DisownEntryParams{DropID: l.drop.ID, MemberID: member}); err != nil {
		return fmt.Errorf("erase the entry's member: %w", err)
	}
	return nil
}

func (s *Service) entryOf(ctx context.Context, v access.Viewer, d *Drop) (*Entry, error) {
	if d.Mode != Draw {
		return nil, nil
	}
	row, err := store.New(s.db).Entry(ctx, store.EntryParams{DropID: d.ID, MemberID: v.ID})
	if err != nil {
		return nil, db.OrAbsent(fmt.Errorf("read the entry: %w", err), nil)
	}
	entry := &Entry{Ticket: row.Ticket, Variant: d.Variant(row.VariantID), Quantity: row.Quantity}
	if d.Drawn {
		entry.Rank = row.Rank
	}
	entry.Address, err = decodeAddress(row.Address)
	return entry, err
}
