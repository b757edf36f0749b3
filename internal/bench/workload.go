package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const pageSize = 20

// A workload is one kind of request, and the means to tell that it was served properly.
type workload struct {
	name   string
	target float64 // share of the floor
	plan   func(*site) plan

	// On the cluster, a shielded workload must hardly reach SQL, and a batched one's orders must share commits.
	shielded, batched bool

	// prepare, if set, is part of filling the site.
	prepare func(*rig, context.Context) error
	// Each of these may be nil. stage prepares a run of up to some number of writes, beside acts
	// until the load has finished, and strike undoes what would disturb other workloads.
	stage  func(r *rig, ctx context.Context, writes int) error
	beside func(s *site, ctx context.Context, finished <-chan struct{}) error
	strike func(*rig, context.Context) error

	// tally returns a total that each request raises by one. It is nil for a read.
	tally func(context.Context, *site) (int, error)
	// proof, if there is one, checks what the events of the writes should have made.
	proof func(*site, context.Context) error
}

func (w workload) writes() bool { return w.tally != nil }

func (w workload) rush() bool { return w.stage != nil && w.writes() }

func workloads() []workload {
	return []workload{
		postDetail(),
		{name: "hot-post", target: 0.50, plan: planHot, shielded: true, stage: (*rig).publishHot, beside: (*site).likeHot, strike: (*rig).deleteHot},
		{name: "list", target: 0.32, plan: planList},
		{name: "following", target: 0.32, plan: planFollowing},
		{name: "home", target: 0.20, plan: planHome, prepare: (*rig).signInBrowsers},
		{name: "search", target: 0.04, plan: planSearch},
		{name: "like", target: 0.18, plan: planLike, tally: sumOf(func(p post) int { return p.Counts.Likes }), proof: (*site).checkLikeNotifications},
		{name: "comment", target: 0.15, plan: planComment, tally: sumOf(func(p post) int { return p.Counts.Comments })},
		{name: "order", target: 0.20, plan: planOrder, batched: true, stage: (*rig).stockSales, tally: heldUnits, proof: (*site).checkOrderNotifications},
		{name: "sold-out", target: 0.60, plan: planSoldOut, shielded: true, stage: (*rig).sellOut, tally: refusals},
	}
}

func postDetail() workload { return workload{name: "detail", target: 0.50, plan: planDetail} }

// Workloads names the workloads in the order in which they run.
func Workloads() []string {
	var names []string
	for _, w := range workloads() {
		names = append(names, w.name)
	}
	return names
}

func choose(names []string) ([]workload, error) {
	for _, name := range names {
		if !slices.Contains(Workloads(), name) {
			return nil, fmt.Errorf("no workload is called %q; there are %s", name, strings.Join(Workloads(), ", "))
		}
	}
	return slices.DeleteFunc(workloads(), func(w workload) bool {
		return len(names) > 0 && !slices.Contains(names, w.name)
	}), nil
}

func planDetail(s *site) plan {
	return plan{
		method: http.MethodGet, paths: s.postPaths(""), members: s.members, status: http.StatusOK,
		accept: decoded(func(i int, _ member, got post) bool { return got.isWhole(s.posts[i]) }),
	}
}

func planList(s *site) plan {
	return planPage(s, "/api/v1/posts", func(member, post) bool { return true })
}

func planFollowing(s *site) plan {
	return planPage(s, "/api/v1/feed/following", func(m member, p post) bool { return m.follows[p.Author.Username] })
}

// planPage asks for the first page of a list, which must be full of posts that belong there.
func planPage(s *site, path string, belongs func(member, post) bool) plan {
	known := s.postsByID()
	return plan{
		method: http.MethodGet, paths: []string{fmt.Sprint(path, "?limit=", pageSize)}, members: s.members, status: http.StatusOK,
		accept: decoded(func(_ int, m member, got postPage) bool {
			distinct := map[string]bool{}
			for _, p := range got.Items {
				if !p.sameAs(known[p.ID]) || p.Viewer == nil || !belongs(m, p) {
					return false
				}
				distinct[p.ID] = true
			}
			return len(got.Items) == pageSize && len(distinct) == pageSize
		}),
	}
}

func planLike(s *site) plan {
	return plan{
		method: http.MethodPut, paths: s.postPaths("/like"), members: s.members, status: http.StatusOK,
		accept: decoded(func(_ int, _ member, got post) bool {
			return got.Counts.Likes > 0 && got.Viewer != nil && got.Viewer.Liked
		}),
	}
}

func planComment(s *site) plan {
	return plan{
		method: http.MethodPost, paths: s.postPaths("/comments"), members: s.members, status: http.StatusCreated,
		body: func(_, m int) any { return map[string]string{"body": s.members[m].remark} },
		accept: decoded(func(_ int, m member, got comment) bool {
			return got.ID != "" && got.Body == m.remark && got.HTML != "" && got.Author.Username == m.username
		}),
	}
}

// decoded turns a test of a JSON reply into a plan's accept function.
func decoded[T any](accept func(path int, m member, reply T) bool) func(int, member, []byte) bool {
	return func(path int, m member, raw []byte) bool {
		var reply T
		return json.Unmarshal(raw, &reply) == nil && accept(path, m, reply)
	}
}

// sumOf tallies one count over all posts.
func sumOf(count func(post) int) func(context.Context, *site) (int, error) {
	return func(ctx context.Context, s *site) (int, error) {
		total := 0
		err := s.eachListedPost(ctx, func(p post) { total += count(p) })
		return total, err
	}
}
