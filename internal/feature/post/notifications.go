package post

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// The kinds of notification that posts send.
const (
	MentionKind     = "mention"
	videoFailedKind = "video_failed"   // a post was to go out when its video was ready
	withdrawnKind   = "post_withdrawn" // its author was muted or banned at its time
)

func (s *Service) registerNotifications(events *outbox.Outbox) {
	s.notify.Register(notify.Kind{
		Name: MentionKind, Message: "notification.mentioned", Icon: "at", Switch: 4, Grouped: true, OncePerPost: true,
	})
	s.notify.Register(notify.Kind{Name: videoFailedKind, Message: "notification.video_failed", Icon: "video"})
	s.notify.Register(notify.Kind{Name: withdrawnKind, Message: "notification.post_withdrawn", Icon: "clock"})
	s.notify.OnLoad(s.describeNotifications)
	outbox.Subscribe(events, outbox.Notification, notify.Consumer, s.notifyOfPublished)
	outbox.Subscribe(events, outbox.Notification, notify.Consumer, s.notifyOfEdited)
	outbox.Subscribe(events, outbox.Notification, notify.Consumer, s.notifyOfFailedVideos)
	outbox.Subscribe(events, outbox.Bulk, notify.Consumer, feature.EachEvent(s.eraseNotifications))
}

// describeNotifications serves every kind that is about a post. Their details are the *Post.
func (s *Service) describeNotifications(
	ctx context.Context, v access.Viewer, all []*notify.Notification, _ bool,
) error {
	about, ids := notify.Select(all, func(n *notify.Notification) id.ID { return n.Post })
	posts, err := s.Load(ctx, v, ids, access.ByRecord)
	if err != nil {
		return err
	}
	for i, n := range about {
		p := posts[i]
		if p == nil {
			n.Hidden = true
			continue
		}
		n.Details, n.Title, n.Path = p, p.Title, p.Path("")
		n.Impersonal = n.Kind == videoFailedKind || n.Kind == withdrawnKind
	}
	return nil
}

func (s *Service) notifyOfPublished(ctx context.Context, batch []event.PostPublished) error {
	imported := map[id.ID]bool{}
	for _, e := range batch {
		imported[e.Post] = e.Imported
	}
	return s.notifyMentioned(ctx, id.Map(batch, func(e event.PostPublished) id.ID { return e.Post }), imported)
}

func (s *Service) notifyOfEdited(ctx context.Context, batch []event.PostEdited) error {
	published := make([]event.PostPublished, len(batch))
	for i, e := range batch {
		published[i] = event.PostPublished(e)
	}
	return s.notifyOfPublished(ctx, published)
}

// notifyMentioned compares whom some posts mention with who has been notified.
func (s *Service) notifyMentioned(ctx context.Context, ids db.IDs, imported map[id.ID]bool) error {
	posts, err := store.New(s.db).PublishedTexts(ctx, ids)
	if err != nil {
		return fmt.Errorf("read the posts: %w", err)
	}
	var causes []notify.Cause
	for _, p := range posts {
		mentioned, err := s.addressed(ctx, p)
		if err != nil {
			return err
		}
		notified, err := s.notify.Recipients(ctx, MentionKind, p.ID)
		if err != nil {
			return fmt.Errorf("list who was mentioned: %w", err)
		}
		for _, member := range notified {
			s.notify.RefreshBadge(member) // the audience may have changed
		}
		for _, member := range slices.Concat(mentioned, notified) {
			causes = append(causes, notify.Cause{
				Recipient: member, Actor: p.AuthorID, Post: p.ID, Kinds: []string{MentionKind}, Silent: imported[p.ID],
				Applies: func(tx *db.Tx, _ access.Relation) (bool, error) {
					version, err := store.New(tx).CurrentVersion(ctx, p.ID)
					if err != nil {
						return false, db.OrAbsent(err, notify.ErrSuperseded)
					}
					if version != p.Version {
						return false, notify.ErrSuperseded
					}
					return slices.Contains(mentioned, member), nil
				},
				// Mentioning someone in an unlisted post gives them its address.
				OnNotify: func(tx *db.Tx) error { return GrantKey(ctx, tx, p.ID, member) },
			})
		}
	}
	return s.notify.Record(ctx, causes)
}

func (s *Service) notifyOfFailedVideos(ctx context.Context, batch []event.VideoReady) error {
	videos := id.Map(batch, func(e event.VideoReady) id.ID { return e.Media })
	return s.db.Write(ctx, func(tx *db.Tx) error {
		posts, err := store.New(tx).WaitingOnFailedVideos(ctx, videos)
		if err != nil {
			return fmt.Errorf("find the posts of failed videos: %w", err)
		}
		for _, p := range posts {
			sent, err := s.notify.Send(ctx, tx, notify.Notice{
				ID: p.VideoID, Kind: videoFailedKind, Recipient: p.AuthorID, Actor: p.AuthorID, Post: p.ID,
				At: tx.Now(),
			})
			if err != nil {
				return err
			}
			if !sent {
				continue
			}
			err = s.accounts.Mail(ctx, tx, p.AuthorID, account.Notice{
				Subject: "mail.video_failed", Lines: []string{"mail.video_failed_line"},
				Button: "mail.see_why", Path: site.Post(p.ID),
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) eraseNotifications(ctx context.Context, e event.PostDeleted) error {
	return s.notify.ErasePost(ctx, e.Post)
}
