package comment

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// The limits on a comment.
const (
	MaxBody  = 10_000 // characters
	MaxDepth = 200    // levels of replies
)

var (
	errClosed = fault.New(fault.Forbidden, "comments_closed", "The author has closed comments on this post.")
	errParent = fault.New(fault.NotFound, "parent_not_found", "The comment that you are replying to is gone.").
			On("parent_id")
	errDepth = fault.New(fault.Invalid, "thread_too_deep",
		"Replies nest at most {max} deep. Reply further up instead.").
		On("parent_id").With("max", MaxDepth)

	newComments = limit.Rule{Name: "comment", Count: 120, Per: 10 * time.Minute, Newcomers: 40}
)

func (s *Service) write(
	ctx context.Context, v access.Viewer, postID, parent id.ID, body, key string,
) (*Comment, error) {
	if err := s.limits.Admit(newComments, v); err != nil {
		return nil, err
	}
	body, err := text.Block("body", strings.TrimRight(body, " \t\r\n"), MaxBody)
	if text.IsBlank(body) {
		return nil, text.ErrBlank.On("body").Unless(err)
	}
	rendered, err := s.posts.Render(ctx, body)
	if err != nil {
		return nil, err
	}
	html := rendered.HTML
	verdict, err := s.filter.Screen(ctx, v, filter.Text{Field: "body", Value: body, HTML: html})
	if err != nil {
		return nil, err
	}
	author, err := s.social.Visible(ctx, v, []id.ID{v.ID})
	if err != nil {
		return nil, err
	}

	row := store.InsertParams{
		PostID: postID, ParentID: parent, AuthorID: v.ID, Body: body, HTML: html, Moderation: verdict,
	}
	err = s.db.WriteOn(ctx, postID, func(tx *db.Tx) error {
		target, err := post.RequireVisible(ctx, tx, v, postID, access.Whole)
		if err != nil || target.CommentsClosed {
			return errClosed.Unless(err)
		}
		// The post's row is locked before any comment's, here and in Delete.
		if err := s.posts.AddCounts(ctx, tx, postID, post.Counts{Comments: counted(verdict, false)}); err != nil {
			return err
		}
		row.Depth, err = addReply(ctx, tx, v, postID, parent)
		if err != nil {
			return err
		}
		row.ID, row.CreatedAt, row.ClientKey = tx.NewID(), tx.Now(), key
		inserted, err := store.New(tx).Insert(ctx, row)
		if err != nil {
			return fmt.Errorf("store the comment: %w", err)
		}
		if inserted == 0 {
			return errKeyTaken
		}
		if err := s.filter.QueueIfHeld(ctx, tx, verdict, access.CommentTarget, row.ID); err != nil {
			return err
		}
		return s.outbox.Emit(ctx, tx, event.CommentChanged{Post: postID, Comment: row.ID, Member: v.ID})
	})
	if err != nil {
		return nil, err
	}
	return &Comment{
		ID: row.ID, Post: postID, Parent: parent, By: author[0], Body: body, HTML: html,
		CreatedAt: db.Time(row.CreatedAt), Deletable: true, Moderation: verdict,
	}, nil
}

// addReply counts a reply on its parent, if it has one, and returns its depth.
func addReply(ctx context.Context, tx *db.Tx, v access.Viewer, postID, parent id.ID) (int64, error) {
	if parent == 0 {
		return 0, nil
	}
	above, err := store.New(tx).AddReply(ctx, store.AddReplyParams{ID: parent, PostID: postID})
	if err != nil {
		return 0, db.OrAbsent(err, errParent)
	}
	err = requireAnswerable(ctx, tx, v, access.Comment{Author: above.AuthorID, Moderation: above.Moderation}, errParent)
	if err != nil {
		return 0, err
	}
	if above.Depth >= MaxDepth {
		return 0, errDepth
	}
	return above.Depth + 1, nil
}

// errKeyTaken rolls back a comment whose key another request has just used.
var errKeyTaken = errors.New("the client key is taken")

// WriteOnce adds a comment to a post, as a reply if parent is not 0. The client key may be empty. One that the viewer
// has used before returns that comment as it is.
func (s *Service) WriteOnce(
	ctx context.Context, v access.Viewer, postID, parent id.ID, body, key string,
) (*Comment, error) {
	if key == "" {
		return s.write(ctx, v, postID, parent, body, "")
	}
	if err := text.Check("client_key", key, post.MaxKey); err != nil {
		return nil, err
	}
	q, params := store.New(s.db), store.ByClientKeyParams{AuthorID: v.ID, ClientKey: key}
	earlier, err := q.ByClientKey(ctx, params)
	if db.IsAbsent(err) {
		written, writeErr := s.write(ctx, v, postID, parent, body, key)
		if !errors.Is(writeErr, errKeyTaken) {
			return written, writeErr
		}
		earlier, err = q.ByClientKey(ctx, params)
	}
	if err != nil {
		return nil, fmt.Errorf("look up a comment's client key: %w", err)
	}
	c, _, err := s.Get(ctx, v, earlier)
	return c, err
}
