package feature_test

import (
	"flag"
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"plaza/internal/apptest"
)

// TestMain makes the random walk short and repeatable. The flags still apply:
// -rapid.seed=0 -rapid.checks=1000 explores further.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"rapid.seed": "1", "rapid.checks": "20", "rapid.steps": "60", "rapid.nofailfile": "true",
	} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestCountsEqualAModelsAfterAnyActions(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	rapid.Check(t, func(t *rapid.T) {
		m := &model{
			members: site.Crowd(3), follows: map[pair]bool{}, blocks: map[pair]bool{}, approved: map[pair]bool{},
		}
		t.Repeat(map[string]func(*rapid.T){
			"publish": m.publish, "change audience": m.changeAudience, "delete post": m.deletePost,
			"react": m.react, "react again": m.react, "comment": m.comment, "delete comment": m.deleteComment,
			"follow": m.follow, "approve or remove": m.approveOrRemove, "block": m.block, "": m.compare,
		})
	})
}

// model restates the rules as plainly as possible, and keeps no count.
type model struct {
	members         []*apptest.Client
	follows, blocks map[pair]bool
	approved        map[pair]bool // of the follows
	posts           []*modelPost
}

type pair struct{ from, to *apptest.Client }

type modelPost struct {
	apptest.Post

	author    *apptest.Client
	reactions map[string]map[*apptest.Client]bool // by kind
	comments  map[string]*apptest.Client          // authors by id
}

var audiences = rapid.SampledFrom([]string{"public", "unlisted", "followers", "private"})

func (m *model) member(t *rapid.T) *apptest.Client {
	return m.members[rapid.IntRange(0, len(m.members)-1).Draw(t, "member")]
}

func (m *model) pair(t *rapid.T) pair {
	p := pair{m.member(t), m.member(t)}
	if p.from == p.to {
		t.Skip("one member twice")
	}
	return p
}

func (m *model) post(t *rapid.T) *modelPost {
	if len(m.posts) == 0 {
		t.Skip("no post yet")
	}
	return m.posts[rapid.IntRange(0, len(m.posts)-1).Draw(t, "post")]
}

func (m *model) blocked(a, b *apptest.Client) bool {
	return m.blocks[pair{a, b}] || m.blocks[pair{b, a}]
}

func (m *model) sees(c *apptest.Client, p *modelPost) bool {
	open := p.Visibility == "public" || p.Visibility == "unlisted" ||
		p.Visibility == "followers" && m.follows[pair{c, p.author}] && m.approved[pair{c, p.author}]
	return c == p.author || open && !m.blocked(c, p.author)
}

// expect fails unless the site allowed exactly what the model does.
func expect(t *rapid.T, allowed bool, r *apptest.Response) bool {
	if allowed != (r.Status < 300) || r.Status >= 500 {
		t.Fatalf("allowed: %t, but the answer is %d %s", allowed, r.Status, r.Body)
	}
	return allowed
}

func toggle(t *rapid.T) (method string, on bool) {
	if rapid.Bool().Draw(t, "on") {
		return "PUT", true
	}
	return "DELETE", false
}

func set[K comparable](members map[K]bool, key K, on bool) {
	if on {
		members[key] = true
	} else {
		delete(members, key)
	}
}

func (m *model) publish(t *rapid.T) {
	author := m.member(t)
	m.posts = append(m.posts, &modelPost{
		Post: author.Publish("Title", apptest.JSON{"visibility": audiences.Draw(t, "audience")}), author: author,
		reactions: map[string]map[*apptest.Client]bool{"like": {}, "bookmark": {}},
		comments:  map[string]*apptest.Client{},
	})
}

func (m *model) changeAudience(t *rapid.T) {
	p := m.post(t)
	p.Visibility = audiences.Draw(t, "audience")
	p.Post = p.author.Edit(p.Post, apptest.JSON{"visibility": p.Visibility})
}

func (m *model) deletePost(t *rapid.T) {
	c, p := m.member(t), m.post(t)
	if expect(t, c == p.author, c.Do("DELETE", p.Path(), nil)) {
		m.posts = slices.DeleteFunc(m.posts, func(each *modelPost) bool { return each == p })
	}
}

func (m *model) react(t *rapid.T) {
	c, p, kind := m.member(t), m.post(t), rapid.SampledFrom([]string{"like", "bookmark"}).Draw(t, "kind")
	if method, on := toggle(t); expect(t, m.sees(c, p), c.Given(p.Post).Do(method, p.Path()+"/"+kind, nil)) || !on {
		set(p.reactions[kind], c, on)
	}
}

func (m *model) comment(t *rapid.T) {
	c, p := m.member(t), m.post(t)
	parent := rapid.SampledFrom(append(slices.Sorted(maps.Keys(p.comments)), "")).Draw(t, "parent")
	answer := c.Given(p.Post).Do("POST", p.Path()+"/comments", apptest.JSON{"body": "Nice", "parent_id": parent})
	if expect(t, m.sees(c, p) && !m.blocked(c, p.comments[parent]), answer) {
		p.comments[apptest.As[apptest.Comment](answer).ID] = c
	}
}

func (m *model) deleteComment(t *rapid.T) {
	c, p := m.member(t), m.post(t)
	if len(p.comments) == 0 {
		t.Skip("no comment yet")
	}
	comment := rapid.SampledFrom(slices.Sorted(maps.Keys(p.comments))).Draw(t, "comment")
	if expect(t, c == p.author || c == p.comments[comment], c.Do("DELETE", "/comments/"+comment, nil)) {
		delete(p.comments, comment)
	}
}

func (m *model) follow(t *rapid.T) {
	p := m.pair(t)
	method, on := toggle(t)
	if expect(t, !on || !m.blocked(p.from, p.to), p.from.Do(method, p.to.Path()+"/follow", nil)) {
		if !m.follows[p] {
			forFollowers := func(each *modelPost) bool { return each.author == p.to && each.Visibility == "followers" }
			m.approved[p] = !slices.ContainsFunc(m.posts, forFollowers)
		}
		set(m.follows, p, on)
	}
}

func (m *model) approveOrRemove(t *rapid.T) {
	p := m.pair(t)
	method, on := toggle(t)
	if expect(t, !on || m.follows[p], p.to.Do(method, "/me/followers/"+p.from.Name, nil)) {
		m.approved[p] = on
		set(m.follows, p, on)
	}
}

func (m *model) block(t *rapid.T) {
	p := m.pair(t)
	method, on := toggle(t)
	expect(t, true, p.from.Do(method, p.to.Path()+"/block", nil))
	if set(m.blocks, p, on); on {
		delete(m.follows, p)
		delete(m.follows, pair{p.to, p.from})
	}
}

// compare reads every count after every action, so a stale cache fails too.
func (m *model) compare(t *rapid.T) {
	totals := map[*apptest.Client]*apptest.UserCounts{}
	for _, member := range m.members {
		totals[member] = new(apptest.UserCounts)
	}
	for p := range m.follows {
		totals[p.from].Following++
		totals[p.to].Followers++
	}
	for _, p := range m.posts {
		want := apptest.PostCounts{
			Likes: len(p.reactions["like"]), Bookmarks: len(p.reactions["bookmark"]), Comments: len(p.comments),
		}
		if got := p.author.Read(p.Post).Counts; got != want {
			t.Fatalf("a post has %+v, want %+v", got, want)
		}
		totals[p.author].Likes += want.Likes
		if p.Visibility == "public" {
			totals[p.author].Posts++
		}
	}
	for member, want := range totals {
		if got := member.User(member).Counts; got != *want {
			t.Fatalf("a member has %+v, want %+v", got, *want)
		}
	}
}
