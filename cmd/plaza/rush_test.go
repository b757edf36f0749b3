//go:build unix && e2e

package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"sync"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/infra/db/dbtest"
)

var buyers = flag.Int("buyers", 600, "how many rush for a drop while its servers are killed")

const rushLimit = 3

// rush is a sale through real servers: two on the cluster's services, and otherwise one.
type rush struct {
	*apptest.Site

	t      *testing.T
	config apptest.Config
	seller *apptest.Client
	crowd  []*apptest.Client
	drop   apptest.Drop
	nodes  []*crashing

	mu           sync.Mutex
	acknowledged map[string]string // what each order was said to be, by its id
}

func newRush(t *testing.T, buyers int, opts ...apptest.Option) *rush {
	t.Helper()
	r := &rush{t: t, acknowledged: map[string]string{}}
	r.Site = apptest.Start(t, append(opts, apptest.WithoutWorkers, func(c *apptest.Config) {
		c.BaseURL = "http://plaza.test"
		r.config = *c
	})...)
	r.seller, r.crowd = r.Seller("sam"), r.Crowd(buyers)
	// Each variant is wanted more often than it exists, and no stock is a multiple of a quantity.
	small, medium, large := buyers/60*6+1, buyers/24*6+1, buyers/12*6+1
	r.drop = r.seller.Sell(small+medium+large, apptest.Sizes(small, medium, large),
		apptest.JSON{"max_per_buyer": rushLimit, "shipping": true, "pay_within_seconds": 86400})

	r.nodes = []*crashing{{answered: make(chan struct{}, buyers)}}
	if os.Getenv("PLAZA_DATABASE_URL") != "" && r.config.RedisURL != "" {
		r.nodes = append(r.nodes, &crashing{answered: make(chan struct{}, buyers)})
	}
	return r
}

// run has everybody buy, and returns how often a server was killed meanwhile.
func (r *rush) run(lives int) (kills int) {
	must(r.t, r.Stop())
	done, started, counts := make(chan struct{}), sync.WaitGroup{}, make([]int, len(r.nodes))
	started.Add(len(r.nodes))
	go func() {
		defer close(done)
		if started.Wait(); r.t.Failed() {
			return
		}
		const connections = 48
		apptest.Together(connections, func(first int) {
			for i := first; i < len(r.crowd); i += connections {
				r.buy(i)
			}
		})
	}()
	apptest.Together(len(r.nodes), func(i int) {
		counts[i] = r.keepKilling(r.nodes[i], 3*len(r.crowd)/(lives+i)/len(r.nodes), sync.OnceFunc(started.Done), done)
	})
	r.Restart()
	for _, n := range counts {
		kills += n
	}
	return kills
}

func (r *rush) keepKilling(node *crashing, answersPerLife int, started func(), done <-chan struct{}) (kills int) {
	config := r.config
	if len(r.nodes) > 1 {
		config.Data = r.t.TempDir()
	}
	defer started()
	for ; ; kills++ {
		s, err := startServer(config.Data, environment(config))
		if err != nil {
			r.t.Error(err)
			return kills
		}
		node.address.Store(new(s.address()))
		started()
		over := false
		for n := 0; n < answersPerLife && !over; n++ {
			select {
			case <-node.answered:
			case <-done:
				over = true
			}
		}
		s.kill()
		apptest.Contains(r.t, s.wait().Error(), "level=ERROR", false)
		if over {
			return kills
		}
	}
}

// buy asks for two variants at once, through different nodes if there are two, and takes one unit if too few are left.
func (r *rush) buy(i int) {
	buyer := r.crowd[i]
	pass := apptest.As[struct{ Pass string }](r.nodes[i%len(r.nodes)].post(buyer, r.drop.Path()+"/pass", nil)).Pass
	apptest.Together(2, func(side int) {
		node, variant := r.nodes[side%len(r.nodes)], (i+side)%3
		for _, quantity := range []int{1 + (i/3+side*(i/9))%rushLimit, 1} {
			request := apptest.JSON{"pass": pass, "address": apptest.InHangzhou()}
			maps.Copy(request, r.drop.Choose(variant, quantity))
			answer := node.post(buyer, r.drop.Path()+"/orders", request)
			if answer.Status/100 == 2 {
				r.acknowledge(apptest.As[apptest.Order](answer).ID, buyer.Name, r.drop.Variants[variant].Name, quantity)
				return
			}
			if apptest.As[apptest.Problem](answer.Want(409)).Code != "too_few_left" {
				return
			}
		}
	})
}

func (r *rush) acknowledge(order, buyer, variant string, quantity int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.acknowledged[order] = fmt.Sprintln(buyer, variant, quantity)
}

// faults compares the stored orders with the stock, the limit and what the buyers were told.
func (r *rush) faults() (found []string) {
	stored, byVariant, byBuyer := map[string]string{}, map[string]int{}, map[string]int{}
	for _, o := range apptest.All[apptest.Order](r.seller.SignIn(), r.drop.Path()+"/orders") {
		stored[o.ID] = fmt.Sprintln(o.Buyer.Username, o.Variant.Name, o.Quantity)
		byVariant[o.Variant.Name] += o.Quantity
		byBuyer[o.Buyer.Username] += o.Quantity
	}
	if !maps.Equal(stored, r.acknowledged) {
		found = append(found, fmt.Sprintf("the %d stored orders are not the %d that were acknowledged", len(stored),
			len(r.acknowledged)))
	}
	for _, v := range r.drop.Variants {
		if taken := byVariant[v.Name]; taken > v.Stock.Total {
			found = append(found, "oversold "+v.Name)
		} else if taken < v.Stock.Total {
			found = append(found, "undersold "+v.Name)
		}
	}
	for buyer, units := range byBuyer {
		if units > rushLimit {
			found = append(found, fmt.Sprintf("%s has %d units", buyer, units))
		}
	}
	r.t.Logf("%d buyers took %v in %d orders through %d nodes", len(r.crowd), byVariant, len(stored), len(r.nodes))
	return found
}

func TestARushTakesExactlyTheStockOfEachVariantThroughKills(t *testing.T) {
	t.Parallel()
	r := newRush(t, *buyers)
	kills := r.run(4 + *buyers/500)
	t.Logf("%d kills", kills)
	apptest.Equal(t, "it was killed at least three times", kills >= 3, true)
	apptest.Are(t, "faults", r.faults())
	plazaCheck(t, r.config)
}

// The control: a trigger takes the decrement's effect away, and the same rush must notice.
func TestARushWithoutTheDecrementOversellsEachVariant(t *testing.T) {
	t.Parallel()
	r := newRush(t, *buyers/2, apptest.Damaged)
	if dbtest.OnPostgres() {
		r.Exec("CREATE FUNCTION unguard() RETURNS trigger LANGUAGE plpgsql AS " +
			"'BEGIN NEW.free = NEW.total; RETURN NEW; END'")
		r.Exec("CREATE TRIGGER unguard BEFORE UPDATE ON drop_variants FOR EACH ROW EXECUTE FUNCTION unguard()")
	} else {
		r.Exec("CREATE TRIGGER unguard AFTER UPDATE OF held ON drop_variants " +
			"BEGIN UPDATE drop_variants SET free = total; END")
	}
	r.run(2)
	apptest.Are(t, "faults", r.faults(), "oversold S", "oversold M", "oversold L")
}
