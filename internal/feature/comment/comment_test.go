package comment_test

import (
	"slices"
	"strconv"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/feature/comment"
)

// scene is a post by amy, and two other members.
type scene struct {
	site          *apptest.Site
	amy, bob, cat *apptest.Client
	post          apptest.Post
	top           string // the list of its top level
}

func newScene(t *testing.T) scene {
	t.Helper()
	site := apptest.Start(t)
	s := scene{site: site, amy: site.Member("amy"), bob: site.Member("bob"), cat: site.Member("cat")}
	s.post = s.amy.Publish("Title")
	s.top = s.post.Path() + "/comments"
	return s
}

func (s scene) under(parent apptest.Comment) string { return s.top + "?parent_id=" + parent.ID }

func (s scene) count() int { return s.amy.Read(s.post).Counts.Comments }

func (s scene) reply(c *apptest.Client, parentID string) *apptest.Response {
	return c.Do("POST", s.top, apptest.JSON{"body": "A reply", "parent_id": parentID})
}

func read(c *apptest.Client, comment apptest.Comment) apptest.Comment {
	return apptest.As[apptest.Comment](c.Get(comment.Path()).Want(200))
}

func TestCommentsNestAndAllCount(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	first := s.bob.Comment(s.post, "*a*")
	second := s.cat.Reply(first, "b")
	s.amy.Reply(second, "c")

	apptest.Equal(t, "answer", first, apptest.Comment{
		ID: first.ID, PostID: s.post.ID, Body: "*a*", HTML: "<p><em>a</em></p>\n", Author: new(s.bob.User(s.bob)),
		CreatedAt: first.CreatedAt,
	})
	apptest.Contains(t, s.bob.Get(s.top).Body, `"parent_id":null`, true)
	apptest.Equal(t, "parent", second.ParentID, first.ID)
	apptest.Are(t, "top level", s.bob.Bodies(s.top), "*a*")
	apptest.Are(t, "second level", s.bob.Bodies(s.under(first)), "b")
	apptest.Are(t, "third level", s.bob.Bodies(s.under(second)), "c")
	apptest.Equal(t, "direct replies", read(s.bob, first).Counts.Replies, 1)
	apptest.Equal(t, "comments", s.count(), 3)
}

func TestEachLevelIsPagedInBothOrders(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	parent := s.bob.Comment(s.post, "0")
	s.cat.Reply(parent, "0")
	want := []string{"0"}
	for i := 1; i < 7; i++ {
		want = append(want, s.bob.Comment(s.post, strconv.Itoa(i)).Body)
		s.cat.Reply(parent, strconv.Itoa(i))
	}
	for _, level := range []string{s.top + "?limit=3", s.under(parent) + "&limit=3"} {
		apptest.Are(t, level, s.amy.Bodies(level), want...)
		newest := s.amy.Bodies(level + "&sort=new")
		slices.Reverse(newest)
		apptest.Are(t, level+" reversed", newest, want...)
	}
}

func TestReplyNeedsALivingParentUnderTheSamePost(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	private := s.amy.Publish("Private", apptest.JSON{"visibility": "private"})
	elsewhere, deleted := s.amy.Comment(private, "elsewhere"), s.amy.Comment(s.post, "deleted")
	s.amy.Reply(elsewhere, "secret")
	s.amy.Reply(deleted, "stays")
	s.amy.Delete(deleted.Path())

	for _, parent := range []string{"1", elsewhere.ID, deleted.ID} {
		apptest.Equal(t, "field", s.reply(s.bob, parent).Problem(404, "parent_not_found").Field, "parent_id")
	}
	apptest.Are(t, "another post's replies", s.bob.Bodies(s.under(elsewhere)))
	apptest.Equal(t, "comments", s.count(), 1)
}

func TestNestingIsBounded(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	deep := s.bob.Comment(s.post, "deep")
	s.site.Exec("UPDATE comments SET depth = $1", comment.MaxDepth-1)
	deepest := s.bob.Reply(deep, "deepest")
	s.reply(s.bob, deepest.ID).Problem(422, "thread_too_deep")
	apptest.Equal(t, "comments", s.count(), 2)
}

func TestClosedCommentsStayReadableButTakeNoMore(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	early := s.bob.Comment(s.post, "early")
	s.amy.Edit(s.post, apptest.JSON{"comments_closed": true})

	s.reply(s.bob, "").Problem(403, "comments_closed")
	s.reply(s.amy, early.ID).Problem(403, "comments_closed")
	apptest.Are(t, "comments", s.cat.Bodies(s.top), "early")
	s.bob.Delete(early.Path())

	s.amy.Edit(s.post, apptest.JSON{"comments_closed": false})
	s.reply(s.bob, "").Want(201)
}

func TestBlockHidesCommentsBothWaysButNotOthersReplies(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	byBob, byCat := s.bob.Comment(s.post, "bob's"), s.cat.Comment(s.post, "cat's")
	s.amy.Reply(byBob, "amy's")
	s.amy.Put(byBob.Path() + "/like")
	s.cat.Block(s.bob)

	apptest.Are(t, "for bob", s.bob.Bodies(s.top), "bob's")
	apptest.Are(t, "for cat", s.cat.Bodies(s.top), "", "cat's")
	apptest.Are(t, "for amy", s.amy.Bodies(s.top), "bob's", "cat's")
	apptest.Equal(t, "placeholder", read(s.cat, byBob), placeholder(byBob, 1))
	apptest.Are(t, "under the placeholder", s.cat.Bodies(s.under(byBob)), "amy's")
	s.bob.Get(byCat.Path()).Problem(404, "not_found")

	for viewer, hidden := range map[*apptest.Client]apptest.Comment{s.bob: byCat, s.cat: byBob} {
		s.reply(viewer, hidden.ID).Problem(404, "parent_not_found")
		viewer.Do("PUT", hidden.Path()+"/like", nil).Problem(404, "not_found")
		viewer.Do("DELETE", hidden.Path(), nil).Problem(404, "not_found")
	}
}

func TestCommentLikesAreIdempotentAndPersonal(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	c := s.bob.Comment(s.post, "Nice")
	for _, step := range []struct {
		who    *apptest.Client
		method string
		likes  int
	}{
		{s.amy, "PUT", 1}, {s.amy, "PUT", 1}, {s.cat, "DELETE", 1}, {s.cat, "PUT", 2}, {s.amy, "DELETE", 1},
		{s.amy, "DELETE", 1},
	} {
		answer := apptest.As[apptest.Comment](step.who.Do(step.method, c.Path()+"/like", nil).Want(200))
		for _, got := range []apptest.Comment{answer, read(step.who, c)} {
			apptest.Equal(t, "likes", got.Counts.Likes, step.likes)
			apptest.Equal(t, "liked", got.Viewer.Liked, step.method == "PUT")
		}
	}
}

func TestConcurrentRepliesAndLikesAreCountedExactly(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	c, crowd := s.bob.Comment(s.post, "Nice"), s.site.Crowd(10)
	apptest.Together(3*len(crowd), func(i int) {
		if member := crowd[i/3]; i%3 == 0 {
			member.Reply(c, "Agreed")
		} else {
			member.Put(c.Path() + "/like")
		}
	})
	apptest.Equal(t, "counts", read(s.amy, c).Counts, apptest.CommentCounts{Replies: 10, Likes: 10})
	apptest.Equal(t, "comments", s.count(), 11)
}
