package reaction

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

func (s *Service) registerNotifications(events *outbox.Outbox) {
	s.notify.Register(notify.Kind{
		Name: post.Like, Message: "notification.liked", Icon: "heart", Switch: 1, Grouped: true,
	})
	outbox.Subscribe(events, outbox.Notification, notify.Consumer, s.notifyOfLikes)
}

func (s *Service) notifyOfLikes(ctx context.Context, batch []event.ReactionChanged) error {
	rows, err := store.New(s.db).PostAuthors(ctx, id.Map(batch, func(e event.ReactionChanged) id.ID { return e.Post }))
	if err != nil {
		return fmt.Errorf("find the authors of liked posts: %w", err)
	}
	authors := make(map[id.ID]id.ID, len(rows))
	for _, row := range rows {
		authors[row.ID] = row.AuthorID
	}
	var causes []notify.Cause
	for _, e := range batch {
		if author, exists := authors[e.Post]; exists && e.Kind == post.Like {
			causes = append(causes, notify.Cause{
				Recipient: author, Actor: e.Member, Post: e.Post, Kinds: []string{post.Like},
				Applies: func(tx *db.Tx, _ access.Relation) (bool, error) {
					return store.New(tx).HasLiked(ctx, store.HasLikedParams{PostID: e.Post, MemberID: e.Member})
				},
			})
		}
	}
	return s.notify.Record(ctx, causes)
}
