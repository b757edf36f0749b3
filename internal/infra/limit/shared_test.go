package limit

import (
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/apptest/wire"
	"plaza/internal/core/fault"
	"plaza/internal/infra/redis/redistest"
)

func twoNodes(t *testing.T, site *redistest.Site, address string) (a, b *Limiter, now *time.Time) {
	a, now = newLimiter(t)
	b = New(func() time.Time { return *now })
	t.Cleanup(b.Close)
	a.Share(site.NodeAt(address, nil))
	b.Share(site.NodeAt(address, nil))
	return a, b, now
}

func TestNodesShareOneAllowance(t *testing.T) {
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		a, b, now := twoNodes(t, site, site.URL)
		wantAllowance(t, a, threeAnHour, "amy", 3)
		if wait := fault.From(b.Check(threeAnHour, "amy")).RetryAfter; wait != 20*time.Minute {
			t.Errorf("the other node says to wait %v", wait)
		}
		for range 5 { // refusals cost nothing on the node that gives them either
			wantAllowance(t, b, threeAnHour, "amy", 0)
		}
		wantAllowance(t, b, threeAnHour, "bob", 3)
		a.Refund(threeAnHour, "amy")
		if err := b.Check(threeAnHour, "amy"); err != nil {
			t.Errorf("after a refund: %v", err)
		}
		wantAllowance(t, b, threeAnHour, "amy", 1)
		*now = now.Add(40 * time.Minute)
		wantAllowance(t, b, threeAnHour, "amy", 2)
	})
}

func TestConcurrentTakersOnTwoNodesGetExactlyTheAllowance(t *testing.T) {
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		a, b, _ := twoNodes(t, site, site.URL)
		var allowed atomic.Int32
		var taking sync.WaitGroup
		for i := range 200 {
			taking.Go(func() {
				if []*Limiter{a, b}[i%2].Take(Rule{Name: "race", Count: 70, Per: time.Hour}, "amy") == nil {
					allowed.Add(1)
				}
			})
		}
		if taking.Wait(); allowed.Load() != 70 {
			t.Errorf("%d were allowed", allowed.Load())
		}
	})
}

func TestALimitOutlivesRedis(t *testing.T) {
	if os.Getenv("PLAZA_REDIS_URL") == "" {
		t.Skip("this test needs PLAZA_REDIS_URL; see scripts/services")
	}
	site := redistest.NewSite(t, os.Getenv("PLAZA_REDIS_URL"))
	line := wire.To(t, site.URL)
	a, b, _ := twoNodes(t, site, line.URL)
	wantAllowance(t, a, threeAnHour, "amy", 3)
	line.Cut()
	wantAllowance(t, a, threeAnHour, "amy", 0)
	wantAllowance(t, b, threeAnHour, "amy", 3)
}
