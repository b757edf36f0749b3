package comment

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature/comment"
	"plaza/internal/server/web/ui"
)

// A page shows the first few replies beneath its comments, a few levels down.
// The rest are a click away.
const (
	shownReplies = 3
	shownLevels  = 3
	shownThreads = 25
)

// loadThread loads the requested page of a thread and, level by level, the
// start of the threads beneath it. It begins with first, and leaves the lifted comments out of their own places.
func (a Area) loadThread(
	r *ui.Request, thread comment.Thread, first []*branch, lifted []id.ID,
) (ui.List[*branch], error) {
	list, err := a.Comments.List(r.Ctx, r.Viewer, thread, r.Paging())
	if err != nil {
		return ui.List[*branch]{}, err
	}
	inPlace := func(comments []*comment.Comment) []*branch {
		return slices.DeleteFunc(newBranches(comments), func(b *branch) bool { return slices.Contains(lifted, b.ID) })
	}
	top := ui.List[*branch]{Items: append(first, inPlace(list.Items)...), More: r.NextPage(list.Next)}
	level, threads, bytes := top.Items, shownThreads, bytesOf(list.Items)
	for range shownLevels {
		var below []*branch
		for _, b := range level {
			if b.Counts.Replies == 0 || threads == 0 || bytes >= page.MaxBytes {
				continue
			}
			threads--
			replies, err := a.Comments.List(r.Ctx, r.Viewer, comment.Thread{Post: b.Post, Parent: b.ID},
				page.Request{Limit: shownReplies})
			if err != nil {
				return ui.List[*branch]{}, err
			}
			bytes += bytesOf(replies.Items)
			b.Replies = &ui.List[*branch]{Items: inPlace(replies.Items)}
			if replies.Next != "" {
				b.Replies.More = r.WithKey(site.Comment(b.ID) + "?cursor=" + replies.Next)
			}
			below = append(below, b.Replies.Items...)
		}
		level = below
	}
	return top, nil
}

func bytesOf(comments []*comment.Comment) (n int) {
	for _, c := range comments {
		n += c.Bytes()
	}
	return n
}

func (a Area) thread(r *ui.Request) error {
	c, p, err := a.Comments.Get(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	replies, err := a.loadThread(r, comment.Thread{Post: p.ID, Parent: c.ID}, nil, nil)
	if err != nil {
		return err
	}
	thread := &branch{Comment: c, Replies: &replies}
	a.markNotificationsRead(r, p, []*branch{thread})
	return r.Render(threadPage(r.View(), p, thread))
}

func (a Area) writeComment(r *ui.Request) error {
	parent, err := id.ParseOptional("parent_id", r.Form.Get("parent_id"))
	if err != nil {
		return refuseComment(r, err)
	}
	picture, err := id.ParseOptional("picture_id", r.Form.Get("picture_id"))
	if err != nil {
		return refuseComment(r, err)
	}
	content := comment.Content{Body: r.Form.Get("body"), Picture: picture}
	c, err := a.Comments.WriteOnce(r.Ctx, r.Viewer, r.ID(), parent, content, commentKey(r))
	switch {
	case err != nil:
		return refuseComment(r, err)
	case r.WantsJSON():
		return a.sendComment(r, c)
	case parent != 0:
		return r.Redirect(r.WithKey(site.Comment(c.ID)), "commented")
	}
	return r.Redirect(r.WithKey(site.Post(c.Post)+"?sort=new#c"+c.ID.String()), "commented")
}

// commentKey ties the script's key to the text, so that text which was changed after a lost reply is not dropped.
func commentKey(r *ui.Request) string {
	key := r.Form.Get("client_key")
	if key == "" {
		return ""
	}
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(key+" "+r.Form.Get("picture_id")+" "+r.Form.Get("body"))))
}

func refuseComment(r *ui.Request, err error) error {
	form := r.NewForm(err)
	return r.RenderForm(form, retryCommentPage(r.View(), r.ID(), form))
}

func (a Area) sendComment(r *ui.Request, c *comment.Comment) error {
	p, err := a.Posts.Peek(r.Ctx, r.Viewer, c.Post)
	if err != nil {
		return err
	}
	html, err := r.Fragment(commentView(r.View(), p, &branch{Comment: c}))
	if err != nil {
		return err
	}
	return r.JSON(http.StatusOK, writtenReply{HTML: html, Count: p.Counts.Comments})
}

func (a Area) likeComment(r *ui.Request) error {
	counts, err := a.Comments.SetLike(r.Ctx, r.Viewer, r.ID(), r.On())
	if err != nil {
		return err
	}
	back := r.Referer(r.WithKey(site.Comment(r.ID()))) + "#c" + r.ID().String()
	return r.Done(back, ui.ToggleReply{Count: counts.Likes})
}

func (a Area) deleteComment(r *ui.Request) error {
	postID, err := a.Comments.Delete(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	p, err := a.Posts.Peek(r.Ctx, r.Viewer, postID)
	switch {
	case errors.Is(err, fault.ErrNotFound): // it has been hidden since they wrote
		return r.Redirect("/", "deleted")
	case err != nil:
		return err
	case r.WantsJSON():
		return r.JSON(http.StatusOK, deletedReply{Count: p.Counts.Comments})
	}
	return r.Redirect(p.Path("#comments"), "deleted")
}

// branch is a comment with the replies that were loaded, if any were.
type branch struct {
	*comment.Comment

	Replies             *ui.List[*branch]
	Lifted              bool // it is not shown beneath its parent
	Unread, FirstUnread bool
}

// newBranches returns comments whose replies are yet to be loaded.
func newBranches(comments []*comment.Comment) []*branch {
	branches := make([]*branch, len(comments))
	for i, c := range comments {
		branches[i] = &branch{Comment: c}
	}
	return branches
}

// writtenReply and deletedReply are for comments.js. Count is the post's number of comments.
type writtenReply struct {
	HTML  string `json:"html"`
	Count int64  `json:"count"`
}

type deletedReply struct {
	Count int64 `json:"count"`
}
