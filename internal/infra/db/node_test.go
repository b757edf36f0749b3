package db_test

import (
	"strings"
	"testing"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

// stoppedAt gives a process a clock that stands still, under which two that
// shared a node number would make the very same ids.
func stoppedAt(opts db.Options, now *time.Time) db.Options {
	opts.Now = func() time.Time { return *now }
	return opts
}

// ledger remembers ids, and fails the test when one comes again.
type ledger map[id.ID]bool

func (l ledger) draw(t *testing.T, database *db.DB) {
	t.Helper()
	repeats := 0
	err := database.Write(t.Context(), func(tx *db.Tx) error {
		for range 10_000 { // runs ahead of a stopped clock
			next := tx.NewID()
			if l[next] {
				repeats++
			}
			l[next] = true
		}
		return nil
	})
	if repeats > 0 || err != nil {
		t.Errorf("%d ids were repeated, %v", repeats, err)
	}
}

func renew(t *testing.T, database *db.DB) {
	t.Helper()
	if err := database.Renew(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestNoIDRepeatsAcrossRestartsWhateverTheClockDid(t *testing.T) {
	now, ids := time.Now(), ledger{}
	opts := stoppedAt(options(t), &now)
	for _, step := range []time.Duration{0, 0, time.Millisecond, -time.Hour, time.Hour, 3 * time.Millisecond} {
		now = now.Add(step)
		database := dbtest.Open(t, opts)
		ids.draw(t, database)
		mustClose(t, database)
	}
}

func TestANumberIsFreeAgainAfterClose(t *testing.T) {
	now := time.Now()
	opts := stoppedAt(options(t), &now)
	mustClose(t, dbtest.Open(t, opts))
	now = now.Add(time.Second)
	if number := dbtest.Open(t, opts).Lease().Node; number != 0 {
		t.Errorf("got number %d", number)
	}
}

func TestARenewedNumberIsNotGivenAway(t *testing.T) {
	now := time.Now()
	opts := stoppedAt(options(t), &now)
	first := dbtest.Open(t, opts)
	for range 3 {
		now = now.Add(db.NodeLease - time.Second)
		renew(t, first)
	}
	if second := dbtest.Open(t, opts); second.Lease().Node == first.Lease().Node {
		t.Error("two processes have one number")
	}
}

func TestAProcessThatSleptThroughItsLeaseRepeatsNoIDAndTakesANewNumber(t *testing.T) {
	now, ids := time.Now(), ledger{}
	opts := stoppedAt(options(t), &now)
	sleeper := dbtest.Open(t, opts)
	now = now.Add(time.Hour)
	heir := dbtest.Open(t, opts)
	if heir.Lease().Node != sleeper.Lease().Node {
		t.Fatal("the lapsed number was not reused")
	}
	ids.draw(t, heir)
	ids.draw(t, sleeper)

	renew(t, sleeper)
	if heir.Lease().Node == sleeper.Lease().Node {
		t.Error("two processes have one number")
	}
	ids.draw(t, sleeper)
	ids.draw(t, heir)
}

func TestClosingAfterALostLeaseDoesNotFreeTheHeirsNumber(t *testing.T) {
	now := time.Now()
	opts := stoppedAt(options(t), &now)
	sleeper := dbtest.Open(t, opts)
	now = now.Add(time.Hour)
	heir := dbtest.Open(t, opts)
	mustClose(t, sleeper)
	if third := dbtest.Open(t, opts); third.Lease().Node == heir.Lease().Node {
		t.Error("two processes have one number")
	}
}

func TestALeaseDoesNotShrinkWhenTheClockStepsBack(t *testing.T) {
	now := time.Now()
	database := dbtest.Open(t, stoppedAt(options(t), &now))
	until := database.Lease().Until
	// A real step moves the wall time alone, which a monotonic reading would hide.
	if strings.Contains(until.String(), "m=") {
		t.Errorf("the lease ends at %v, which has a monotonic reading", until)
	}
	now = now.Add(-time.Hour)
	renew(t, database)
	stored := dbtest.Count(t, database, "SELECT count(*) FROM nodes WHERE expires_at = $1", until.UnixMilli())
	if stored != 1 {
		t.Errorf("the lease now ends at %v, not %v", database.Lease().Until, until)
	}
	ledger{}.draw(t, database)
}

func TestAClockThatWasNeverSetIsRefused(t *testing.T) {
	_, err := db.Open(t.Context(), stoppedAt(options(t), new(time.Unix(86_400*100, 0))))
	if err == nil || !strings.Contains(err.Error(), "clock says 1970") {
		t.Errorf("got %v", err)
	}
}
