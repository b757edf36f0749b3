package forum

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/forum/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
)

// NewFor is how long after its last activity a topic that a member has never opened is marked as new.
const NewFor = 14 * 24 * time.Hour

// Topic is a post as a row of the forum.
type Topic struct {
	*post.Post

	// LastVoice wrote the last comment, or else LastGuest did. Both are empty without one, and across a block.
	LastVoice *social.Person
	LastGuest string
	New       bool // the viewer has not opened it
	Unread    Unread
}

// Topics lists posts by activity. The first page of a whole section begins with its pinned topics, beyond the limit.
func (s *Service) Topics(
	ctx context.Context, v access.Viewer, f post.Filter, req page.Request,
) (page.List[*Topic], error) {
	list, err := s.of.Posts.Active(ctx, v, f, req)
	if err != nil {
		return page.List[*Topic]{}, err
	}
	if f.Section != "" && f == (post.Filter{Section: f.Section}) {
		list.Items = slices.DeleteFunc(list.Items, func(p *post.Post) bool { return p.TopicPinned })
		if req.Cursor == "" {
			pinned, err := s.of.Posts.PinnedTopics(ctx, v, f.Section)
			if err != nil {
				return page.List[*Topic]{}, err
			}
			list.Items = append(pinned, list.Items...)
		}
	}
	topics, err := s.describe(ctx, v, list.Items)
	return page.List[*Topic]{Items: topics, Next: list.Next}, err
}

func (s *Service) describe(ctx context.Context, v access.Viewer, posts []*post.Post) ([]*Topic, error) {
	topics := make([]*Topic, len(posts))
	open := make(map[id.ID]*Topic, len(posts)) // those whose comments the viewer may read
	for i, p := range posts {
		topics[i] = &Topic{Post: p}
		if !p.Locked {
			open[p.ID] = topics[i]
		}
	}
	if err := s.addVoices(ctx, v, open); err != nil {
		return nil, err
	}
	return topics, s.addMarks(ctx, v, open)
}

func (s *Service) addVoices(ctx context.Context, v access.Viewer, topics map[id.ID]*Topic) error {
	var last []id.ID
	for _, t := range topics {
		if t.LastComment != 0 {
			last = append(last, t.LastComment)
		}
	}
	if len(last) == 0 {
		return nil
	}
	rows, err := store.New(s.db).Voices(ctx, last)
	if err != nil {
		return fmt.Errorf("read the last comments: %w", err)
	}
	people, err := s.of.Social.Visible(ctx, v, id.Map(rows, func(row store.VoicesRow) id.ID { return row.AuthorID }))
	if err != nil {
		return err
	}
	for i, row := range rows {
		t := topics[row.PostID]
		t.LastGuest = row.GuestName
		if row.GuestName == "" {
			t.LastVoice = people[i]
		}
	}
	return nil
}

// addMarks marks nothing for a member who keeps no history.
func (s *Service) addMarks(ctx context.Context, v access.Viewer, topics map[id.ID]*Topic) error {
	kept, err := s.keepsHistory(ctx, v)
	if !kept || len(topics) == 0 {
		return err
	}
	cards := make([]*post.Card, 0, len(topics))
	for _, t := range topics {
		cards = append(cards, t.Card)
	}
	read, err := s.lastRead(ctx, v, cards...)
	if err != nil {
		return err
	}
	for _, t := range topics {
		since, visited := read[t.ID]
		if !visited {
			t.New = (t.Author != v.ID || t.LastComment != 0) && s.db.Now().Sub(t.ActiveAt) < NewFor
			continue
		}
		t.Unread, err = s.unread(ctx, v, t.Card, since)
		if err != nil {
			return err
		}
	}
	return nil
}
