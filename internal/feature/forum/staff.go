package forum

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
)

// What staff can do to a topic, as the log names it.
const (
	moveTopic   = "move_topic"
	lockTopic   = "lock_topic"
	unlockTopic = "unlock_topic"
	pinTopic    = "pin_topic"
	unpinTopic  = "unpin_topic"
)

func (s *Service) announceActions() {
	for _, action := range []string{moveTopic, lockTopic, unlockTopic} {
		s.of.Moderation.Announce(action, moderation.Announcement{Message: "ruling." + action})
	}
}

// Move files a topic under another section, or with "" under none.
func (s *Service) Move(ctx context.Context, v access.Viewer, topic id.ID, section string) error {
	p, err := s.moderated(ctx, v, topic)
	if err != nil || p.Section == section {
		return err
	}
	if err := s.of.Posts.CheckFilter(ctx, post.Filter{Section: section}); err != nil {
		return err
	}
	return s.act(ctx, v, p, moveTopic, func(tx *db.Tx) error { return s.of.Posts.MoveTopic(ctx, tx, topic, section) })
}

// SetLocked ends a topic's comments for all but staff, or allows them again.
func (s *Service) SetLocked(ctx context.Context, v access.Viewer, topic id.ID, on bool) error {
	p, err := s.moderated(ctx, v, topic)
	if err != nil || p.TopicLocked == on {
		return err
	}
	action := unlockTopic
	if on {
		action = lockTopic
	}
	return s.act(ctx, v, p, action, func(tx *db.Tx) error { return s.of.Posts.SetTopicLocked(ctx, tx, topic, on) })
}

// SetPinned keeps a topic at the top of its section, or lets it go.
func (s *Service) SetPinned(ctx context.Context, v access.Viewer, topic id.ID, on bool) error {
	p, err := s.moderated(ctx, v, topic)
	if err != nil || p.TopicPinned == on {
		return err
	}
	action := unpinTopic
	if on {
		action = pinTopic
	}
	return s.act(ctx, v, p, action, func(tx *db.Tx) error { return s.of.Posts.SetTopicPinned(ctx, tx, topic, on) })
}

// moderated returns a topic that a member of staff can see, or could if its author had not blocked them.
func (s *Service) moderated(ctx context.Context, v access.Viewer, topic id.ID) (*post.Post, error) {
	if err := v.RequireStaff(); err != nil {
		return nil, err
	}
	return s.of.Posts.PeekAfresh(ctx, v.Reporting(), topic)
}

func (s *Service) act(ctx context.Context, v access.Viewer, p *post.Post, action string, do func(*db.Tx) error) error {
	entry := moderation.Entry{Action: action, TargetType: access.PostTarget, TargetID: p.ID}
	if p.Author != v.ID {
		entry.MemberID = p.Author
	}
	return s.of.Moderation.Act(ctx, v, entry, func(tx *db.Tx, _ *moderation.Entry) error { return do(tx) })
}
