package post

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var (
	errNotAuthor = fault.New(fault.Forbidden, "not_author", "Only its author can change a post.")
	errUnpublish = fault.New(fault.Conflict, "already_published",
		"A published post cannot become a draft again. Make it private instead.").On("draft")

	edits = limit.Rule{Name: "edit", Count: 120, Per: 2 * time.Minute}
)

// Change sets the fields that are not nil. With a Version, it applies only to
// that version of the post. Setting Draft to false publishes a draft.
type Change struct {
	Title, Summary, Body  *string
	Tags                  *[]string
	Section, Visibility   *string
	Slug, Language        *string
	PublishAt             *time.Time
	MediaIDs              *[]id.ID
	CoverID, SeriesID     *id.ID
	TierID                *id.ID
	CommentsClosed, Draft *bool
	Question              *bool
	Unfinished            bool
	Version               *int64

	repeat bool // it comes with the post's ClientKey
}

// Replace returns the change that makes c of one version of a post.
func Replace(c Content, version int64) Change {
	return Change{
		Title: &c.Title, Summary: &c.Summary, Body: &c.Body, Tags: &c.Tags, Section: &c.Section,
		Visibility: &c.Visibility, MediaIDs: &c.MediaIDs, CoverID: &c.CoverID, CommentsClosed: &c.CommentsClosed,
		Draft: &c.Draft, Unfinished: c.Unfinished, Version: &version,
		Slug: &c.Slug, Language: &c.Language, SeriesID: &c.SeriesID, PublishAt: &c.PublishAt, TierID: &c.TierID,
		Question: &c.Question,
	}
}

// Content returns what the author has decided so far. The post must have its Text.
func (p *Post) Content() Content {
	return Content{
		Title: p.Title, Summary: p.Summary, Body: p.Text.Body, Tags: p.Tags, Section: p.Section,
		MediaIDs: p.MediaIDs, CoverID: p.CoverID, Visibility: string(p.Chosen), CommentsClosed: p.CommentsClosed,
		Slug: p.ChosenSlug, Language: p.ChosenLanguage, SeriesID: p.SeriesID, PublishAt: p.PublishAt,
		Draft: p.State == access.Draft, TierID: p.TierID, Question: p.Question,
	}
}

func (c Change) applyTo(content Content) Content {
	set(&content.Title, c.Title)
	set(&content.Summary, c.Summary)
	set(&content.Body, c.Body)
	set(&content.Tags, c.Tags)
	set(&content.Section, c.Section)
	set(&content.Visibility, c.Visibility)
	if content.Visibility != string(access.Paid) {
		content.TierID = 0
	}
	set(&content.TierID, c.TierID)
	set(&content.CommentsClosed, c.CommentsClosed)
	set(&content.Question, c.Question)
	set(&content.MediaIDs, c.MediaIDs)
	set(&content.CoverID, c.CoverID)
	set(&content.Slug, c.Slug)
	set(&content.Language, c.Language)
	set(&content.SeriesID, c.SeriesID)
	set(&content.PublishAt, c.PublishAt)
	set(&content.Draft, c.Draft)
	content.Unfinished = c.Unfinished || c.Title == nil
	return content
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// Own returns a post of the viewer's for editing.
func (s *Service) Own(ctx context.Context, v access.Viewer, post id.ID) (*Post, error) {
	p, err := s.Get(ctx, v, post)
	if err == nil && !p.ManagedBy(v) {
		return nil, errNotAuthor
	}
	return p, err
}

// Edit changes a post of the viewer's. Without a version, a change that meets
// another is applied on top of it, so that neither's fields are lost.
func (s *Service) Edit(ctx context.Context, v access.Viewer, post id.ID, change Change) (*Post, error) {
	if err := s.limits.Admit(edits, v); err != nil {
		return nil, err
	}
	if change.Visibility != nil && *change.Visibility == "" {
		_, err := access.ParseVisibility("") // a default here could make a private post public
		return nil, err
	}
	if err := s.editAfresh(ctx, v, post, change); err != nil {
		return nil, err
	}
	return s.Get(ctx, v, post)
}

func (s *Service) editAfresh(ctx context.Context, v access.Viewer, post id.ID, change Change) error {
	for try := 1; ; try++ {
		s.cards.InvalidateLocal(post) // an edit starts from the database's version
		err := s.edit(ctx, v, post, change)
		if !errors.Is(err, fault.ErrStale) || change.Version != nil || try == maxRaces {
			return err
		}
	}
}

func (s *Service) edit(ctx context.Context, v access.Viewer, post id.ID, change Change) error {
	old, err := s.Own(ctx, v, post)
	if err != nil {
		return err
	}
	content := change.applyTo(old.Content())
	switch {
	case change.Version != nil && *change.Version != old.Version:
		return fault.ErrStale
	case content.Draft && old.State == access.Published && !change.repeat:
		return errUnpublish
	case content.PublishAt.After(s.db.Now()) && old.State == access.Published && !content.Draft:
		return errReschedule
	}
	p, err := s.compose(ctx, v.ID, content, old.Card)
	if err != nil {
		return err
	}
	if old.Slug == "" && old.State == access.Published {
		p.slug = p.Slug // a post that came out without a slug keeps its address until its author chooses one
	}
	p.autosave = p.Draft && change.Unfinished
	if err := s.screen(ctx, v, p, old); err != nil {
		return err
	}
	if change.repeat && old.outlives(p) {
		return fault.ErrStale
	}
	reworded := p.rewords(old)
	if !reworded && p.keepsSettings(old) && p.rendered.HTML == old.Text.stored {
		return s.markSaved(ctx, old, p)
	}
	from := placement{Post: old.Post, section: old.Section, tier: old.TierID, series: old.SeriesID}
	if !old.PublishedAt.IsZero() && p.state == old.State { // publishing dates a post, also an imported one
		from.date = old.PublishedAt.UnixMilli()
	}

	return s.db.Write(ctx, func(tx *db.Tx) error {
		to := p.placement(v.ID, from.date, tx.Now())
		q, updatedAt := store.New(tx), old.UpdatedAt.UnixMilli()
		if reworded || old.State != access.Published {
			updatedAt = tx.Now()
		}
		updated, err := q.Update(ctx, store.UpdateParams{
			ID: post, Version: old.Version, Kind: p.kind(), State: p.state, Visibility: p.visibility,
			Section: p.Section, Moderation: p.moderation, ChosenVisibility: p.chosen, CommentsClosed: p.CommentsClosed,
			PublishedAt: to.date, UpdatedAt: updatedAt, PublishAt: p.publishAt(), TierID: p.TierID,
			Question: p.Question,
		})
		if updated == 0 {
			return fault.ErrStale.Unless(err)
		}
		if change.repeat {
			if err := q.AdvanceKey(ctx, post); err != nil {
				return fmt.Errorf("update the version of the post's client key: %w", err)
			}
		}
		err = s.keepRevision(ctx, tx, old, p)
		if err != nil {
			return err
		}
		if err := s.storeText(ctx, tx, post, p, from, to); err != nil {
			return err
		}
		return s.announce(ctx, tx, event.PostPublished{Post: post}, p, old.Card)
	})
}

// rewords reports whether p says something other than old does.
func (p *composed) rewords(old *Post) bool {
	listed := access.Post{State: p.state, Visibility: p.visibility}.Listed()
	sameTag := func(a, b string) bool {
		return a == b || listed && TagKey(a) == TagKey(b) // a listed post's tags take the site's spelling
	}
	return p.Title != old.Title || p.Summary != old.Summary || p.Body != old.Text.Body ||
		!slices.EqualFunc(p.Tags, old.Tags, sameTag)
}

func (p *composed) keepsSettings(old *Post) bool {
	return p.state == old.State && p.chosen == old.Chosen && p.Section == old.Section && p.Question == old.Question &&
		p.CommentsClosed == old.CommentsClosed && p.Slug == old.ChosenSlug && p.Language == old.ChosenLanguage &&
		p.SeriesID == old.SeriesID && p.publishAt() == max(old.PublishAt.UnixMilli(), 0) &&
		p.CoverID == old.CoverID && p.TierID == old.TierID && slices.Equal(p.MediaIDs, old.MediaIDs)
}
