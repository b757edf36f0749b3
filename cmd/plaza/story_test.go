//go:build unix && e2e

package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"plaza/internal/apptest"
)

// stories are the writes that take several steps. Each telling has things of its own to change, so that no later
// write hides the loss of an earlier one, and leaves a check for when the kills are over.
type stories struct {
	site   *apptest.Site
	admin  *apptest.Client
	begun  atomic.Int64
	hooks  *hookReceiver
	mu     sync.Mutex
	checks []func()
}

// scene is one telling of a story. Its actors repeat their requests until a server answers.
type scene struct {
	*stories

	name                   string // unique in the site
	member, creator, staff *actor
}

var allStories = []func(scene){
	scene.revise, scene.arrangeSeries, scene.solveQuestion, scene.shorten, scene.joinNewsletter, scene.payForTier,
	scene.orderVariant, scene.makeKey, scene.revokeKey, scene.editPage, scene.report, scene.addWebhook,
}

// addStories has the actors tell a story after every fourth write. It needs a site that still runs.
func addStories(tr *traffic, site *apptest.Site) *stories {
	st := &stories{site: site, admin: site.Admin("root")}
	st.hooks = receiveHooks(tr.t, st.admin)
	for _, a := range tr.actors {
		site.Verify(a.Client)
	}
	tr.between = func(a *actor) {
		if a.serial%4 != 0 {
			return
		}
		n := int(st.begun.Add(1)) - 1
		allStories[n%len(allStories)](scene{
			stories: st, name: fmt.Sprint("story", n), member: a,
			creator: &actor{Client: tr.creator, traffic: tr}, staff: &actor{Client: st.admin, traffic: tr},
		})
	}
	return st
}

// afterwards adds a check, which may use the site's own address.
func (st *stories) afterwards(check func()) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.checks = append(st.checks, check)
}

// verify needs a site whose jobs are done.
func (st *stories) verify() {
	for _, check := range st.checks {
		check()
	}
}

// twice is insist for a write that is then sent again, as after a lost reply. It returns the second answer.
func (a *actor) twice(method, path string, body any) *apptest.Response {
	a.insist(method, path, body)
	r := a.insist(method, path, body)
	if r.Status >= http.StatusBadRequest {
		r.Want(http.StatusOK)
	}
	return r
}

// change sends an edit that carries a version. A repeat of it is refused as stale, which the story's check tells
// from an edit that was lost.
func (a *actor) change(method, path string, body apptest.JSON) {
	for range 2 {
		if r := a.insist(method, path, body); r.Status != http.StatusConflict {
			r.Want(http.StatusOK)
		}
	}
}

// create sends a write that only its Idempotency-Key makes safe to repeat, and returns the answer, or nil without one.
// A repeat would wait out the dead server's claim, so it is sent afterwards. count says how many the write has made.
func (s scene) create(as *actor, path string, body any, count func() int) *apptest.Response {
	keyed := &actor{Client: as.WithHeader("Idempotency-Key", rand.Text()), traffic: as.traffic}
	as.insist("GET", "/me", nil) // so that a server is there, at least for now
	first := keyed.try("POST", path, body)
	if first != nil {
		first.Want(http.StatusCreated)
	}
	s.afterwards(func() {
		again := keyed.Do("POST", path, body)
		if first == nil && again.Status == http.StatusConflict {
			again.Problem(http.StatusConflict, "request_interrupted")
			if count() == 0 { // as the problem advises
				keyed.Do("POST", path, body).Want(http.StatusCreated)
			}
		} else if again.Want(http.StatusCreated); first != nil {
			s.equal("the answer to a repeat", again.Body, first.Body)
		}
		s.equal("the effects of POST "+path, count(), 1)
	})
	return first
}

// rows counts behind the API, which shows no deleted or duplicate thing by its name.
func (s scene) rows(table, column string) func() int {
	return func() int { return s.site.Rows(table+" WHERE "+column+" = $1", s.name) }
}

func (s scene) equal(what string, got, want any) {
	t := s.member.traffic.t
	t.Helper()
	apptest.Equal(t, s.name+": "+what, fmt.Sprint(got), fmt.Sprint(want))
}
