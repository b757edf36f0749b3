package drop

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/lottery"
	"plaza/internal/core/page"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
)

// The steps of a draw, as they are stored. Each is taken under the drop's lock, so after a crash the next job finds
// where to go on.
const (
	drawOpen    = "open"    // it takes entries
	drawRanking = "ranking" // they are frozen, and are being put into the waiting lists in the order of the draw
	drawServing = "serving" // the seed is public, and the first in line are being given their orders
	drawDone    = "drawn"
)

const (
	// DrawLinesOpen is how long after a draw units that come back still go to the next in its order.
	DrawLinesOpen = 30 * day

	ranksPerWrite = 250
	// ranksPerJob lets other deadlines have the worker during a large draw.
	ranksPerJob = 10_000
)

func isDrawn(step string) bool { return step == drawServing || step == drawDone }

func closesAt(draw bool, endsAt time.Time) time.Time {
	if draw {
		return endsAt.Add(DrawLinesOpen)
	}
	return endsAt
}

func (l *locked) saveDraw(ctx context.Context) error {
	d := l.drop
	err := l.q.SetDraw(ctx, store.SetDrawParams{ID: d.ID, Draw: d.Draw, Entries: d.Entries, Ranked: d.Ranked})
	if err != nil {
		return fmt.Errorf("store the draw's progress: %w", err)
	}
	return l.tallyChanged(ctx)
}

func (l *locked) freezeEntries(ctx context.Context) error {
	if l.drop.Draw != drawOpen || l.takesEntries() {
		return nil
	}
	l.drop.Draw = drawRanking
	return l.saveDraw(ctx)
}

// rankEntries works out the order, which takes no lock and is the same each time, and stores the next part of it.
func (s *Service) rankEntries(ctx context.Context, frozen store.Drop) error {
	order, err := s.drawOrder(ctx, frozen)
	if err != nil {
		return err
	}
	from := int(frozen.Ranked)
	end := min(from+ranksPerJob, len(order))
	for overtaken := false; ; from += ranksPerWrite {
		to := min(from+ranksPerWrite, end)
		err := s.job(ctx, frozen.ID, func(l *locked) error {
			overtaken = l.drop.Draw != drawRanking || l.drop.Ranked != int64(from)
			if overtaken { // by another worker with the same job, who goes on
				return nil
			}
			if err := l.lineUp(ctx, order[from:to]); err != nil {
				return err
			}
			switch to {
			case len(order):
				return l.startServing(ctx)
			case end:
				return s.outbox.Emit(ctx, l.tx, dropDue{Drop: frozen.ID})
			}
			return nil
		})
		if err != nil || overtaken || to == end {
			return err
		}
	}
}

// drawOrder returns the ids of the entries as they are drawn.
func (s *Service) drawOrder(ctx context.Context, frozen store.Drop) ([]id.ID, error) {
	rows, err := store.New(s.db).Tickets(ctx, frozen.ID)
	if err != nil {
		return nil, fmt.Errorf("read the entries: %w", err)
	}
	entries := make(map[string]id.ID, len(rows))
	for _, row := range rows {
		entries[row.Ticket] = row.ID
	}
	return id.Map(lottery.Order(frozen.Seed, ticketsOf(rows)), func(t string) id.ID { return entries[t] }), nil
}

func ticketsOf(rows []store.TicketsRow) []string {
	tickets := make([]string, len(rows))
	for i, row := range rows {
		tickets[i] = row.Ticket
	}
	return tickets
}

// lineUp gives entries the next ranks, and with them their places in the waiting lists, where their addresses move too.
func (l *locked) lineUp(ctx context.Context, entries []id.ID) error {
	before := l.drop.Ranked
	for _, entry := range entries {
		l.drop.Ranked++
		if err := l.q.RankEntry(ctx, store.RankEntryParams{ID: entry, Rank: l.drop.Ranked}); err != nil {
			return fmt.Errorf("rank an entry: %w", err)
		}
	}
	variants, err := l.q.LineUpEntries(ctx, store.LineUpEntriesParams{DropID: l.drop.ID, After: before})
	if err != nil {
		return fmt.Errorf("put entries into the waiting lists: %w", err)
	}
	if err := l.countWaiters(1, variants...); err != nil {
		return err
	}
	err = l.q.EraseEntryAddresses(ctx, store.EraseEntryAddressesParams{DropID: l.drop.ID, After: before})
	if err != nil {
		return fmt.Errorf("erase the entries' addresses: %w", err)
	}
	return l.saveDraw(ctx)
}

// startServing hands the whole stock to the waiting lists.
func (l *locked) startServing(ctx context.Context) error {
	l.drop.Draw = drawServing
	for _, v := range l.variants {
		v.returned = v.stock.Free
	}
	return l.saveDraw(ctx)
}

// drawFinished says that every winner of a draw has their order.
type drawFinished struct {
	Drop id.ID `json:"drop"`
}

func (drawFinished) Topic() string { return "drop.drawn" }

// finishDraw is called whenever nothing is left to hand out.
func (l *locked) finishDraw(ctx context.Context) error {
	if l.drop.Draw != drawServing {
		return nil
	}
	l.drop.Draw = drawDone
	if err := l.saveDraw(ctx); err != nil {
		return err
	}
	if l.tx.Now() >= l.drop.ClosesAt { // its seller has left, so nobody has won
		return l.scheduleClosing(ctx)
	}
	return l.service.outbox.Emit(ctx, l.tx, drawFinished{Drop: l.drop.ID})
}

// tellThoseNotDrawn notifies everyone who is left in the waiting lists. Each notification has its entry's id, so a job
// that starts again sends none twice.
func (s *Service) tellThoseNotDrawn(ctx context.Context, e drawFinished) error {
	sale, err := s.sales.Get(ctx, e.Drop)
	if sale == nil {
		return err
	}
	return page.Walk(func(last store.WaitersRow) ([]store.WaitersRow, error) {
		return store.New(s.db).Waiters(ctx, store.WaitersParams{
			DropID: e.Drop, Variant: int64(last.VariantID), Position: last.Position, N: notifyBatch,
		})
	}, func(waiters []store.WaitersRow) error {
		return notify.SendEach(ctx, s.notify, waiters, func(tx *db.Tx, w store.WaitersRow) notify.Notice {
			return notify.Notice{
				ID: w.ID, Kind: notDrawnKind, Recipient: w.MemberID, Actor: sale.SellerID, Subject: e.Drop,
				At: tx.Now(),
			}
		})
	})
}

// Record returns the record of a draw. It is shared, and must not be modified.
func (s *Service) Record(ctx context.Context, v access.Viewer, drop id.ID) (*lottery.Record, error) {
	d, err := s.Peek(ctx, v, drop)
	if err != nil || d.Mode != Draw {
		return nil, fault.ErrNotFound.Unless(err)
	}
	if !d.Drawn {
		return &lottery.Record{Commitment: d.Commitment, Entries: []string{}, Order: []string{}}, nil
	}
	if err := budget.Expect(ctx, int(d.Entries)*bytesPerEntry); err != nil {
		return nil, err
	}
	return s.records.Get(ctx, drop)
}

// loadRecord gives the order as it was stored and served. Working it out again would hide a fault from those who check.
func (s *Service) loadRecord(ctx context.Context, drop id.ID) (*lottery.Record, error) {
	q := store.New(s.db)
	seed, err := q.Seed(ctx, drop)
	if err != nil {
		return nil, fmt.Errorf("read the seed: %w", err)
	}
	rows, err := q.Tickets(ctx, drop)
	if err != nil {
		return nil, fmt.Errorf("read the entries: %w", err)
	}
	record := &lottery.Record{
		Commitment: lottery.Commit(seed), Seed: seed, Entries: ticketsOf(rows), Order: ticketsOf(rows),
	}
	slices.Sort(record.Entries)
	return record, nil
}

// bytesPerEntry is about what a ticket takes in a record's two lists, in memory or as JSON.
const bytesPerEntry = 56

func recordBytes(r *lottery.Record) int { return 256 + bytesPerEntry*len(r.Entries) }
