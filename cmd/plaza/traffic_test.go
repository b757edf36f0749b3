//go:build unix && e2e

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/apptest"
)

// traffic is members who post, like, comment, follow, write and buy while servers
// fail, and who remember what was acknowledged.
type traffic struct {
	t       *testing.T
	creator *apptest.Client
	posts   []apptest.Post
	drops   []apptest.Drop
	actors  []*actor
	between func(*actor) // runs after each write, if it is set

	nodes    atomic.Pointer[[]string]
	answered atomic.Int64
	failed   atomic.Int64 // requests that had no answer, or a 503
	stopping atomic.Bool
	running  sync.WaitGroup
}

type actor struct {
	*apptest.Client

	traffic *traffic
	random  *rand.Rand
	serial  int

	posts     map[string]string // titles by id
	comments  []string
	liked     map[string]bool
	following bool
	said      []string
	orders    []string
	tried     int  // drops
	alerted   bool // to the creator's posts
}

const trafficActors, trafficStock = 8, 5

// newTraffic needs a site that still runs. The same seed makes each actor choose the same.
func newTraffic(t *testing.T, site *apptest.Site, seed uint64, drops int) *traffic {
	t.Helper()
	tr := &traffic{t: t, creator: site.Seller("creator")}
	for i := range 3 {
		tr.posts = append(tr.posts, tr.creator.Publish(fmt.Sprint("Hot ", i)))
	}
	for range drops {
		tr.drops = append(tr.drops, tr.creator.Sell(trafficStock, apptest.JSON{"pay_within_seconds": 7200}))
	}
	for i, member := range site.Crowd(trafficActors) {
		member.Say(tr.creator, "Hello")
		tr.creator.Say(member, "Hello") // or the member could not write again
		tr.actors = append(tr.actors, &actor{
			Client: member, traffic: tr, random: rand.New(rand.NewPCG(seed, uint64(i))), posts: map[string]string{},
			liked: map[string]bool{},
		})
	}
	return tr
}

// aim sends requests to these servers from now on.
func (tr *traffic) aim(addresses ...string) { tr.nodes.Store(&addresses) }

func (tr *traffic) start() {
	tr.t.Cleanup(tr.stop)
	for _, a := range tr.actors {
		tr.running.Go(func() {
			for acts := []func(){
				a.publish, a.like, a.like, a.like, a.comment, a.follow, a.write, a.buy,
			}; !tr.stopping.Load(); {
				a.serial++
				if acts[a.random.IntN(len(acts))](); tr.between != nil {
					tr.between(a)
				}
			}
		})
	}
}

// pass waits until so many more writes are acknowledged.
func (tr *traffic) pass(writes int) {
	tr.t.Helper()
	enough := tr.answered.Load() + int64(writes)
	eventually(tr.t, "writes to be acknowledged", func() bool { return tr.answered.Load() >= enough })
}

func (tr *traffic) stop() {
	tr.stopping.Store(true)
	tr.running.Wait()
}

func answered(r *apptest.Response) bool {
	return r.Status != 0 && r.Status != http.StatusServiceUnavailable
}

// try sends a request once, and returns nil if no server could answer it.
func (a *actor) try(method, path string, body any) *apptest.Response {
	nodes := *a.traffic.nodes.Load()
	r := a.Via(nodes[rand.IntN(len(nodes))]).Try(method, path, body)
	if !answered(r) {
		a.traffic.failed.Add(1)
		time.Sleep(5 * time.Millisecond)
		return nil
	}
	a.traffic.answered.Add(1)
	return r
}

// insist repeats a request that is safe to repeat until it is answered.
func (a *actor) insist(method, path string, body any) *apptest.Response {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if r := a.try(method, path, body); r != nil {
			return r
		}
	}
	a.traffic.stopping.Store(true)
	return a.Via((*a.traffic.nodes.Load())[0]).Do(method, path, body) // which reports it
}

func (a *actor) hotPost() apptest.Post { return a.traffic.posts[a.random.IntN(len(a.traffic.posts))] }

func (a *actor) publish() {
	title := fmt.Sprintf("%sx%dx", a.Name, a.serial)
	if r := a.try("POST", "/posts", apptest.JSON{"title": title, "body": "Some words."}); r != nil {
		a.posts[apptest.As[apptest.Post](r.Want(http.StatusCreated)).ID] = title
	}
}

func (a *actor) comment() {
	r := a.try("POST", a.hotPost().Path()+"/comments", apptest.JSON{"body": fmt.Sprint("Comment ", a.serial)})
	if r != nil {
		a.comments = append(a.comments, apptest.As[apptest.Comment](r.Want(http.StatusCreated)).ID)
	}
}

var toggle = map[bool]string{false: "PUT", true: "DELETE"}

func (a *actor) like() {
	p := a.hotPost()
	a.insist(toggle[a.liked[p.ID]], p.Path()+"/like", nil).Want(http.StatusOK)
	a.liked[p.ID] = !a.liked[p.ID]
}

func (a *actor) follow() {
	a.insist(toggle[a.following], a.traffic.creator.Path()+"/follow", nil).Want(http.StatusNoContent)
	a.following = !a.following
}

func (a *actor) write() {
	body := fmt.Sprint("message-", a.serial)
	a.insist("POST", a.traffic.creator.ConversationPath()+"/messages", apptest.JSON{"body": body, "client_key": body})
	a.said = append(a.said, body)
}

func (a *actor) buy() {
	if a.tried == len(a.traffic.drops) {
		return
	}
	d := a.traffic.drops[a.tried]
	a.tried++
	answer := apptest.As[struct{ Pass, ID, Code string }](a.insist("POST", d.Path()+"/pass", nil))
	if answer.Pass != "" {
		answer = apptest.As[struct{ Pass, ID, Code string }](
			a.insist("POST", d.Path()+"/orders", apptest.JSON{"pass": answer.Pass}))
	}
	if answer.ID != "" {
		a.orders = append(a.orders, answer.ID)
	} else {
		apptest.Equal(a.traffic.t, "refusal", answer.Code, "sold_out")
	}
}

// verify asks a server whose jobs are done for every acknowledged write, and for its one effect.
func (tr *traffic) verify(address string) {
	tr.t.Helper()
	creator := tr.creator.Via(address)
	var comments, orders []string
	for _, p := range tr.posts {
		likes := 0
		for _, a := range tr.actors {
			eventually(tr.t, a.Name+"'s like", func() bool {
				return a.Via(address).Read(p).Viewer.Liked == a.liked[p.ID]
			})
			if a.liked[p.ID] {
				likes++
			}
		}
		written := apptest.All[apptest.Comment](creator, p.Path()+"/comments?limit=50")
		comments = append(comments, apptest.Pluck(written, func(c apptest.Comment) string { return c.ID })...)
		eventually(tr.t, "exact counts", func() bool {
			return creator.Read(p).Counts == apptest.PostCounts{Likes: likes, Comments: len(written)}
		})
	}
	for _, d := range tr.drops {
		placed := apptest.All[apptest.Order](creator, d.Path()+"/orders")
		orders = append(orders, apptest.Pluck(placed, func(o apptest.Order) string { return o.ID })...)
	}
	var noticed, bought []string
	for _, n := range apptest.All[apptest.Notification](creator, "/notifications?limit=50") {
		if n.Kind == "comment" {
			noticed = append(noticed, n.CommentID)
		}
	}
	apptest.Are(tr.t, "comments that the author was told of", sorted(noticed), sorted(comments)...)
	followers := creator.Usernames(creator.Path() + "/followers")
	for _, a := range tr.actors {
		bought = append(bought, a.orders...)
		apptest.Are(tr.t, "lost comments",
			slices.DeleteFunc(a.comments, func(id string) bool { return slices.Contains(comments, id) }))
		apptest.Equal(tr.t, a.Name+" follows", slices.Contains(followers, a.Name), a.following)
		said := apptest.Pluck(creator.Messages(a.Client), func(m apptest.Message) string { return m.Body })
		apptest.Are(tr.t, "messages", sorted(said), sorted(append(a.said, "Hello", "Hello"))...)
		for id, title := range a.posts {
			apptest.Equal(tr.t, "title", creator.Read(apptest.Post{ID: id}).Title, title)
			eventually(tr.t, title+" in search", func() bool {
				return slices.Equal(creator.Titles("/search?q="+title), []string{title})
			})
		}
	}
	apptest.Are(tr.t, "orders", sorted(orders), sorted(bought)...)
	for i, d := range tr.drops {
		buyers := len(slices.DeleteFunc(slices.Clone(tr.actors), func(a *actor) bool { return a.tried <= i }))
		held := min(buyers, trafficStock) // no more, and none kept from a buyer
		eventually(tr.t, "the stock", func() bool {
			return creator.Drop(d).Stock == apptest.Stock{Total: trafficStock, Held: held, Free: trafficStock - held}
		})
	}
}

func sorted(items []string) []string { return slices.Sorted(slices.Values(items)) }
