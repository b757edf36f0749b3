package comment

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/comment"
	"plaza/internal/feature/forum"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

// recordTimeout is how long a page waits for its reading to be recorded.
const recordTimeout = 500 * time.Millisecond

// discussionState is all that is shown of a post's comments.
type discussionState struct {
	post        *post.Post
	comments    ui.List[*branch]
	order       comment.Order
	follow      templ.Component
	unread      forum.Unread
	onlyUnread  bool // the comments are those since the last visit, of all levels
	unreadShown bool // the page has all that are unread
}

// unreadURL leads to the first unread comment. It names the last that was read, so it still does after a reload.
func (d discussionState) unreadURL() string {
	if d.unreadShown {
		return "#unread"
	}
	return d.post.Path("?since=" + d.unread.Since.String() + "#unread")
}

// Discussion loads a post's comments, to show beneath it, and records the visit.
func (a Area) Discussion(r *ui.Request, p *post.Post) (_ templ.Component, err error) {
	if p.Locked {
		return lockedDiscussion(r.View(), p), nil
	}
	d := discussionState{post: p, order: comment.Oldest}
	if asked := comment.Order(r.Query("sort")); asked == comment.Newest || asked == comment.MostLiked {
		d.order = asked
	}
	d.follow, err = a.Topics.FollowButton(r, forum.Subject{Kind: forum.Discussion, Name: p.ID.String()}, p.AddressKey())
	if err != nil {
		return nil, err
	}
	if err := a.loadComments(r, &d); err != nil {
		return nil, fmt.Errorf("load the comments: %w", err)
	}
	record(r, func(ctx context.Context) error { return a.Topics.Forum.Visit(ctx, r.Viewer, p) })
	a.markNotificationsRead(r, p, d.comments.Items)
	return discussion(r.View(), d), nil
}

// loadComments loads the tree. If the address asks for the unread comments and the tree's page lacks some, it loads
// those alone.
func (a Area) loadComments(r *ui.Request, d *discussionState) (err error) {
	since := id.OrNone(r.Query("since"))
	d.unread, err = a.Topics.Forum.Unread(r.Ctx, r.Viewer, d.post, since)
	if err != nil {
		return err
	}
	if since == 0 || r.Query("only") != "new" {
		d.comments, err = a.loadTree(r, d.post, d.order)
		d.unreadShown = markUnread(d.comments.Items, d.unread.Comments) == len(d.unread.Comments)
		if err != nil || d.unreadShown || since == 0 || r.Query("cursor") != "" {
			return err
		}
	}
	list, err := a.Comments.List(r.Ctx, r.Viewer, comment.Thread{Post: d.post.ID, Since: since}, r.Paging())
	d.comments, d.onlyUnread, d.unreadShown = ui.List[*branch]{Items: newBranches(list.Items)}, true, true
	if list.Next != "" {
		d.comments.More = d.post.Path("?since=" + since.String() + "&only=new&cursor=" + list.Next)
	}
	for _, b := range d.comments.Items {
		b.Lifted, b.Replies = true, &ui.List[*branch]{}
	}
	markUnread(d.comments.Items, d.unread.Comments)
	return err
}

// loadTree puts the accepted answer and the pinned comment first, and nowhere else.
func (a Area) loadTree(r *ui.Request, p *post.Post, order comment.Order) (ui.List[*branch], error) {
	lifted := slices.Compact([]id.ID{p.Answer, p.PinnedComment})
	var first []*branch
	for _, each := range lifted {
		if each == 0 || r.Query("cursor") != "" {
			continue
		}
		c, _, err := a.Comments.Get(r.Ctx, r.Viewer, each)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		}
		if err != nil {
			return ui.List[*branch]{}, err
		}
		first = append(first, &branch{Comment: c, Lifted: true})
	}
	return a.loadThread(r, comment.Thread{Post: p.ID, Order: order}, first, lifted)
}

// walk visits comments in the order of the page.
func walk(comments []*branch, visit func(*branch)) {
	for _, b := range comments {
		visit(b)
		if b.Replies != nil {
			walk(b.Replies.Items, visit)
		}
	}
}

// markUnread returns how many of the unread comments it has found.
func markUnread(comments []*branch, unread []id.ID) (found int) {
	walk(comments, func(b *branch) {
		if slices.Contains(unread, b.ID) {
			b.Unread, b.FirstUnread = true, found == 0
			found++
		}
	})
	return found
}

// record notes something about a member's reading. The page is worth more than that, so a failure leaves things unread.
func record(r *ui.Request, write func(context.Context) error) {
	if !r.Viewer.SignedIn() || r.HTTP.Method == http.MethodHead || r.IsPrefetch() {
		return
	}
	ctx, cancel := context.WithTimeout(r.Ctx, recordTimeout)
	defer cancel()
	if err := write(ctx); err != nil && ctx.Err() == nil && fault.From(err).Kind == fault.Internal {
		r.LogError(fmt.Errorf("record what was read: %w", err))
	}
}

// markNotificationsRead clears the viewer's notifications about the comments that they are shown.
func (a Area) markNotificationsRead(r *ui.Request, p *post.Post, shown []*branch) {
	var ids []id.ID
	walk(shown, func(b *branch) { ids = append(ids, b.ID) })
	if len(ids) > 0 {
		record(r, func(ctx context.Context) error { return a.Notifications.MarkCommentsRead(ctx, r.Viewer, p.ID, ids) })
	}
}
