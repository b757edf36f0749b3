package comment

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
)

// errKeyTaken rolls back a comment whose key another request has just used.
var errKeyTaken = errors.New("the client key is taken")

// Write adds a comment to a post, as a reply if parent is not 0.
func (s *Service) Write(ctx context.Context, v access.Viewer, postID, parent id.ID, body string) (*Comment, error) {
	return s.write(ctx, v, postID, parent, body, "")
}

// WriteOnce is Write with a client key, which may be empty. A key that the viewer has
// used before returns that comment as it is.
func (s *Service) WriteOnce(
	ctx context.Context, v access.Viewer, postID, parent id.ID, body, key string,
) (*Comment, error) {
	if key == "" {
		return s.Write(ctx, v, postID, parent, body)
	}
	if err := text.Check("client_key", key, post.MaxKey); err != nil {
		return nil, err
	}
	q, params := store.New(s.db), store.KeyedParams{AuthorID: v.ID, ClientKey: key}
	earlier, err := q.Keyed(ctx, params)
	if db.IsAbsent(err) {
		written, writeErr := s.write(ctx, v, postID, parent, body, key)
		if !errors.Is(writeErr, errKeyTaken) {
			return written, writeErr
		}
		earlier, err = q.Keyed(ctx, params)
	}
	if err != nil {
		return nil, fmt.Errorf("look up a comment's client key: %w", err)
	}
	c, _, err := s.Get(ctx, v, earlier)
	return c, err
}
