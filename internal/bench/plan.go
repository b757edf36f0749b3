package bench

import (
	"context"
	"fmt"
	"net/http"
)

// A plan is a numbered sequence of requests in which every member asks for every path once.
type plan struct {
	method  string
	paths   []string
	members []member
	body    func(path, member int) any // nil if the requests have none
	// headers, if set, stand in for a member's token.
	headers func(member int) string
	// browser has members send their cookies instead.
	browser bool
	// crowded has all members ask for one path before any asks for the next.
	// Only then may a body depend on the path.
	crowded bool

	status int
	accept func(path int, m member, reply []byte) bool // reports whether the reply is right
}

func (p plan) refused() bool { return p.status >= http.StatusBadRequest }

func (p plan) len() int { return len(p.paths) * len(p.members) }

// at returns the path and member of request n, by the same rule as wrk.lua. Each lap of the paths
// shifts the members by one, so neighbours differ in both and no pair comes twice.
func (p plan) at(n int) (path, member int) {
	if p.crowded {
		return n / len(p.members) % len(p.paths), n % len(p.members)
	}
	lap, path := n/len(p.paths), n%len(p.paths)
	return path, (path + lap) % len(p.members)
}

func (p plan) request(path, member int) request {
	m := p.members[member]
	req := request{method: p.method, path: p.paths[path], token: m.AccessToken, status: p.status}
	if p.browser {
		req.token, req.cookie = "", m.cookie
	}
	if p.body != nil {
		req.body = p.body(path, member)
	}
	return req
}

// try sends request n and checks its reply.
func (p plan) try(ctx context.Context, api *client, n int) error {
	path, member := p.at(n)
	req := p.request(path, member)
	reply, err := api.send(ctx, req)
	if err != nil {
		return err
	}
	if !p.accept(path, p.members[member], reply) {
		return fmt.Errorf("%s %s: wrong content for %s: %s", req.method, req.path, p.members[member].username, excerpt(reply))
	}
	return nil
}
