package comment_test

import (
	"fmt"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

func edit(who *apptest.Client, c apptest.Comment, body string) *apptest.Response {
	return who.Do("PATCH", c.Path(), apptest.JSON{"body": body})
}

func TestOnlyItsAuthorEditsACommentAndItIsMarked(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	c := s.bob.Comment(s.post, "Thr")
	for _, other := range []*apptest.Client{s.amy, s.cat, s.site.Admin("root")} {
		edit(other, c, "Mine").Problem(403, "not_comment_author")
	}
	edit(s.bob, c, " ").Problem(422, "blank")
	edit(s.bob, c, "Thr").Want(200)
	apptest.Equal(t, "marked without a change", read(s.cat, c).EditedAt.IsZero(), true)

	edit(s.bob, c, "**The** @cat").Want(200)
	apptest.Contains(t, read(s.cat, c).HTML, "<strong>The</strong>", true)
	apptest.Equal(t, "unmarked", read(s.cat, c).EditedAt.IsZero(), false)
	s.bob.Do("PATCH", c.Path(), apptest.JSON{"body": "From another tab", "version": 1}).Problem(409, "stale_version")
	s.site.Drain()
	apptest.Equal(t, "notifications: the post's author and the mention", s.site.Rows("notifications"), 2)

	s.amy.Edit(s.post, apptest.JSON{"comments_closed": true})
	edit(s.bob, c, "The last word").Problem(403, "comments_closed")
}

func TestAnEditGoesThroughTheFilter(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	root := s.site.Admin("root")
	root.Do("POST", "/admin/rules", apptest.JSON{"kind": "word", "pattern": "casino", "hold": true}).Want(201)
	root.Do("POST", "/admin/rules", apptest.JSON{"kind": "word", "pattern": "poker"}).Want(201)
	c, other := s.bob.Comment(s.post, "Fine"), s.cat.Comment(s.post, "Fine too")

	edit(s.bob, c, "poker").Want(422)
	edit(s.bob, c, "casino").Want(200)
	edit(s.bob, c, "Fine again").Want(200)
	apptest.Are(t, "comments while it is held", s.amy.Bodies(s.top), "Fine too")
	apptest.Equal(t, "their count", s.count(), 1)
	s.site.Drain()
	apptest.Equal(t, "in the queue", s.site.Rows("reports"), 1)

	root.Do("PUT", "/admin/users/cat/mute", apptest.JSON{"reason": "Why"}).Want(204)
	edit(s.cat, other, "Louder").Problem(403, "muted")
}

func TestTopListsByLikesAndThenByAge(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	fans := []*apptest.Client{s.amy, s.cat}
	for i, likes := range []int{0, 1, 2, 0, 1} {
		c := s.bob.Comment(s.post, fmt.Sprint(i))
		for _, fan := range fans[:likes] {
			fan.Put(c.Path() + "/like")
		}
	}
	for _, limit := range []string{"1", "2", "3", "20"} {
		apptest.Are(t, "pages of "+limit, s.cat.Bodies(s.top+"?sort=top&limit="+limit), "2", "1", "4", "0", "3")
	}
}

func TestAPostsAuthorPinsOneComment(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	first, second := s.bob.Comment(s.post, "first"), s.cat.Comment(s.post, "second")
	s.bob.Do("PUT", first.Path()+"/pin", nil).Problem(403, "not_post_author")
	s.amy.Put(first.Path() + "/pin")
	s.amy.Put(second.Path() + "/pin")
	s.amy.Delete(first.Path() + "/pin")
	apptest.Equal(t, "pinned", []bool{read(s.bob, first).Pinned, read(s.bob, second).Pinned}, []bool{false, true})
	s.cat.Delete(second.Path())
	apptest.Equal(t, "pins of a deleted comment", s.site.Rows("posts WHERE pinned_comment_id <> 0"), 0)

	s.site.Admin("root").Do("POST", "/admin/content/"+first.ID+"/decision", apptest.JSON{
		"action": "remove", "reason": "Spam",
	}).Want(204)
	s.cat.Do("PUT", first.Path()+"/pin", nil).Problem(404, "not_found")
}

func TestACommentsPictureLastsAsLongAsTheCommentIsShown(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	root, visitor := s.site.Admin("root"), s.site.Visitor()
	write := func() apptest.Comment {
		picture := s.bob.Upload("image", picturetest.JPEG(t, 40, 40, 1))
		body := apptest.JSON{"body": "", "picture_id": picture.ID}
		s.cat.Do("POST", s.top, body).Problem(422, "unknown_media")
		c := read(visitor, apptest.As[apptest.Comment](s.bob.Do("POST", s.top, body).Want(201)))
		visitor.At("GET", c.Picture.URL, nil).Want(200)
		visitor.At("GET", "/media/"+picture.ID, nil).Want(404)
		return c
	}
	for name, end := range map[string]func(apptest.Comment){
		"deleted": func(c apptest.Comment) { s.amy.Delete(c.Path()) },
		"removed": func(c apptest.Comment) {
			removal := apptest.JSON{"action": "remove", "reason": "Why"}
			root.Do("POST", "/admin/content/"+c.ID+"/decision", removal).Want(204)
		},
		"edited away": func(c apptest.Comment) {
			s.bob.Do("PATCH", c.Path(), apptest.JSON{"body": "Words", "picture_id": nil}).Want(200)
		},
	} {
		c := write()
		end(c)
		apptest.Equal(t, name, visitor.At("GET", c.Picture.URL, nil).Status, 404)
	}
	c := write()
	s.amy.Delete(s.post.Path())
	s.site.Drain()
	apptest.Equal(t, "of a deleted post", visitor.At("GET", c.Picture.URL, nil).Status, 404)
}
