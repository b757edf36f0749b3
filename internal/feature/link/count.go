package link

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/traffic"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/infra/db"
)

// DetailDays is for how long clicks are kept by day. Older ones are kept by month.
const DetailDays = 92

// period is one row of statistics.
type period struct {
	link    id.ID
	day     int64
	monthly bool
}

// count moves a shard's batches into the statistics. Taking them and counting them
// is one transaction, so each click is counted once whichever node does it.
func count(ctx context.Context, q *store.Queries, shard int64) (batches int64, err error) {
	stored, err := q.TakeBatches(ctx, shard)
	if err != nil {
		return 0, fmt.Errorf("take the saved clicks: %w", err)
	}
	tallies := map[period]*tally{}
	for _, encoded := range stored {
		var b batch
		if err := json.Unmarshal([]byte(encoded), &b); err != nil {
			return 0, err
		}
		for c := range slices.Chunk(b.Clicks, clickBytes) {
			k := b.Kinds[binary.BigEndian.Uint32(c[12:])]
			p := period{link: id.ID(binary.BigEndian.Uint64(c)), day: k.Day}
			if tallies[p] == nil {
				tallies[p] = newTally()
			}
			tallies[p].count(k, binary.BigEndian.Uint32(c[8:]))
		}
	}
	for _, p := range slices.SortedFunc(maps.Keys(tallies), func(a, b period) int {
		return cmp.Compare(a.link, b.link)
	}) { // the order of locks
		exists, err := q.AddClicks(ctx, store.AddClicksParams{ID: p.link, Clicks: tallies[p].clicks})
		if err != nil {
			return 0, fmt.Errorf("add to a link's clicks: %w", err)
		}
		if exists == 0 {
			continue
		}
		total := store.AddToTotalParams{LinkID: p.link, Clicks: tallies[p].clicks, Bots: tallies[p].bots}
		total.Visitors, err = addTo(ctx, q, p, tallies[p])
		if err != nil {
			return 0, err
		}
		if err := q.AddToTotal(ctx, total); err != nil {
			return 0, fmt.Errorf("add to a link's total: %w", err)
		}
	}
	return int64(len(stored)), nil
}

// addTo adds a tally to a period whose link is locked, and returns how many visitors the period gained.
func addTo(ctx context.Context, q *store.Queries, p period, t *tally) (visitors int64, err error) {
	row, err := q.Period(ctx, store.PeriodParams{LinkID: p.link, Day: p.day, Monthly: p.monthly})
	if err == nil {
		err = t.add(row.Clicks, row.Bots, row.Detail)
	}
	if err != nil && !db.IsAbsent(err) {
		return 0, err
	}
	detail, err := t.encode()
	if err != nil {
		return 0, err
	}
	next := store.InsertPeriodParams{
		LinkID: p.link, Day: p.day, Monthly: p.monthly, Clicks: t.clicks, Bots: t.bots, Detail: detail,
	}
	if p.monthly {
		next.Visitors = row.Visitors + t.visitors
	} else {
		next.Sketch, next.Visitors = sketch(row.Sketch, t.hashes)
		next.Visitors = min(max(next.Visitors, row.Visitors), t.clicks)
	}
	if err := q.InsertPeriod(ctx, next); err != nil {
		return 0, fmt.Errorf("insert period: %w", err)
	}
	return next.Visitors - row.Visitors, nil
}

// rollUp deletes the visitors' hashes of days that are over, and folds old days into months.
func (s *Service) rollUp(ctx context.Context) error {
	now := s.db.Now()
	// A day's last clicks are saved within a minute.
	over, err := store.New(s.db).OldSalts(ctx, traffic.Day(now.Add(-time.Minute)))
	if err != nil {
		return fmt.Errorf("read old salts: %w", err)
	}
	for _, day := range over {
		err := s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) { return store.New(tx).DropSketches(ctx, day) })
		if err != nil {
			return err
		}
		if err := s.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).DeleteSalt(ctx, day) }); err != nil {
			return err
		}
	}
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		q := store.New(tx)
		old, err := q.OldDays(ctx, traffic.Day(now)-DetailDays)
		if err != nil {
			return 0, fmt.Errorf("list the days to roll up: %w", err)
		}
		slices.SortFunc(old, func(a, b store.OldDaysRow) int { return cmp.Compare(a.LinkID, b.LinkID) })
		for _, each := range old {
			if err := foldDay(ctx, q, each.LinkID, each.Day); err != nil {
				return 0, err
			}
		}
		return int64(len(old)), nil
	})
}

func foldDay(ctx context.Context, q *store.Queries, link id.ID, day int64) error {
	exists, err := q.AddClicks(ctx, store.AddClicksParams{ID: link})
	if err != nil {
		return fmt.Errorf("add clicks: %w", err)
	}
	row, err := q.TakeDay(ctx, store.TakeDayParams{LinkID: link, Day: day})
	if err != nil || exists == 0 {
		return db.OrAbsent(err, nil)
	}
	t := newTally()
	t.visitors = row.Visitors
	if err := t.add(row.Clicks, row.Bots, row.Detail); err != nil {
		return err
	}
	_, err = addTo(ctx, q, period{link: link, day: traffic.Month(day), monthly: true}, t)
	return err
}
