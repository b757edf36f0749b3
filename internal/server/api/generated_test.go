package api_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/openapi"
	"plaza/internal/infra/picture/picturetest"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the generated requests")
	rounds = flag.Int("rounds", 3, "how often the generated requests go through all routes")
)

const triesPerRound = 4

// farewells can end a login, after which every request would get the same refusal.
var farewells = []string{"PUT /me/password", "DELETE /me/devices/{id}", "POST /me/delete", "POST /auth/logout"}

// The site also fails the test if it logs an error, a job fails, or a count is wrong at the end.
func TestGeneratedRequestsNeverGetA500(t *testing.T) {
	t.Parallel()
	for i, role := range []struct {
		name  string
		join  func(site *apptest.Site, name string) *apptest.Client
		reach int // the percentage of routes that must succeed once, or the requests are too wrong to test much
	}{
		{"visitor", func(site *apptest.Site, _ string) *apptest.Client { return site.Visitor() }, 10},
		{"member", (*apptest.Site).Member, 55},
		{"admin", (*apptest.Site).Admin, 75},
	} {
		t.Run(role.name, func(t *testing.T) {
			t.Parallel()
			hooks := newReceiver(t)
			site := apptest.Start(t, apptest.WithoutWorkers, allowLoopback)
			g := generator{
				receiver: hooks.URL + "/hook/",
				Rand:     rand.New(rand.NewPCG(*seed, uint64(i))), now: site.Clock.Now(),
				document: apptest.As[*openapi.Document](site.Visitor().Get("/openapi.json").Want(200)),
			}
			routes := slices.DeleteFunc(g.document.Routes(), func(route string) bool {
				return slices.Contains(farewells, route)
			})
			succeeded := map[string]bool{}
			for round := range *rounds {
				caller := role.join(site, fmt.Sprint("caller", round))
				g.known = furnish(t, site, caller, round)
				if role.name == "admin" {
					tested := hooks.add(caller, "post.published")
					g.known["webhooks"] = []string{tested.ID, hooks.add(caller, "order.paid").ID}
					test := apptest.As[delivery](caller.Do("POST", tested.path()+"/test", nil))
					g.known["deliveries"] = []string{test.ID}
				}
				turns := slices.Repeat(routes, triesPerRound)
				g.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
				for _, route := range append(turns, farewells...) {
					method, path, body := g.request(route)
					answer := caller.Do(method, path, body)
					if answer.Status >= http.StatusInternalServerError {
						t.Errorf("-seed %d: %s %.300s with %.600v: %d %s", *seed, method, path, body,
							answer.Status, answer.Body)
					}
					if answer.Status < http.StatusMultipleChoices {
						succeeded[route] = true
						g.learn(route, answer.Body)
					}
				}
				site.Drain()
			}
			all := len(g.document.Routes())
			if t.Logf("%d of %d routes succeeded", len(succeeded), all); 100*len(succeeded) < role.reach*all {
				t.Errorf("fewer than %d%% of the routes succeeded", role.reach)
			}
		})
	}
}

// furnish gives the caller and a stranger something of everything, and returns the values that name it, by kind.
func furnish(t *testing.T, site *apptest.Site, caller *apptest.Client, round int) map[string][]string {
	known := map[string][]string{}
	add := func(kind string, values ...string) { known[kind] = append(known[kind], values...) }
	stranger, bystander := site.Seller(fmt.Sprint("stranger", round)), site.Crowd(1)[0]
	owners := []*apptest.Client{stranger}
	if caller.Name != "" {
		owners = append(owners, caller)
		add("api-keys", newKey(caller, "read").ID)
		add("messages", stranger.Say(caller, "Hi").ID)
	}
	add("users", bystander.Name)
	for _, owner := range owners {
		photo := owner.Upload("image", picturetest.JPEG(t, 8, 8, 1))
		post := owner.Publish("Title", apptest.JSON{"tags": []string{"go"}, "cover_id": photo.ID})
		add("users", owner.Name)
		add("uploads", photo.ID, owner.Announce("image", 1).ID)
		add("posts", post.ID, post.ID, owner.Publish("Draft", apptest.JSON{"draft": true}).ID)
		add("comments", bystander.Comment(post, "Nice").ID, owner.Comment(post, "Thanks").ID)
		add("links", owner.Shorten("https://example.com/").Code)
		bystander.Follow(owner)
		if owner.Me().Role == "member" {
			continue
		}
		drop := owner.Sell(3)
		add("drops", drop.ID, owner.Sell(1, apptest.JSON{"starts_at": site.Clock.Now().AddDate(0, 1, 0)}).ID)
		add("orders", bystander.Buy(drop).ID)
		tier := owner.AddTier("Supporter")
		paid := owner.Change(bystander.Subscribe(tier), "mark-paid")
		add("tiers", tier.ID)
		add("subscriptions", bystander.Change(paid, "claim-paid").ID)
		add("payments", paid.Payments[0].ID)
		if owner != caller && caller.Name != "" {
			add("subscriptions", caller.Subscribe(tier).ID)
			add("orders", caller.Buy(drop).ID)
			add("pass", caller.Pass(drop))
		}
	}
	return known
}
