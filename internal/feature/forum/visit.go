package forum

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/forum/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// MaxUnread is as far as a topic's unread comments are counted.
const MaxUnread = 100

var visits = limit.Rule{Name: "visit-topic", Count: 600, Per: 10 * time.Minute}

// Unread are the comments that others have added to a topic after some comment.
type Unread struct {
	Since    id.ID   // the last that was read, or the post's own id if it had none
	Comments []id.ID // the first MaxUnread, in their order
}

// Unread returns the comments on a post after one of them or, given 0, after the viewer's last visit. Nothing is unread
// on a first visit.
func (s *Service) Unread(ctx context.Context, v access.Viewer, p *post.Post, since id.ID) (Unread, error) {
	if p.Locked || p.LastComment == 0 {
		return Unread{}, nil
	}
	if since != 0 {
		return s.unread(ctx, v, p.Card, since)
	}
	kept, err := s.keepsHistory(ctx, v)
	if !kept {
		return Unread{}, err
	}
	read, err := s.lastRead(ctx, v, p.Card)
	since, visited := read[p.ID]
	if !visited {
		return Unread{}, err
	}
	return s.unread(ctx, v, p.Card, since)
}

// lastRead has an entry for each of some posts that the viewer has opened.
func (s *Service) lastRead(ctx context.Context, v access.Viewer, cards ...*post.Card) (map[id.ID]id.ID, error) {
	rows, err := store.New(s.db).Visits(ctx, store.VisitsParams{
		MemberID: v.ID, IDs: id.Map(cards, func(c *post.Card) id.ID { return c.ID }),
	})
	if err != nil {
		return nil, fmt.Errorf("read a member's visits: %w", err)
	}
	read := make(map[id.ID]id.ID, len(rows))
	for _, row := range rows {
		read[row.PostID] = row.CommentID
	}
	return read, nil
}

func (s *Service) unread(ctx context.Context, v access.Viewer, c *post.Card, since id.ID) (Unread, error) {
	if c.LastComment <= since {
		return Unread{Since: since}, nil
	}
	comments, err := store.New(s.db).UnreadComments(ctx, store.UnreadCommentsParams{
		PostID: c.ID, Since: since, Viewer: v.ID, N: MaxUnread,
	})
	if err != nil {
		return Unread{}, fmt.Errorf("list the unread comments: %w", err)
	}
	return Unread{Since: since, Comments: comments}, nil
}

// Visit records that the viewer has opened a post with the comments that it has now, unless they keep no history. It
// writes only if that is news.
func (s *Service) Visit(ctx context.Context, v access.Viewer, p *post.Post) error {
	kept, err := s.keepsHistory(ctx, v)
	if !kept || p.Locked || p.State != access.Published {
		return err
	}
	read, err := s.lastRead(ctx, v, p.Card)
	last := max(p.LastComment, p.ID)
	if err != nil || read[p.ID] >= last {
		return err
	}
	if err := s.limits.Admit(visits, v); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		err := store.New(tx).PutVisit(ctx, store.PutVisitParams{MemberID: v.ID, PostID: p.ID, Comment: int64(last)})
		if err != nil {
			return fmt.Errorf("store a visit: %w", err)
		}
		return nil
	})
}

func (s *Service) keepsHistory(ctx context.Context, v access.Viewer) (bool, error) {
	if !v.SignedIn() {
		return false, nil
	}
	settings, err := s.of.Feeds.Settings(ctx, v)
	return settings.KeepHistory, err
}

func (s *Service) eraseVisits(ctx context.Context, member id.ID) error {
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		return store.New(tx).EraseVisitsOfMember(ctx, member)
	})
}
