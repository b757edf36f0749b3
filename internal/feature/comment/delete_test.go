package comment_test

import (
	"testing"

	"plaza/internal/apptest"
)

func placeholder(c apptest.Comment, replies int) apptest.Comment {
	return apptest.Comment{
		ID: c.ID, PostID: c.PostID, ParentID: c.ParentID, Deleted: true, CreatedAt: c.CreatedAt,
		Counts: apptest.CommentCounts{Replies: replies},
	}
}

func TestOnlyItsAuthorOrThePostsDeletesAComment(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	parent := s.cat.Comment(s.post, "parent")
	for _, allowed := range []*apptest.Client{s.bob, s.amy} {
		c := s.bob.Reply(parent, "reply")
		s.cat.Do("DELETE", c.Path(), nil).Problem(403, "not_your_comment")
		allowed.Do("DELETE", c.Path(), nil).Want(204)
		allowed.Do("DELETE", c.Path(), nil).Problem(404, "not_found")
	}
	apptest.Equal(t, "comments", s.count(), 1)
	apptest.Equal(t, "replies", read(s.cat, parent).Counts.Replies, 0)
}

func TestBlockKeepsNeitherAuthorFromDeleting(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	rude, regretted := s.bob.Comment(s.post, "rude"), s.bob.Comment(s.post, "regretted")
	s.amy.Block(s.bob)
	s.amy.Delete(rude.Path())
	s.bob.Delete(regretted.Path())
	apptest.Are(t, "comments", s.cat.Bodies(s.top))
}

func TestDeletedCommentHoldsItsRepliesPlaceUntilTheyAreGone(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	first := s.bob.Comment(s.post, "erased")
	second := s.bob.Reply(first, "erased")
	third := s.cat.Reply(second, "survives")
	s.cat.Put(first.Path() + "/like")
	s.bob.Delete(first.Path())
	s.bob.Delete(second.Path())

	apptest.Equal(t, "top level", apptest.All[apptest.Comment](s.cat, s.top), []apptest.Comment{placeholder(first, 1)})
	apptest.Are(t, "replies", s.cat.Bodies(s.under(second)), "survives")
	apptest.Equal(t, "comments", s.count(), 1)
	apptest.Equal(t, "rows with the text", s.site.Rows("comments WHERE body || html LIKE '%erased%'"), 0)
	s.cat.Do("PUT", first.Path()+"/like", nil).Problem(404, "not_found")

	s.cat.Delete(third.Path())
	apptest.Are(t, "top level", s.cat.Bodies(s.top))
	apptest.Equal(t, "rows", s.site.Rows("comments"), 0)
}

func TestConcurrentDeletionsRepliesAndLikesLeaveAWholeThread(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	crowd := s.site.Crowd(9)
	for range 8 {
		c := s.bob.Comment(s.post, "Contested")
		tally := apptest.Race(len(crowd), func(i int) *apptest.Response {
			switch i % 3 {
			case 0:
				return []*apptest.Client{s.amy, s.bob}[i%2].Do("DELETE", c.Path(), nil)
			case 1:
				return s.reply(crowd[i], c.ID)
			}
			return crowd[i].Do("PUT", c.Path()+"/like", nil)
		})
		if tally[204] != 1 || tally[200]+tally[201]+tally[404] != len(crowd)-1 {
			t.Errorf("answers: %v, want one deletion, and otherwise success or 404", tally)
		}
		replies := apptest.All[apptest.Comment](s.amy, s.under(c))
		apptest.Are(t, "replies and count", []int{len(replies), s.count()}, tally[201], tally[201])
		apptest.Equal(t, "likes", s.site.Rows("comment_likes"), 0)
		apptest.Equal(t, "placeholders", len(s.amy.Bodies(s.top)), min(len(replies), 1))

		apptest.Together(len(replies), func(i int) { s.amy.Delete(replies[i].Path()) })
		apptest.Equal(t, "rows once the replies are gone", s.site.Rows("comments"), 0)
	}
}
