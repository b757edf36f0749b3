package server_test

import (
	"bytes"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"plaza/internal/apptest"
)

// audience states the rule as a table: who can open a post in each state, and
// whom lists show it to.
var audience = map[string]struct{ opens, listed string }{
	"public": {
		"author follower unapproved followed stranger admin visitor",
		"author follower unapproved followed stranger admin visitor",
	},
	"unlisted":  {"author follower unapproved followed admin visitor", "author"}, // all but the stranger have its key
	"followers": {"author follower", "author follower"},
	"private":   {"author", "author"},
	"draft":     {"author", ""},
	"deleted":   {"", ""},
}

// lastShared is the state of the post that ends each conversation.
const lastShared = "followers"

// view is one viewer before one post.
type view struct {
	viewer, state string
	opens, listed bool
}

func (v view) follows() bool { return v.viewer == "follower" || v.viewer == "unapproved" }

func (v view) member() bool { return v.viewer != "visitor" }

// surfaces are all the places that can show a post. A feature that adds one
// adds it here. A draft never had comments or reactions.
var surfaces = []struct {
	api, page string // {post} and {comment} stand for ids
	text      string // whose presence tells: the post's title or its comment
	single    bool   // about this one post, so hidden is 404 and not just absent
	members   bool
	shows     func(view) bool
}{
	{api: "/posts/{post}", page: "/p/{post}", text: "title", single: true, shows: opens},
	{
		page: "/p/{post}/edit", text: "title", members: true,
		shows: func(v view) bool { return v.opens && v.viewer == "author" },
	},
	{api: "/posts/{post}/comments", page: "/p/{post}", text: "comment", single: true, shows: opensPublished},
	{
		api: "/posts/{post}/comments?parent_id={comment}", page: "/c/{comment}", text: "reply", single: true,
		shows: opensPublished,
	},
	{api: "/comments/{comment}", page: "/c/{comment}", text: "comment", single: true, shows: opensPublished},
	{api: "/posts", page: "/latest", text: "title", shows: listedPublic},
	{page: "/", text: "title", shows: recommended},
	{api: "/feed/for-you", text: "title", members: true, shows: recommended},
	{api: "/posts?sort=hot", page: "/hot", text: "title", shows: listedPublic},
	{api: "/posts?sort=hot&tag=go", text: "title", shows: listedPublic},
	{api: "/posts?section=tech", page: "/sections/tech", text: "title", shows: listedPublic},
	{api: "/posts?tag=go", page: "/tags/go", text: "title", shows: listedPublic},
	{api: "/search?q=title", page: "/search?q=title", text: "title", shows: listedPublic},
	{api: "/search?q=whose+body&tag=go", page: "/search?q=whose+body&tag=go", text: "title", shows: listedPublic},
	{api: "/search/suggest?q=tit", text: "title", shows: listedPublic},
	{api: "/users/author/posts", page: "/u/author", text: "title", shows: func(v view) bool { return v.listed }},
	{
		api: "/feed/following", page: "/following", text: "title", members: true,
		shows: func(v view) bool { return v.listed && v.follows() },
	},
	{api: "/me/likes", page: "/me/likes", text: "title", members: true, shows: opensPublished},
	{api: "/me/bookmarks", page: "/me/bookmarks", text: "title", members: true, shows: opensPublished},
	{
		api: "/conversations/commenter/messages", page: "/messages/commenter", text: "title", members: true,
		shows: opensPublished,
	},
	{page: "/messages", text: "body", members: true, shows: func(view) bool { return false }},
	{
		api: "/conversations", text: "title", members: true,
		shows: func(v view) bool { return v.opens && v.state == lastShared },
	},
	{api: "/notifications", page: "/notifications", text: "title", members: true, shows: opensPublished},
	{api: "/notifications", page: "/notifications", text: "reply", members: true, shows: opensPublished},
	{
		api: "/me/drafts", page: "/me/drafts", text: "title", members: true,
		shows: func(v view) bool { return v.opens && v.state == "draft" },
	},
}

func opens(v view) bool          { return v.opens }
func opensPublished(v view) bool { return v.opens && v.state != "draft" }
func listedPublic(v view) bool   { return v.listed && v.state == "public" }

func recommended(v view) bool {
	return listedPublic(v) || v.listed && v.viewer == "follower"
}

// stage is a post in every state and a viewer of every kind.
type stage struct {
	site     *apptest.Site
	programs map[string]*apptest.Client
	browsers map[string]*apptest.Client
	posts    map[string]apptest.Post
	comments map[string]apptest.Comment
	pictures map[string]string // the lasting address of each post's cover
}

// newStage lets everyone follow the author, react to every post and load every
// surface, and only then hides things, so that each cache holds what it must forget.
func newStage(t *testing.T) *stage {
	site := apptest.Start(t, apptest.Searching(t))
	s := &stage{
		site: site, programs: map[string]*apptest.Client{"visitor": site.Visitor(), "admin": site.Admin("admin")},
		browsers: map[string]*apptest.Client{}, posts: map[string]apptest.Post{},
		comments: map[string]apptest.Comment{}, pictures: map[string]string{},
	}
	for _, name := range []string{"author", "follower", "unapproved", "followed", "stranger", "blocked", "blocker"} {
		s.programs[name] = site.Member(name)
	}
	author, commenter := s.programs["author"], site.Member("commenter")
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	for state := range audience {
		cover := author.Upload("image", picture.Bytes())
		s.pictures[state] = "/media/" + cover.ID
		p := author.Publish("title-"+state, apptest.JSON{
			"body": "body-" + state, "tags": []string{"go"}, "section": "tech", "draft": state == "draft",
			"cover_id": cover.ID,
		})
		s.posts[state], s.comments[state] = p, apptest.Comment{ID: "1"}
		if state == "draft" {
			continue
		}
		s.comments[state] = commenter.Comment(p, "comment-"+state)
		commenter.Reply(s.comments[state],
			"reply-"+state+" @admin @follower @unapproved @followed @stranger @blocked @blocker")
		for _, c := range s.programs {
			if c.Name != "" {
				c.Put(p.Path() + "/like")
				c.Put(p.Path() + "/bookmark")
			}
		}
	}
	for name, c := range s.programs {
		s.browsers[name] = c.Browser()
		if c.Name != "" && c != author {
			c.Follow(author)
		}
		if c.Name != "" {
			c.Follow(commenter)
			for _, state := range []string{"public", "unlisted", "private", "deleted", lastShared} {
				commenter.Share(c, s.posts[state])
			}
		}
	}
	site.Drain()
	s.visit(t, func(int, view, *apptest.Response, string) {})

	for _, name := range []string{"unapproved", "followed", "stranger", "admin"} {
		s.programs[name].Delete("/users/author/follow")
	}
	author.Follow(s.programs["followed"])
	author.Block(s.programs["blocked"])
	s.programs["blocker"].Block(author)
	for _, state := range []string{"unlisted", "followers", "private"} {
		s.posts[state] = author.Edit(s.posts[state], apptest.JSON{"visibility": state})
	}
	s.programs["unapproved"].Follow(author)
	unlisted := s.posts["unlisted"]
	for name, c := range s.programs {
		if name == "stranger" {
			continue
		}
		s.programs[name], s.browsers[name] = c.Given(unlisted), s.browsers[name].Given(unlisted)
		if name != "visitor" { // using the key lets their own lists show the post
			s.programs[name].Do("PUT", unlisted.Path()+"/like", nil)
		}
	}
	author.Delete(s.posts["deleted"].Path())
	return s
}

func viewOf(viewer, state string) view {
	among := func(names string) bool { return slices.Contains(strings.Fields(names), viewer) }
	return view{
		viewer: viewer, state: state, opens: among(audience[state].opens), listed: among(audience[state].listed),
	}
}

// unmarked joins the words that a search page has split by highlighting.
var unmarked = strings.NewReplacer("<mark>", "", "</mark>", "")

// visit loads every surface as every viewer for every post.
func (s *stage) visit(t *testing.T, check func(surface int, v view, answer *apptest.Response, path string)) {
	for viewer := range s.programs {
		for i, surface := range surfaces {
			for c, pattern := range map[*apptest.Client]string{
				s.programs[viewer]: surface.api, s.browsers[viewer]: surface.page,
			} {
				answers := map[string]*apptest.Response{"": nil}
				for state, p := range s.posts {
					path := strings.NewReplacer("{post}", p.ID, "{comment}", s.comments[state].ID).Replace(pattern)
					if _, loaded := answers[path]; !loaded {
						answers[path] = c.In(t).Get(path)
						answers[path].Body = unmarked.Replace(answers[path].Body)
					}
					if path != "" {
						check(i, viewOf(viewer, state), answers[path], pattern)
					}
				}
			}
		}
	}
}

func TestEverySurfaceShowsAPostToItsAudienceAndNobodyElse(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	for _, caches := range []string{"warm", "cold"} {
		t.Run(caches, func(t *testing.T) {
			s.visit(t, func(i int, v view, answer *apptest.Response, path string) {
				surface := surfaces[i]
				want := surface.shows(v) && (v.member() || !surface.members)
				if got := strings.Contains(answer.Body, surface.text+"-"+v.state); got != want {
					t.Errorf("%s shows the %s post to the %s: %t, want %t", path, v.state, v.viewer, got, want)
				}
				for _, text := range []string{"title", "body", "comment", "reply"} {
					if !v.opens && strings.Contains(answer.Body, text+"-"+v.state) {
						t.Errorf("%s leaks the %s post's %s to the %s", path, v.state, text, v.viewer)
					}
				}
				if !v.opens && strings.Contains(answer.Body, s.pictures[v.state]) {
					t.Errorf("%s leaks the %s post's picture to the %s", path, v.state, v.viewer)
				}
				switch {
				case surface.members && !v.member():
					wantTurnedAway(t, answer)
				case !v.opens && (surface.single || strings.Contains(path, "{post}")):
					answer.Want(404)
				case want || !strings.Contains(path, "{"):
					answer.Want(200)
				}
			})
		})
		s.site.Caches.Flush()
	}
}

func TestOnlyAPublicPostsPictureOpensWithoutASignedAddress(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	for state, address := range s.pictures {
		for viewer, browser := range s.browsers {
			want := 404
			if state == "public" {
				want = 200
			}
			browser.Get(address).Want(want)
			if viewOf(viewer, state).opens {
				shown := apptest.As[struct {
					CoverURL string `json:"cover_url"`
				}](s.programs[viewer].Get(s.posts[state].Path()))
				_, file, _ := strings.Cut(shown.CoverURL, address+"/")
				browser.Get(address + "/" + file).Want(200)
			}
		}
	}
}

func TestPushesShowAPostToItsAudienceAndNobodyElse(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.site.Drain()
	author, courier := s.programs["author"], s.site.Member("courier")
	courier.Follow(author)
	author.Approve(courier)
	courier = courier.Given(s.posts["unlisted"])
	sockets := map[string]*apptest.Socket{}
	for viewer, c := range s.programs {
		if c.Name != "" && c != author {
			c.Follow(courier)
			sockets[viewer] = c.Listen()
		}
	}
	// The author reaches the most posts, and the courier the most people.
	for _, state := range []string{"public", "unlisted", "followers", "private"} {
		sender := courier
		if state == "private" {
			sender = author
		}
		sender.Comment(s.posts[state],
			"pushed-"+state+" @admin @follower @unapproved @followed @stranger @blocked @blocker")
		for viewer := range sockets {
			if sender == courier || !strings.HasPrefix(viewer, "block") {
				sender.Share(s.programs[viewer], s.posts[state])
			}
		}
	}
	s.site.Drain()
	for viewer, socket := range sockets {
		last, cards := courier.Say(s.programs[viewer], "The end"), ""
		for m := (apptest.Message{}); m.ID != last.ID; {
			m = apptest.Next[apptest.Message](socket, "message")
			if m.Post != nil {
				cards += m.Post.Title
			}
		}
		for state := range audience {
			want := viewOf(viewer, state).opens || viewer == "stranger" && state == "unlisted" // they are sent its key
			apptest.Contains(t, cards, "title-"+state, want)
			apptest.Contains(t, socket.Heard, "title-"+state, want)
			apptest.Contains(t, socket.Heard, "pushed-"+state, want)
		}
	}
}

func TestActingOnAHiddenPostIsLikeActingOnNone(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	reader := s.site.Member("reader")
	for viewer, c := range s.programs {
		if c.Name != "" {
			reader.Follow(c)
		}
		for state, p := range s.posts {
			v, comment := viewOf(viewer, state), s.comments[state]
			if !v.member() || v.opens && state == "draft" {
				continue
			}
			for _, action := range []struct {
				method, path string
				body         any
				allowed      int // the status for those who can open the post; 0 if it is not theirs to do
			}{
				{"DELETE", p.Path() + "/like", nil, 200},
				{"PUT", p.Path() + "/like", nil, 200},
				{"DELETE", p.Path() + "/bookmark", nil, 200},
				{"PUT", p.Path() + "/bookmark", nil, 200},
				{"POST", p.Path() + "/comments", apptest.JSON{"body": "Nice"}, 201},
				{"POST", p.Path() + "/comments", apptest.JSON{"body": "Nice", "parent_id": comment.ID}, 201},
				{"POST", "/conversations/reader/messages", apptest.JSON{"post_id": p.ID}, 201},
				{"PUT", comment.Path() + "/like", nil, 200},
				{"DELETE", comment.Path() + "/like", nil, 200},
				{"DELETE", comment.Path(), nil, 0},
				{"PATCH", p.Path(), apptest.JSON{"title": "Mine", "version": 99}, 0},
				{"PUT", p.Path() + "/pin", nil, 0},
				{"DELETE", p.Path(), nil, 0},
			} {
				switch {
				case !v.opens:
					c.Do(action.method, action.path, action.body).Problem(404, "not_found")
				case action.allowed != 0:
					c.Do(action.method, action.path, action.body).Want(action.allowed)
				case viewer != "author":
					c.Do(action.method, action.path, action.body).Want(403)
				}
			}
		}
	}
}
