package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A workload is one kind of request, and the means to tell that it was served properly.
type workload struct {
	name   string
	target float64 // share of the floor
	plan   func(*site) plan

	rush    bool // its p99 has a target, and so has that of a member who reads posts meanwhile
	cached  bool // on the cluster, it must hardly reach SQL
	batched bool // on the cluster, its orders must share commits

	// Each of these may be nil.
	prepare func(*site)               // once, as part of filling the site
	setUp   func(s *site, writes int) // before a run of up to so many writes
	beside  func(*site) loop          // during a run
	tally   func(*site) int           // for a write, a total that each request raises by one
	after   func(*site)               // checks what a run's events should have made, or undoes setUp
}

func (w workload) String() string { return w.name }
func (w workload) writes() bool   { return w.tally != nil }

func workloads() []workload {
	likes, comments := func(p post) int { return p.Counts.Likes }, func(p post) int { return p.Counts.Comments }
	return []workload{
		{name: "detail", target: .60, plan: planDetail},
		{
			name: "hot-post", target: .50, plan: planHot, cached: true,
			setUp: publishHot, beside: likeHot, after: deleteHot,
		},
		{name: "article", target: .50, plan: planPopular, prepare: openPopular, after: checkViews},
		{name: "any-article", plan: planAnyArticle, after: checkViews},
		{name: "list", target: .35, plan: planList},
		{name: "following", target: .32, plan: planFollowing},
		{name: "home", target: .20, plan: planHome, prepare: signInBrowsers},
		{name: "search", target: .05, plan: planSearch},
		{name: "like", target: .20, plan: planLike, tally: sumOf(likes), after: checkLikeNotifications},
		{name: "comment", target: .18, plan: planComment, tally: sumOf(comments)},
		{
			name: "order", target: .20, plan: planOrder, rush: true, batched: true,
			setUp: stockDrops, tally: heldOrders, after: checkOrderNotifications,
		},
		{
			name: "order-variants", target: .20, plan: planOrder, rush: true, batched: true,
			setUp: stockShirts, tally: heldOrders, after: checkOrderNotifications,
		},
		{name: "sold-out", target: .60, plan: planSoldOut, rush: true, cached: true, setUp: sellOut, tally: refusals},
		{
			name: "sold-out-variants", target: .60, plan: planSoldOut, rush: true, cached: true, setUp: sellOutShirts,
			tally: refusals,
		},
	}
}

// jsonPlan has every member ask for every path, and checks the decoded replies.
func jsonPlan[T any](s *site, method string, paths []string, status int, accept func(int, member, T) bool) plan {
	p := plan{method: method, paths: paths, members: s.members, status: status}
	p.accept = func(path int, m member, raw []byte) bool {
		var reply T
		return json.Unmarshal(raw, &reply) == nil && accept(path, m, reply)
	}
	return p
}

func (p post) path() string { return "/api/v1/posts/" + p.ID }

// sameAs compares what a member sees of a post both in a list and alone.
func (p post) sameAs(want post) bool {
	return p.ID != "" && p.ID == want.ID && p.Title == want.Title && p.Author == want.Author && p.Viewer != nil
}

func postPaths(posts []post, suffix string) (paths []string) {
	for _, p := range posts {
		paths = append(paths, p.path()+suffix)
	}
	return paths
}

func (s *site) postsByID() map[string]post {
	known := map[string]post{}
	for _, p := range s.posts {
		known[p.ID] = p
	}
	return known
}

func planDetail(s *site) plan { return planPosts(s, s.posts) }
func planHot(s *site) plan    { return planPosts(s, []post{s.hot}) }

func planPosts(s *site, posts []post) plan {
	return jsonPlan(s, http.MethodGet, postPaths(posts, ""), http.StatusOK, func(i int, _ member, got post) bool {
		return got.sameAs(posts[i]) && got.Body == posts[i].Body && got.HTML != ""
	})
}

// publishHot makes a post for one run, so that its likes are in no other workload's tally.
func publishHot(s *site, _ int) { s.hot = s.publish(s.members[0], newCorpus(1).article()) }

// likeHot has the members like the hot post in turn, and on their next turn take that back. Each change drops the
// post from every cache.
func likeHot(s *site) loop {
	want := 0
	return loop{200 * time.Millisecond, func(n int) {
		method, change := "PUT ", 1
		if n/len(s.members)%2 == 1 {
			method, change = "DELETE ", -1
		}
		want += change
		got := decode[post](s.do(s.members[n%len(s.members)], method+s.hot.path()+"/like", nil, http.StatusOK))
		if got.Counts.Likes != want {
			fatalf("the hot post has %d likes, want %d", got.Counts.Likes, want)
		}
	}}
}

func deleteHot(s *site) {
	s.do(s.members[0], "DELETE "+s.hot.path(), nil, http.StatusNoContent)
	s.drain()
}

func planList(s *site) plan {
	return planPages(s, []string{"/api/v1/posts?limit=20"}, func(_ int, _ member, items []post) bool {
		return len(items) == pageSize
	})
}

func planFollowing(s *site) plan {
	return planPages(s, []string{"/api/v1/feed/following?limit=20"}, func(_ int, m member, items []post) bool {
		isStranger := func(p post) bool { return !m.follows[p.Author.Username] }
		return len(items) == pageSize && !slices.ContainsFunc(items, isStranger)
	})
}

// planSearch wants each hit to mark a match, or else to have one among its tags.
func planSearch(s *site) plan {
	counts := countPostsByWord(s.posts)
	words := keywords(counts, len(s.posts))
	var paths []string
	for _, word := range words {
		paths = append(paths, searchPath(word))
	}
	return planPages(s, paths, func(i int, _ member, items []post) bool {
		return len(items) >= min(pageSize, counts[words[i]]) && !slices.ContainsFunc(items, func(p post) bool {
			return !strings.Contains(p.Highlight.Title+p.Highlight.Snippet, "<mark>") &&
				!strings.Contains(strings.Join(p.Tags, " "), fmt.Sprintf("%.2s", words[i]))
		})
	})
}

// planPages asks for the first pages of lists, which must hold known posts, each once.
func planPages(s *site, paths []string, accept func(path int, m member, items []post) bool) plan {
	known := s.postsByID()
	return jsonPlan(s, http.MethodGet, paths, http.StatusOK, func(i int, m member, got page[post]) bool {
		seen := map[string]bool{}
		for _, p := range got.Items {
			if !p.sameAs(known[p.ID]) || seen[p.ID] {
				return false
			}
			seen[p.ID] = true
		}
		return accept(i, m, got.Items)
	})
}

func planLike(s *site) plan {
	return jsonPlan(s, http.MethodPut, postPaths(s.posts, "/like"), http.StatusOK,
		func(_ int, _ member, got post) bool {
			return got.Counts.Likes > 0 && got.Viewer != nil && got.Viewer.Liked
		})
}

func checkLikeNotifications(s *site) {
	s.parallel(len(s.members), parallelism, func(i int) {
		m := s.members[i]
		posts := listAll[post](s, m, "/api/v1/users/"+m.username+"/posts")
		compareLikes(posts, listAll[notification](s, m, "/api/v1/notifications"), s.fanLikes)
	})
}

// compareLikes fails unless an author was told once of each like by someone else. Each post began with untold likes.
func compareLikes(posts []post, notifications []notification, untold int) {
	told := map[string]int{}
	for _, n := range notifications {
		if n.Kind == "like" {
			told[n.Post.ID] += n.ActorCount
		}
	}
	for _, p := range posts {
		want := p.Counts.Likes - untold
		if p.Viewer != nil && p.Viewer.Liked {
			want--
		}
		if told[p.ID] != want {
			fatalf("post %s has %d likes by others, but its author was told of %d", p.ID, want, told[p.ID])
		}
	}
}

func planComment(s *site) plan {
	accept := func(_ int, m member, got post) bool { // a comment has these fields of a post
		return got.ID != "" && got.Body == m.remark && got.HTML != "" && got.Author.Username == m.username
	}
	p := jsonPlan(s, http.MethodPost, postPaths(s.posts, "/comments"), http.StatusCreated, accept)
	p.body = func(_, m int) any { return object{"body": s.members[m].remark} }
	return p
}

// sumOf tallies one count over the public list, which must hold as many posts as were published.
func sumOf(count func(post) int) func(*site) int {
	return func(s *site) (total int) {
		listed := listAll[post](s, visitor, "/api/v1/posts")
		if len(listed) != len(s.posts) {
			fatalf("the list holds %d posts, but %d were published", len(listed), len(s.posts))
		}
		for _, p := range listed {
			total += count(p)
		}
		return total
	}
}
