package web

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature/comment"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// A page shows the first few replies beneath its comments, a few levels down.
// The rest are a click away.
const (
	shownReplies = 3
	shownLevels  = 3
	shownThreads = 25
)

func (w *web) commentRoutes() {
	w.handleWriting(server.MaxBody, "POST /p/{id}/comments", (*visit).writeComment, (*visit).refuseComment)
	w.handle("GET /c/{id}", server.Anyone, (*visit).thread)
	w.handle("POST /c/{id}/like", server.Members, (*visit).likeComment)
	w.handle("POST /c/{id}/delete", server.Members, (*visit).deleteComment)
}

// discussion loads the requested page of a thread and, level by level, the
// start of the threads beneath it.
func (v *visit) discussion(thread comment.Thread) (view.Comments, error) {
	list, err := v.Comments.List(v.ctx, v.viewer, thread, v.paging())
	if err != nil {
		return view.Comments{}, err
	}
	top := view.Comments{Items: view.Branches(list.Items), More: v.nextPage(list.Next)}
	level, threads, bytes := top.Items, shownThreads, bytesOf(list.Items)
	for range shownLevels {
		var below []*view.Branch
		for _, b := range level {
			if b.Counts.Replies == 0 || threads == 0 || bytes >= page.MaxBytes {
				continue
			}
			threads--
			replies, err := v.Comments.List(v.ctx, v.viewer, comment.Thread{Post: b.Post, Parent: b.ID}, page.Request{Limit: shownReplies})
			if err != nil {
				return view.Comments{}, err
			}
			bytes += bytesOf(replies.Items)
			b.Replies = &view.Comments{Items: view.Branches(replies.Items)}
			if replies.Next != "" {
				b.Replies.More = v.keyed(site.Comment(b.ID) + "?cursor=" + replies.Next)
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

func (v *visit) thread() error {
	c, p, err := v.Comments.Get(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	replies, err := v.discussion(comment.Thread{Post: p.ID, Parent: c.ID})
	if err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component {
		return view.Thread(f, p, &view.Branch{Comment: c, Replies: &replies})
	})
}

func (v *visit) writeComment() error {
	parent, err := id.ParseOptional("parent_id", v.form.Get("parent_id"))
	var c *comment.Comment
	if err == nil {
		c, err = v.Comments.WriteOnce(v.ctx, v.viewer, v.id(), parent, v.form.Get("body"), v.commentKey())
	}
	switch {
	case err != nil:
		return v.refuseComment(err)
	case v.scripted():
		return v.tellComment(c)
	case parent != 0:
		return v.goTo(v.keyed(site.Comment(c.ID)), "commented")
	}
	return v.goTo(v.keyed(site.Post(c.Post)+"?sort=new#c"+c.ID.String()), "commented")
}

// commentKey ties the script's key to the text, so that text which was changed after a lost reply is not dropped.
func (v *visit) commentKey() string {
	key := v.form.Get("client_key")
	if key == "" {
		return ""
	}
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(key+" "+v.form.Get("body"))))
}

func (v *visit) refuseComment(err error) error {
	return v.refuse(err, func(f *view.Frame, form view.Form) templ.Component { return view.RetryComment(f, v.id(), form) })
}

func (v *visit) tellComment(c *comment.Comment) error {
	p, err := v.Posts.Peek(v.ctx, v.viewer, c.Post)
	if err != nil {
		return err
	}
	html, err := v.fragment(func(f *view.Frame) templ.Component { return view.Comment(f, p, &view.Branch{Comment: c}) })
	if err != nil {
		return err
	}
	return v.finish(reply{HTML: html, Count: &p.Counts.Comments})
}

func (v *visit) likeComment() error {
	counts, err := v.Comments.SetLike(v.ctx, v.viewer, v.id(), v.on())
	if err != nil {
		return err
	}
	return v.finish(reply{URL: v.back(v.keyed(site.Comment(v.id()))) + "#c" + v.id().String(), Count: &counts.Likes})
}

func (v *visit) deleteComment() error {
	postID, err := v.Comments.Delete(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	p, err := v.Posts.Peek(v.ctx, v.viewer, postID)
	switch {
	case errors.Is(err, fault.ErrNotFound): // it has been hidden since they wrote
		return v.goTo("/", "deleted")
	case err != nil:
		return err
	case v.scripted():
		return v.finish(reply{Count: &p.Counts.Comments})
	}
	return v.goTo(p.Path("#comments"), "deleted")
}
