package comment

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
)

const maxGuestName = 64

// Guest is a comment that was written on a post's old site, by someone who has no account here. It is stored under the
// post's author, so it is hidden and erased with their posts, and they may delete it.
type Guest struct {
	Post, PostAuthor id.ID
	Key, ParentKey   string // its names in its source
	Name, Body       string
	Date             time.Time

	html string
}

// Imported returns the comments that were imported under a post, by their keys. One that no longer shows is 0.
func (s *Service) Imported(ctx context.Context, postID id.ID) (map[string]id.ID, error) {
	list, err := store.New(s.db).ImportedKeys(ctx, postID)
	if err != nil {
		return nil, fmt.Errorf("list a post's imported comments: %w", err)
	}
	keys := make(map[string]id.ID, len(list))
	for _, row := range list {
		keys[row.SourceKey] = id.ID(row.Shown)
	}
	return keys, nil
}

// PrepareGuest checks and renders a guest's comment.
func (s *Service) PrepareGuest(ctx context.Context, g Guest) (Guest, error) {
	name, err := text.Line("name", text.Excerpt(g.Name, maxGuestName-1), maxGuestName)
	if err != nil {
		return g, err
	}
	g.Name = cmp.Or(name, "Anonymous")
	g.Body, err = text.Block("body", strings.TrimRight(g.Body, " \t\r\n"), MaxBody)
	if text.IsBlank(g.Body) {
		return g, text.ErrBlank.On("body").Unless(err)
	}
	err = text.Check("id", g.Key+g.ParentKey, 2*post.MaxKey)
	if err != nil {
		return g, err
	}
	rendered, err := s.posts.Render(ctx, g.Body)
	g.html = rendered.HTML
	return g, err
}

// StoreGuest adds a prepared comment under a published post, unless it was imported before. One whose parent is gone
// stands at the top level. Nobody is notified.
func (s *Service) StoreGuest(ctx context.Context, tx *db.Tx, g Guest) (added bool, err error) {
	err = s.posts.AddCounts(ctx, tx, g.Post, post.Counts{}) // locks the post
	if err != nil {
		return false, err
	}
	q := store.New(tx)
	row := store.InsertGuestParams{
		ID: tx.NewID(), PostID: g.Post, AuthorID: g.PostAuthor, GuestName: g.Name, Body: g.Body, HTML: g.html,
		CreatedAt: min(max(g.Date.UnixMilli(), 1), tx.Now()),
	}
	fresh, err := q.InsertImportedKey(ctx, store.InsertImportedKeyParams{
		PostID: g.Post, SourceKey: g.Key, CommentID: row.ID,
	})
	if err != nil || fresh == 0 {
		return false, err
	}
	if g.ParentKey != "" {
		above, err := q.AddImportedReply(ctx, store.AddImportedReplyParams{
			PostID: g.Post, SourceKey: g.ParentKey, MaxDepth: MaxDepth,
		})
		if err != nil && !db.IsAbsent(err) {
			return false, fmt.Errorf("count the reply: %w", err)
		}
		if err == nil {
			row.ParentID, row.Depth = above.ID, above.Depth+1
		}
	}
	err = q.InsertGuest(ctx, row)
	if err != nil {
		return false, fmt.Errorf("store the comment: %w", err)
	}
	err = post.SetLastComment(ctx, tx, g.Post, row.ID, row.CreatedAt)
	if err != nil {
		return false, err
	}
	return true, s.posts.AddCounts(ctx, tx, g.Post, post.Counts{Comments: 1})
}
