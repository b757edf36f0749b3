package newsletter_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"plaza/internal/apptest"
)

type object = apptest.JSON

// press is a site with a mail server and a creator, amy, who may import. Jobs run only in Drain.
type press struct {
	*apptest.Site

	t     *testing.T
	inbox *apptest.Inbox
	amy   *apptest.Client
	root  *apptest.Client
}

func start(t *testing.T, opts ...apptest.Option) *press {
	t.Helper()
	p := &press{t: t, inbox: apptest.NewInbox(t)}
	p.Site = apptest.Start(t, append([]apptest.Option{p.inbox.Receive, apptest.WithoutWorkers}, opts...)...)
	p.amy, p.root = p.Member("amy"), p.Admin("root")
	p.Exec("UPDATE members SET role = 'seller' WHERE id = $1", p.amy.ID)
	return p
}

// reader is a member with a confirmed address, who subscribes to amy.
func (p *press) reader(name, via string) *apptest.Client {
	p.t.Helper()
	member := p.Member(name)
	p.Verify(member)
	p.choose(member, via)
	return member
}

func (p *press) choose(member *apptest.Client, via string) {
	p.t.Helper()
	member.Do("PUT", "/users/amy/newsletter", object{"via": via}).Want(http.StatusNoContent)
}

func (p *press) request(address string) *apptest.Response {
	p.t.Helper()
	defer p.Drain()
	return p.Visitor().Do("POST", "/users/amy/subscribers", object{"email": address})
}

// mail publishes a post of amy's and sends it.
func (p *press) mail(title string, fields ...object) apptest.Post {
	p.t.Helper()
	post := p.amy.Publish(title, fields...)
	p.amy.MailPost(post)
	p.Drain()
	return post
}

func (p *press) after(d time.Duration) {
	p.t.Helper()
	p.Clock.Advance(d)
	p.Drain()
}

type subscriber struct {
	ID, Email, Name, State, Source string
	Suppressed                     bool
}

func (p *press) subscribers() []subscriber { return apptest.All[subscriber](p.amy, "/me/subscribers") }

// list returns amy's subscribers like "li@example.com subscribed", the latest first.
func (p *press) list() []string {
	return apptest.Pluck(p.subscribers(), func(s subscriber) string { return s.Email + " " + s.State })
}

func addresses(n int) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprintf("reader%04d@example.com", i))
	}
	return all
}
