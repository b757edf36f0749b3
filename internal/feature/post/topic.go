package post

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

// MaxPinnedTopics can be at the top of one section.
const MaxPinnedTopics = 10

var (
	errManyPinned = fault.New(fault.Conflict, "too_many_pinned_topics",
		"A section may have at most {max} pinned topics. Unpin one first.").With("max", MaxPinnedTopics)
	errNoSection = fault.New(fault.Conflict, "not_in_a_section", "Move this post into a section before you pin it.")
)

// Topic is a post's state as a discussion. The comments that it names are shown to everyone, or else it has 0.
type Topic struct {
	Question                           bool
	TopicLocked, TopicPinned           bool // by staff
	Answer, PinnedComment, LastComment id.ID
	ActiveAt                           time.Time // of the last comment, or else of publication
}

// Active lists public posts by their last comment, or else by their publication. A post that gets a comment between
// two pages has moved to the top, and is not listed twice.
func (s *Service) Active(ctx context.Context, v access.Viewer, f Filter, req page.Request) (page.List[*Post], error) {
	if err := s.CheckFilter(ctx, f); err != nil {
		return page.List[*Post]{}, err
	}
	keys := func(after page.Key, n int) ([]page.Key, error) {
		q := store.New(s.db.Standby())
		all := store.ActiveParams{Rank: after.Rank, ID: int64(after.ID), N: int64(n)}
		in := store.ActiveInSectionParams{Section: f.Section, Rank: all.Rank, ID: all.ID, N: all.N}
		switch {
		case f.Tag != "":
			return page.Keys(q.ActiveTagged(ctx, store.ActiveTaggedParams{
				TagKey: TagKey(f.Tag), Rank: all.Rank, ID: all.ID, N: all.N,
			}))
		case f.Unanswered && f.Section != "":
			return page.Keys(q.UnansweredInSection(ctx, store.UnansweredInSectionParams(in)))
		case f.Unanswered:
			return page.Keys(q.Unanswered(ctx, store.UnansweredParams(all)))
		case f.Section != "":
			return page.Keys(q.ActiveInSection(ctx, in))
		}
		return page.Keys(q.Active(ctx, all))
	}
	return s.listMatching(ctx, v, f, req, "active", keys, nil)
}

// PinnedTopics returns what staff have pinned in a section, the newest first.
func (s *Service) PinnedTopics(ctx context.Context, v access.Viewer, slug string) ([]*Post, error) {
	ids, err := store.New(s.db).PinnedTopics(ctx, slug)
	if err != nil {
		return nil, fmt.Errorf("list the pinned topics: %w", err)
	}
	slices.Sort(ids)
	slices.Reverse(ids)
	posts, err := s.LoadMatching(ctx, v, ids, Filter{Section: slug})
	return slices.DeleteFunc(posts, func(p *Post) bool { return p == nil }), err
}

// SetLastComment records a post's last comment, or with 0 that it has none. AddCounts must have locked the post.
func SetLastComment(ctx context.Context, tx *db.Tx, post, comment id.ID, at int64) error {
	err := store.New(tx).SetLastComment(ctx, store.SetLastCommentParams{ID: post, CommentID: comment, At: at})
	if err != nil {
		return fmt.Errorf("store the post's last comment: %w", err)
	}
	return nil
}

// SetMarkedComments records a post's accepted and pinned comments. AddCounts must have locked the post.
func SetMarkedComments(ctx context.Context, tx *db.Tx, post, answer, pinned id.ID) error {
	err := store.New(tx).SetMarkedComments(ctx, store.SetMarkedCommentsParams{
		ID: post, AnswerID: answer, PinnedCommentID: pinned,
	})
	if err != nil {
		return fmt.Errorf("store the post's marked comments: %w", err)
	}
	return nil
}

// lockTopic locks a published post, and returns it as the database has it.
func lockTopic(ctx context.Context, tx *db.Tx, post id.ID) (*Card, error) {
	q := store.New(tx)
	locked, err := q.Lock(ctx, post)
	if err != nil || locked.State != access.Published {
		return nil, fault.ErrNotFound.Unless(db.OrAbsent(err, nil))
	}
	cards, err := q.Cards(ctx, db.IDs{post})
	if err != nil {
		return nil, fmt.Errorf("read cards: %w", err)
	}
	return cardOf(cards[0]), nil
}

// SetTopicLocked ends a topic's comments, or allows them again. The caller has checked that staff act.
func (s *Service) SetTopicLocked(ctx context.Context, tx *db.Tx, post id.ID, on bool) error {
	card, err := lockTopic(ctx, tx, post)
	if err != nil {
		return err
	}
	card.TopicLocked = on
	return s.storeTopicState(ctx, tx, card)
}

// SetTopicPinned keeps a topic at the top of its section, or lets it go. The caller has checked that staff act.
func (s *Service) SetTopicPinned(ctx context.Context, tx *db.Tx, post id.ID, on bool) error {
	card, err := lockTopic(ctx, tx, post)
	if err != nil || card.TopicPinned == on {
		return err
	}
	if card.Section == "" {
		return errNoSection
	}
	q := store.New(tx)
	if err := q.LockSection(ctx, card.Section); err != nil {
		return fmt.Errorf("lock the section: %w", err)
	}
	pinned, err := q.PinnedTopics(ctx, card.Section)
	if err != nil || on && len(pinned) >= MaxPinnedTopics {
		return errManyPinned.Unless(err)
	}
	card.TopicPinned = on
	return s.storeTopicState(ctx, tx, card)
}

func (s *Service) storeTopicState(ctx context.Context, tx *db.Tx, card *Card) error {
	err := store.New(tx).SetTopicState(ctx, store.SetTopicStateParams{
		ID: card.ID, TopicLocked: card.TopicLocked, TopicPinned: card.TopicPinned,
	})
	if err != nil {
		return fmt.Errorf("store the topic's state: %w", err)
	}
	return s.cards.Invalidate(ctx, tx, card.ID)
}

// MoveTopic files a post under another section, or with "" under none. It never gives the post readers that its author
// did not. The caller has checked that staff act, and that the section exists.
func (s *Service) MoveTopic(ctx context.Context, tx *db.Tx, post id.ID, slug string) error {
	card, err := lockTopic(ctx, tx, post)
	if err != nil {
		return err
	}
	section, err := sectionIn(ctx, tx, slug)
	if err != nil {
		return err
	}
	if err := requireSameReaders(ctx, tx, card, section, card.Chosen); err != nil {
		return err
	}
	from := placement{Post: card.Post, section: card.Section, date: card.PublishedAt.UnixMilli()}
	to := from
	to.section = slug
	if card.Moderation == "" {
		to.Visibility = section.Audience(card.Chosen)
	}
	err = store.New(tx).MoveTopic(ctx, store.MoveTopicParams{
		ID: post, Section: slug, Visibility: to.Visibility, ChosenVisibility: card.Chosen,
	})
	if err != nil {
		return fmt.Errorf("move the topic: %w", err)
	}
	if err := s.replace(ctx, tx, card, from, to); err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.PostEdited{Post: post})
}
