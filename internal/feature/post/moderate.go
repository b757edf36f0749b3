package post

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/db"
)

// screen asks the filter about whatever others are about to see, and withholds the post
// if it is held or was so before. old is nil for a new post.
func (s *Service) screen(ctx context.Context, v access.Viewer, p *composed, old *Post) (err error) {
	if err := s.checkSite(ctx, v, p, old); err != nil {
		return err
	}
	needsScreening := old == nil || old.State == access.Draft || p.hastens(old.Card) ||
		!p.chosen.Within(old.Chosen) || p.TierID != old.TierID && old.Chosen == access.Paid ||
		p.Section != old.Section ||
		p.Slug != old.ChosenSlug || p.SeriesID != old.SeriesID && p.SeriesID != 0 ||
		p.rewords(old) || p.CoverID != old.CoverID || !slices.Equal(p.MediaIDs, old.MediaIDs)
	if needsScreening && !p.Draft && p.chosen != access.Private {
		p.verdict, err = s.filter.Screen(ctx, v, filter.Text{Field: "title", Value: p.Title},
			filter.Text{Field: "summary", Value: p.Summary},
			filter.Text{Field: "slug", Value: strings.ReplaceAll(p.Slug, "-", " ")},
			filter.Text{Field: "body", Value: p.Body, HTML: p.rendered.HTML}, filter.Text{
				Field: "tags", Value: strings.Join(p.Tags, ", "),
			})
	}
	p.moderation = p.verdict
	if old != nil && old.Moderation != "" {
		p.moderation, p.verdict = old.Moderation, "" // an author cannot edit a decision away
	}
	if p.moderation != "" {
		p.visibility = access.Withheld
	}
	return err
}

// setModeration withholds a post from everyone but its author, or shows it again.
func (s *Service) setModeration(ctx context.Context, tx *db.Tx, post id.ID, to access.Moderation) error {
	q := store.New(tx)
	locked, err := q.Lock(ctx, post)
	if err != nil || locked.State == access.Deleted {
		return fault.ErrNotFound.Unless(db.OrAbsent(err, nil))
	}
	cards, err := q.Cards(ctx, db.IDs{post})
	if err != nil {
		return fmt.Errorf("read cards: %w", err)
	}
	card := cardOf(cards[0])
	from := placement{Post: card.Post, section: card.Section, date: locked.PublishedAt}
	section, err := sectionIn(ctx, tx, card.Section)
	if err != nil {
		return err
	}
	next := from
	next.Visibility = section.Audience(card.Chosen)
	if to != "" {
		next.Visibility = access.Withheld
	}
	err = q.Moderate(ctx, store.ModerateParams{
		ID: post, Moderation: to, Visibility: next.Visibility, ChosenVisibility: card.Chosen,
	})
	if err != nil {
		return fmt.Errorf("moderate the post: %w", err)
	}
	if err := s.replace(ctx, tx, card, from, next); err != nil || card.State != access.Published {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.PostEdited{Post: post})
}

// replace moves a post whose text stays as it is.
func (s *Service) replace(ctx context.Context, tx *db.Tx, card *Card, from, to placement) error {
	tags, err := spellTags(ctx, tx, card.Tags, to)
	if err != nil {
		return err
	}
	if err := store.New(tx).SetTags(ctx, store.SetTagsParams{PostID: card.ID, Tags: joinTags(tags)}); err != nil {
		return fmt.Errorf("set tags: %w", err)
	}
	if err := s.move(ctx, tx, card.ID, tags, from, to); err != nil {
		return err
	}
	if err := s.media.Show(ctx, tx, card.Author, card.ID, to.audience()); err != nil {
		return err
	}
	return s.media.Show(ctx, tx, card.Author, teaserHolder(card.ID), media.EveryoneIf(to.Listed()))
}

func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	q := store.New(tx)
	err := q.EraseGrantedKeys(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("erase the keys that a member was given: %w", err)
	}
	posts, err := q.PostsToErase(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("list a member's posts: %w", err)
	}
	if len(posts) == 0 {
		return s.eraseRest(ctx, tx, member)
	}
	for _, post := range posts {
		locked, err := q.Lock(ctx, post)
		if err != nil {
			return 0, fmt.Errorf("lock the post: %w", err)
		}
		if locked.State == access.Deleted {
			continue
		}
		if err := s.erase(ctx, tx, member, post, locked); err != nil {
			return 0, err
		}
	}
	return len(posts), nil
}

// eraseRest erases what a member has besides their posts. A series with many buyers takes several calls.
func (s *Service) eraseRest(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	q := store.New(tx)
	all, err := q.SeriesBy(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("list a member's series: %w", err)
	}
	for _, series := range all {
		_, err := s.lockSeries(ctx, tx, member, series)
		if err != nil {
			return 0, err
		}
		grants, err := tier.EraseSeriesGrants(ctx, tx, series)
		if err != nil || grants > 0 {
			return grants, err
		}
		err = s.eraseSeries(ctx, tx, series)
		if err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// targetType lets members report a post.
func (s *Service) targetType() moderation.TargetType {
	return moderation.TargetType{
		Name: access.PostTarget, Find: moderation.ByID(s.Peek), SetModeration: s.setModeration,
		Load: func(ctx context.Context, q db.Querier, post id.ID) (moderation.Target, error) {
			row, err := store.New(q).Reported(ctx, post)
			if err != nil {
				return moderation.Target{}, fmt.Errorf("read the reported post: %w", err)
			}
			return moderation.Target{
				Author: row.AuthorID, Moderation: row.Moderation, Secret: row.Secret,
				Title: row.Title, Lead: row.Summary, Markdown: row.Body,
				Rest: strings.TrimSpace(row.Tags + " " + strings.TrimSpace(row.Slug+" "+row.Series)),
			}, nil
		},
		ByAuthor: func(ctx context.Context, tx *db.Tx, author id.ID) ([]id.ID, error) {
			return store.New(tx).NotRemovedBy(ctx, author)
		},
		Locked: func(ctx context.Context, v access.Viewer, post id.ID) (bool, error) {
			p, err := s.Peek(ctx, v, post)
			return err != nil || p.Locked, err
		},
		Path:         func(post id.ID, _ *account.Member) string { return site.Post(post) },
		WithoutNotes: s.WithoutNotes,
	}
}
