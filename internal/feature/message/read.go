package message

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/message/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
)

// maxUnreadConversations is how many conversations the badge adds up.
const maxUnreadConversations = 1000

// Inbox lists the viewer's conversations by their last message, the newest
// first. A block hides a conversation, unless its last message is a notice.
func (s *Service) Inbox(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Conversation], error) {
	if err := v.Require(); err != nil {
		return page.List[*Conversation]{}, err
	}
	var rows []store.InboxRow // those of the keys that are being loaded
	return page.Fill(s.cursors, req, page.Source[Conversation]{
		Scope: "inbox " + v.ID.String(), Start: page.Top,
		Keys: func(after page.Key, n int) (keys []page.Key, err error) {
			rows, err = store.New(s.db).Inbox(ctx, store.InboxParams{
				MemberID: v.ID, Rank: after.Rank, ID: int64(after.ID), N: int64(n),
			})
			if err != nil {
				return nil, fmt.Errorf("read inbox: %w", err)
			}
			for _, row := range rows {
				keys = append(keys, page.Key{Rank: row.LastAt, ID: row.LastMessageID})
			}
			return keys, nil
		},
		Load: func(ids []id.ID) ([]*Conversation, error) {
			last, err := s.loadPage(ctx, v, ids)
			if err != nil {
				return nil, err
			}
			conversations := make([]*Conversation, len(last))
			for i, m := range last {
				if m != nil {
					conversations[i] = &Conversation{Last: m, Unread: rows[i].Unread, ReadUpTo: rows[i].ReadNumber}
				}
			}
			return conversations, nil
		},
	})
}

// History lists the viewer's messages with a person, the newest first.
func (s *Service) History(
	ctx context.Context, v access.Viewer, with *social.Person, req page.Request,
) (page.List[*Message], error) {
	if err := v.Require(); err != nil {
		return page.List[*Message]{}, err
	}
	keys := func(after page.Key, n int) ([]page.Key, error) {
		return page.Keys(store.New(s.db).History(ctx, store.HistoryParams{
			MemberID: v.ID, OtherID: with.ID, Before: after.Rank, N: int64(n),
		}))
	}
	return page.Fill(s.cursors, req, page.Source[Message]{
		Scope: "messages " + v.ID.String() + " " + with.ID.String(), Start: page.Top, Keys: keys,
		Load:  func(ids []id.ID) ([]*Message, error) { return s.loadPage(ctx, v, ids) },
		Weigh: func(m *Message) int { return len(m.Body) },
	})
}

// Get returns a message that the viewer sent or received, and has kept.
func (s *Service) Get(ctx context.Context, v access.Viewer, message id.ID) (*Message, error) {
	found, err := s.load(ctx, v, []id.ID{message})
	if err != nil || found[0] == nil {
		return nil, fault.ErrNotFound.Unless(err)
	}
	return found[0], nil
}

// Unread counts the unread messages in the viewer's inbox.
func (s *Service) Unread(ctx context.Context, v access.Viewer) (total int64, err error) {
	rows, err := store.New(s.db).Unread(ctx, store.UnreadParams{MemberID: v.ID, N: maxUnreadConversations})
	if len(rows) == 0 {
		return 0, err
	}
	others := id.Map(rows, func(row store.UnreadRow) id.ID { return row.OtherID })
	people, err := s.social.Everyone(ctx, v, others)
	if err != nil {
		return 0, err
	}
	for i, p := range people {
		last := access.Message{Sender: others[i], Recipient: v.ID, Notice: rows[i].Kind == System}
		if last.Sight(v, p.Relation) != access.Hidden {
			total += rows[i].Unread
		}
	}
	return total, nil
}

// loadPage is load for a list. It takes a few rows at a time, since most of a long scan may be hidden.
func (s *Service) loadPage(ctx context.Context, v access.Viewer, ids []id.ID) (messages []*Message, err error) {
	err = budget.Expect(ctx, len(ids)*MaxBody)
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(ids, page.MaxLimit) {
		loaded, err := s.load(ctx, v, some)
		if err != nil {
			return nil, err
		}
		messages = append(messages, loaded...)
	}
	return messages, nil
}

func (s *Service) load(ctx context.Context, v access.Viewer, ids []id.ID) ([]*Message, error) {
	rows, err := store.New(s.db).MemberMessages(ctx, store.MemberMessagesParams{MemberID: v.ID, IDs: ids})
	if err != nil {
		return nil, fmt.Errorf("read the messages: %w", err)
	}
	return s.present(ctx, v, ids, rows)
}

// present returns one message per id, nil where there is no row or it is
// hidden. Shared posts are loaded each time, so their cards obey the rule now.
func (s *Service) present(ctx context.Context, v access.Viewer, ids []id.ID, rows []store.Message) ([]*Message, error) {
	memberIDs, postIDs := []id.ID{v.ID}, make([]id.ID, len(rows))
	for i, row := range rows {
		other := row.SenderID
		if other == v.ID {
			other = row.RecipientID
		}
		memberIDs, postIDs[i] = append(memberIDs, other), row.PostID
	}
	people, err := s.social.Everyone(ctx, v, memberIDs)
	if err != nil {
		return nil, err
	}
	posts, err := s.posts.Load(ctx, v, postIDs, access.ByRecord)
	if err != nil {
		return nil, err
	}
	pictures, err := s.picturesOf(ctx, rows)
	if err != nil {
		return nil, err
	}
	messages := make([]*Message, len(ids))
	for i, row := range rows {
		me, other := &people[0], &people[i+1]
		sight := factsOf(row).Sight(v, other.Relation)
		if sight == access.Hidden {
			continue
		}
		m := &Message{
			ID: row.ID, Number: row.Number, Kind: row.Kind, Body: row.Body, Post: posts[i], Sender: other, With: other,
			SentAt: db.Time(row.CreatedAt),
		}
		m.Moderation = row.Moderation
		if row.SenderID == v.ID {
			m.Sender, m.ClientKey = me, row.ClientKey
		}
		if sight == access.Teaser {
			m.Body, m.Post = "", nil
		} else {
			m.Picture = pictures[row.PictureID]
		}
		messages[slices.Index(ids, row.ID)] = m
	}
	return messages, nil
}

func factsOf(row store.Message) access.Message {
	return access.Message{
		Sender: row.SenderID, Recipient: row.RecipientID, Notice: row.Kind == System, Moderation: row.Moderation,
	}
}

// Badge is Unread for the frame of every page. It may miss, for a few seconds, a block or
// a message that another node took. A page's socket brings the exact count as it opens.
func (s *Service) Badge(ctx context.Context, v access.Viewer) (int64, error) {
	return s.badges.Get(ctx, v.ID)
}

func (s *Service) loadBadge(ctx context.Context, member id.ID) (int64, error) {
	return s.Unread(ctx, access.Viewer{ID: member})
}
