package comment

import (
	"context"
	"errors"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/comment/internal/store"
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
	ctx context.Context, v access.Viewer, postID, parent id.ID, content Content, key string,
) (*Comment, error) {
	if err := s.limits.Admit(newComments, v); err != nil {
		return nil, err
	}
	c, err := s.compose(ctx, v, content)
	if err != nil {
		return nil, err
	}
	verdict := c.verdict
	author, err := s.social.Visible(ctx, v, []id.ID{v.ID})
	if err != nil {
		return nil, err
	}

	row := store.InsertParams{
		PostID: postID, ParentID: parent, AuthorID: v.ID, Body: c.Body, HTML: c.html, Moderation: verdict,
		PictureID: c.Picture,
	}
	err = s.db.WriteOn(ctx, postID, func(tx *db.Tx) error {
		err := requireOpen(ctx, tx, v, postID)
		if err != nil {
			return err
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
		return s.announce(ctx, tx, row)
	})
	if err != nil {
		return nil, err
	}
	written := &Comment{
		ID: row.ID, Post: postID, Parent: parent, By: author[0], Body: c.Body, HTML: c.html, PictureID: c.Picture,
		Version: 1, CreatedAt: db.Time(row.CreatedAt), Deletable: true, Moderation: verdict,
	}
	return written, s.addPictures(ctx, written)
}

// announce does all that follows from a comment that was just stored.
func (s *Service) announce(ctx context.Context, tx *db.Tx, row store.InsertParams) (err error) {
	if row.PictureID != 0 {
		err = s.media.UsePicture(ctx, tx, row.AuthorID, row.ID, row.PictureID, row.Moderation)
		if err != nil {
			return err
		}
	}
	if row.Moderation == "" {
		err = post.SetLastComment(ctx, tx, row.PostID, row.ID, row.CreatedAt)
	} else {
		err = s.filter.QueueIfHeld(ctx, tx, row.Moderation, access.CommentTarget, row.ID)
	}
	if err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.CommentChanged{Post: row.PostID, Comment: row.ID, Member: row.AuthorID})
}

// requireOpen refuses a viewer who may not write under a post. Staff may in a locked topic, to say why it is.
func requireOpen(ctx context.Context, tx *db.Tx, v access.Viewer, postID id.ID) error {
	target, err := post.RequireVisible(ctx, tx, v, postID, access.Whole)
	switch {
	case err != nil:
		return err
	case target.TopicLocked && !v.IsStaff():
		return post.ErrTopicLocked
	case target.CommentsClosed:
		return errClosed
	}
	return nil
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
	ctx context.Context, v access.Viewer, postID, parent id.ID, content Content, key string,
) (*Comment, error) {
	if key == "" {
		return s.write(ctx, v, postID, parent, content, "")
	}
	if err := text.Check("client_key", key, post.MaxKey); err != nil {
		return nil, err
	}
	q, params := store.New(s.db), store.ByClientKeyParams{AuthorID: v.ID, ClientKey: key}
	earlier, err := q.ByClientKey(ctx, params)
	if db.IsAbsent(err) {
		written, writeErr := s.write(ctx, v, postID, parent, content, key)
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
