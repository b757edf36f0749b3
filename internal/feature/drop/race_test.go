package drop_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop"
	"plaza/internal/infra/captcha"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

// rush has all buyers press at once, again after a 503, and returns what is wrong afterwards.
func rush(t *testing.T, site *apptest.Site, d apptest.Drop, buyers []access.Viewer) (faults []string) {
	t.Helper()
	var won atomic.Int64
	apptest.Together(len(buyers), func(i int) {
		pass, err := site.Drops.Pass(t.Context(), buyers[i], id.OrNone(d.ID), captcha.Proof{})
		for busy := err == nil; busy; time.Sleep(time.Millisecond) {
			var fresh bool
			_, fresh, err = site.Drops.Buy(t.Context(), buyers[i], id.OrNone(d.ID), drop.Request{Pass: pass})
			busy = errors.Is(err, fault.ErrBusy)
			if fresh {
				won.Add(1)
			}
		}
		if err != nil && fault.From(err).Code != "sold_out" {
			t.Error(err)
		}
	})
	if orders := site.Rows("orders"); orders != d.Stock.Total || won.Load() != int64(orders) {
		faults = append(faults, fmt.Sprintf("%d orders and %d winners for %d units", orders, won.Load(), d.Stock.Total))
	}
	mismatches, err := site.Checks.Run(t.Context())
	if len(mismatches) > 0 || err != nil {
		faults = append(faults, fmt.Sprint(mismatches, err))
	}
	return faults
}

// viewers makes members without logins, which are too slow by the thousand.
func viewers(t *testing.T, site *apptest.Site, n int) []access.Viewer {
	t.Helper()
	all := make([]access.Viewer, n)
	err := site.DB.Write(t.Context(), func(tx *db.Tx) error {
		for i := range all {
			all[i].ID = tx.NewID()
			_, err := tx.ExecContext(t.Context(),
				"INSERT INTO members (id, username, username_key, display_name, role, created_at) VALUES ($1, $2, "+
					"$2, $2, 'member', 1)", all[i].ID, fmt.Sprint("b", i))
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestConcurrentBuyersGetExactlyTheStock(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d := site.Seller("sam").Sell(100)
	apptest.Are(t, "faults", rush(t, site, d, viewers(t, site, 5000)))
	apptest.Equal(t, "stock", site.Visitor().Drop(d).Stock, Stock{Total: 100, Held: 100})
}

// Every flush makes a new gate with a queue of its own, as another node would have.
func TestConcurrentBuyersGetExactlyTheStockWhileTheGateIsLost(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d, buyers := site.Seller("sam").Sell(100), viewers(t, site, 500)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() {
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			site.Caches.Flush()
		}
	}()
	apptest.Are(t, "faults", rush(t, site, d, append(buyers, buyers...)))
}

// The control: a trigger takes the decrement's effect away, and the same race must notice.
func TestTheRaceNoticesAnOversellWithoutTheGuard(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Damaged)
	d := site.Seller("sam").Sell(100)
	if dbtest.OnPostgres() {
		site.Exec("CREATE FUNCTION unguard() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.free = NEW.total; " +
			"RETURN NEW; END'")
		site.Exec("CREATE TRIGGER unguard BEFORE UPDATE ON drop_variants FOR EACH ROW EXECUTE FUNCTION unguard()")
	} else {
		site.Exec("CREATE TRIGGER unguard AFTER UPDATE OF held ON drop_variants " +
			"BEGIN UPDATE drop_variants SET free = total; END")
	}
	buyers := viewers(t, site, 400)
	rush(t, site, d, buyers[:200])
	site.Clock.Advance(2 * time.Second) // the gate takes SQL's word
	if faults := rush(t, site, d, buyers[200:]); len(faults) != 2 || site.Rows("orders") <= 100 {
		t.Errorf("%d orders, and noticed %q", site.Rows("orders"), faults)
	}
}

func TestAWrongGateNeitherOversellsNorStrandsStock(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d, crowd := site.Seller("sam").Sell(2), site.Crowd(2)
	crowd[0].Buy(d)
	dbtest.Exec(t, site.DB, "UPDATE drop_variants SET total = 1, free = 0") // behind the gate's back
	crowd[1].Bid(d).Problem(409, "sold_out")
	site.Clock.Advance(2 * time.Second)
	crowd[1].Bid(d).Problem(409, "sold_out")
	dbtest.Exec(t, site.DB, "UPDATE drop_variants SET total = 2, free = 1")
	site.Clock.Advance(2 * time.Second)
	crowd[1].Buy(d)
}

func TestConcurrentPressesOfOneBuyerMakeOneOrder(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d, amy := site.Seller("sam").Sell(5), site.Member("amy")
	apptest.Equal(t, "answers", apptest.Race(30, func(int) *apptest.Response { return amy.Bid(d) }),
		map[int]int{201: 1, 200: 29})
}

func TestAFullQueueAnswersAtOnceAndCostsNoAttempt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits)
	d, amy, buyers := site.Seller("sam").Sell(1000), site.Member("amy"), viewers(t, site, drop.MaxQueued+200)
	holding, release, refused := make(chan struct{}), make(chan struct{}), make(chan struct{}, len(buyers))
	apptest.Together(len(buyers)+2, func(i int) {
		switch i {
		case len(buyers):
			apptest.Equal(t, "hold", site.DB.Write(t.Context(), func(tx *db.Tx) error {
				_, err := tx.ExecContext(t.Context(), "UPDATE drops SET version = version")
				close(holding)
				<-release
				return err
			}), nil)
		case len(buyers) + 1:
			<-refused
			apptest.Equal(t, "Retry-After", amy.Bid(d).Want(503).Header.Get("Retry-After"), "1")
			close(release)
		default:
			<-holding
			pass, err := site.Drops.Pass(t.Context(), buyers[i], id.OrNone(d.ID), captcha.Proof{})
			if err == nil {
				_, _, err = site.Drops.Buy(t.Context(), buyers[i], id.OrNone(d.ID), drop.Request{Pass: pass})
			}
			if err != nil {
				apptest.Equal(t, "refusal", fault.From(err).Code, "busy")
				refused <- struct{}{}
			}
		}
	})
	amy.Buy(d)
}

func TestConcurrentPaymentsAndExpiryKeepTheStockWhole(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, crowd := site.Seller("sam"), site.Crowd(40)
	d := seller.Sell(20, JSON{"pay_within_seconds": 60})
	orders := apptest.Pluck(crowd[:20], func(c *apptest.Client) apptest.Order { return c.Buy(d) })
	site.Clock.Advance(time.Minute)
	apptest.Together(41, func(i int) {
		switch {
		case i < 20:
			if state := seller.Act(orders[i], "mark-paid").State; state != "paid" && state != "refunding" {
				t.Errorf("a paid order is %s", state)
			}
		case i < 40:
			crowd[i].Bid(d)
		default:
			site.Drain()
		}
	})
	stock := seller.Drop(d).Stock
	apptest.Are(t, "free, and owed", []int{stock.Free, site.Rows("orders WHERE owed")}, 0, stock.Held)
}
