package limit

import (
	"errors"
	"net/netip"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/maypok86/otter/v2"
	"go.uber.org/goleak"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/infra/redis/redistest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction(redistest.Lingering)) }

var threeAnHour = Rule{Name: "test", Count: 3, Per: time.Hour}

// newLimiter returns a limiter whose clock moves only when it is set.
func newLimiter(t *testing.T) (*Limiter, *time.Time) {
	now := time.Now()
	l := New(func() time.Time { return now })
	t.Cleanup(l.Close)
	return l, &now
}

// wantAllowance spends all that a key has left.
func wantAllowance(t *testing.T, l *Limiter, rule Rule, key string, want int) {
	t.Helper()
	got := 0
	for got < 100 && l.Take(rule, key) == nil {
		got++
	}
	if got != want {
		t.Errorf("%s was allowed %d times, want %d", key, got, want)
	}
}

func TestAnAllowanceComesBackEvenlyAndNeverPilesUp(t *testing.T) {
	l, now := newLimiter(t)
	wantAllowance(t, l, threeAnHour, "amy", 3)
	*now = now.Add(20 * time.Minute)
	wantAllowance(t, l, threeAnHour, "amy", 1)
	*now = now.Add(100 * time.Hour)
	wantAllowance(t, l, threeAnHour, "amy", 3)
}

func TestARefusalSaysHowLongToWaitAndCostsNothing(t *testing.T) {
	l, now := newLimiter(t)
	wantAllowance(t, l, threeAnHour, "amy", 3)
	*now = now.Add(20*time.Minute - 1500*time.Millisecond)
	for range 10 {
		f := fault.From(l.Take(threeAnHour, "amy"))
		if !errors.Is(f, ErrRate) || f.RetryAfter != 1500*time.Millisecond || f.Args["seconds"] != 2 {
			t.Fatalf("got %+v", *f)
		}
	}
	*now = now.Add(1500 * time.Millisecond)
	wantAllowance(t, l, threeAnHour, "amy", 1)
}

func TestKeysAndRulesAreCountedApart(t *testing.T) {
	l, _ := newLimiter(t)
	wantAllowance(t, l, threeAnHour, "amy", 3)
	wantAllowance(t, l, threeAnHour, "bob", 3)
	wantAllowance(t, l, Rule{Name: "other", Count: 7, Per: time.Hour}, "amy", 7)
}

func TestARefundGivesBackNoMoreThanWasTaken(t *testing.T) {
	l, _ := newLimiter(t)
	wantAllowance(t, l, threeAnHour, "amy", 3)
	l.Refund(threeAnHour, "amy")
	wantAllowance(t, l, threeAnHour, "amy", 1)
	for range 10 {
		l.Refund(threeAnHour, "amy")
	}
	wantAllowance(t, l, threeAnHour, "amy", 3)
}

func TestConcurrentTakersGetExactlyTheAllowance(t *testing.T) {
	l, _ := newLimiter(t)
	var allowed atomic.Int64
	var takers sync.WaitGroup
	for range 50 {
		takers.Go(func() {
			if l.Take(threeAnHour, "amy") == nil {
				allowed.Add(1)
			}
		})
	}
	takers.Wait()
	if allowed.Load() != 3 {
		t.Errorf("%d were allowed", allowed.Load())
	}
}

func TestAdmitCountsByMember(t *testing.T) {
	l, _ := newLimiter(t)
	if err := l.Admit(threeAnHour, access.Viewer{ID: 7}); err != nil {
		t.Fatal(err)
	}
	wantAllowance(t, l, threeAnHour, "7", 2)
}

func TestWithoutLimitsAVisitorMustStillSignIn(t *testing.T) {
	var off *Limiter
	wantAllowance(t, off, threeAnHour, "amy", 100)
	on, _ := newLimiter(t)
	for _, l := range []*Limiter{off, on} {
		if err := l.Admit(threeAnHour, access.Viewer{}); !errors.Is(err, fault.ErrSignIn) {
			t.Errorf("got %v", err)
		}
	}
}

func TestCountersAreBounded(t *testing.T) {
	l, _ := newLimiter(t)
	for key := range maxCounters + 1000 {
		if err := l.Take(threeAnHour, strconv.Itoa(key)); err != nil {
			t.Fatal(err)
		}
	}
	held := any(l.full).(*otter.Cache[counter, time.Time])
	held.CleanUp()
	if n := held.EstimatedSize(); n > maxCounters {
		t.Errorf("%d counters", n)
	}
}

func TestOneCustomerIsOneAddress(t *testing.T) {
	for address, want := range map[string]string{
		"192.0.2.1":           "192.0.2.1",
		"::ffff:192.0.2.1":    "192.0.2.1",
		"2001:db8:0:1:a::b":   "2001:db8:0:1::/64",
		"2001:db8:0:2::1%eth": "2001:db8:0:2::/64",
	} {
		if got := Address(netip.MustParseAddr(address)); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}
