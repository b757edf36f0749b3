package post

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/feature/account"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var newPosts = limit.Rule{Name: "post", Count: 120, Per: time.Hour, Newcomers: 30}

// Create publishes a post by the viewer, or saves it as a draft. With a
// ClientKey that they have used before, it returns that post as it is.
func (s *Service) Create(ctx context.Context, v access.Viewer, c Content) (*Post, error) {
	post, _, err := s.create(ctx, v, c)
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, v, post)
}

func (s *Service) create(ctx context.Context, v access.Viewer, c Content) (post id.ID, repeat bool, err error) {
	if err := s.limits.Admit(newPosts, v); err != nil {
		return 0, false, err
	}
	p, err := s.compose(ctx, v.ID, c, nil)
	if err != nil {
		return 0, false, err
	}
	if err := s.screen(ctx, v, p, nil); err != nil {
		return 0, false, err
	}
	err = s.db.Write(ctx, func(tx *db.Tx) (err error) {
		post, repeat, err = claimKey(ctx, tx, v.ID, c.ClientKey)
		if repeat || err != nil {
			return err
		}
		return s.insert(ctx, tx, event.PostPublished{Post: post}, v.ID, p, 0)
	})
	if repeat { // the first request has committed, and may not have invalidated its author's counts yet
		s.accounts.ReadAfresh(v.ID)
	}
	return post, repeat, err
}

// insert stores a new post, and emits published if it is out. A date
// of 0 means the moment of publication.
func (s *Service) insert(
	ctx context.Context, tx *db.Tx, published event.PostPublished, author id.ID, p *composed, date int64,
) error {
	at := p.placement(author, date, tx.Now())
	at.imported = published.Imported
	updated := tx.Now()
	if p.state == access.Published {
		updated = at.date // an imported post has not been edited since
	}
	err := store.New(tx).Insert(ctx, store.InsertParams{
		ID: published.Post, AuthorID: author, Kind: p.kind(), State: p.state, Visibility: p.visibility,
		Section: p.Section, Moderation: p.moderation, ChosenVisibility: p.chosen, CommentsClosed: p.CommentsClosed,
		PublishedAt: at.date, UpdatedAt: updated, PublishAt: p.publishAt(), TierID: p.TierID, Question: p.Question,
	})
	if err != nil {
		return fmt.Errorf("store the post: %w", err)
	}
	if err := s.storeText(ctx, tx, published.Post, p, placement{}, at); err != nil {
		return err
	}
	return s.announce(ctx, tx, published, p, nil)
}

// placement is what decides the lists and counts that a post is part of.
type placement struct {
	access.Post

	section string
	date    int64
	tier    id.ID
	series  id.ID

	imported bool // it is no news
}

// announceMove tells webhooks that a post has entered, changed within or left the lists that everyone shares.
func (s *Service) announceMove(ctx context.Context, tx *db.Tx, post id.ID, from, to placement) error {
	change := event.Change{Kind: event.PostUpdated, Subject: post}
	switch {
	case from.Listed() && !to.Listed():
		change.Kind = event.PostUnlisted
	case !to.Listed(), to.imported:
		return nil
	case !from.Listed():
		change.Kind = event.PostListed
	}
	return s.outbox.Announce(ctx, tx, change)
}

func (p placement) audience() media.Audience { return media.AudienceOf(p.Post) }

func (p *composed) placement(author id.ID, date, now int64) placement {
	if date == 0 && p.state == access.Published {
		date = now
	}
	return placement{
		Post: access.Post{Author: author, State: p.state, Visibility: p.visibility}, section: p.Section, date: date,
		tier: p.TierID, series: p.SeriesID,
	}
}

// storeText stores a post's text and moves it to its new place.
func (s *Service) storeText(ctx context.Context, tx *db.Tx, post id.ID, p *composed, from, to placement) error {
	tags, err := spellTags(ctx, tx, p.Tags, to)
	if err != nil {
		return err
	}
	err = store.New(tx).PutText(ctx, store.PutTextParams{
		PostID: post, Title: p.Title, Summary: p.Summary, Tags: joinTags(tags), Body: p.Body, Slug: p.slug,
		ChosenLanguage: p.Language, Media: joinIDs(p.MediaIDs), CoverID: p.CoverID, ShownID: p.shown(),
		Excerpt: p.rendered.Excerpt, HTML: p.rendered.HTML, Language: p.rendered.Language, Outline: p.outline,
		Words: int64(p.rendered.Words), Renderer: markdown.Version, Autosaved: p.autosave, SlugChosen: p.Slug != "",
		Teaser: p.teaser.body, TeaserHtml: p.teaser.html, TeaserShownID: p.teaser.shown(),
	})
	if err != nil {
		return fmt.Errorf("store the post's text: %w", err)
	}
	err = assignKey(ctx, tx, post, p.chosen)
	if err != nil {
		return fmt.Errorf("store a post's key: %w", err)
	}
	err = s.putInSeries(ctx, tx, to.Author, post, p.SeriesID)
	if err != nil {
		return err
	}
	if err := requireSeriesTier(ctx, tx, *p); err != nil {
		return err
	}
	if err := s.move(ctx, tx, post, tags, from, to); err != nil {
		return err
	}
	if err := s.filter.QueueIfHeld(ctx, tx, p.verdict, access.PostTarget, post); err != nil {
		return err
	}
	return s.useUploads(ctx, tx, post, p, from, to)
}

// move brings tags, the author's count and the caches in line with a change of
// place. Publishing, editing and deleting all come through here.
func (s *Service) move(ctx context.Context, tx *db.Tx, post id.ID, tags []string, from, to placement) error {
	if err := s.announceMove(ctx, tx, post, from, to); err != nil {
		return err
	}
	q := store.New(tx)
	stale := []listing{{Author: to.Author}}
	var counts account.Counts
	if from.Listed() {
		counts.Posts--
		keys, err := q.Untag(ctx, post)
		if err != nil {
			return fmt.Errorf("remove the post's tags: %w", err)
		}
		stale = append(stale, listing{}, listing{Section: from.section})
		for _, key := range keys {
			stale = append(stale, listing{Tag: key})
		}
	}
	for _, at := range []placement{from, to} {
		if at.Visibility == access.SectionOnly {
			stale = append(stale, listing{Section: at.section})
		}
	}
	if to.Listed() {
		counts.Posts++
		stale = append(stale, listing{}, listing{Section: to.section})
		for _, tag := range tags {
			key := TagKey(tag)
			if err := q.Tag(ctx, store.TagParams{PostID: post, TagKey: key, PublishedAt: to.date}); err != nil {
				return fmt.Errorf("tag the post: %w", err)
			}
			stale = append(stale, listing{Tag: key})
		}
	}
	if err := s.accounts.AddCounts(ctx, tx, to.Author, counts); err != nil {
		return err
	}
	if err := s.cards.Invalidate(ctx, tx, post); err != nil {
		return err
	}
	for _, l := range stale {
		l.Videos = true
		stale = append(stale, l)
	}
	return s.tops.Invalidate(ctx, tx, stale...)
}

// announce emits the event for a post that was just stored. old is nil for a new post.
func (s *Service) announce(
	ctx context.Context, tx *db.Tx, published event.PostPublished, p *composed, old *Card,
) error {
	err := s.setAlarm(ctx, tx, published.Post, p, old)
	if err != nil {
		return err
	}
	switch {
	case p.state == access.Draft, p.state == access.Waiting && p.video == 0:
		return nil
	case p.state == access.Waiting: // the video may have become ready since it was looked at
		return s.outbox.Emit(ctx, tx, event.VideoReady{Media: p.video})
	case old != nil && old.State == access.Published:
		return s.outbox.Emit(ctx, tx, event.PostEdited(published))
	}
	return s.outbox.Emit(ctx, tx, published)
}

// checkSite refuses what the site's admins have ruled out. A member who may not publish can keep drafts, and can still
// correct what they published before, but cannot show it to more people. old is nil for a new post.
func (s *Service) checkSite(ctx context.Context, v access.Viewer, p *composed, old *Post) error {
	site, err := s.policy.Site(ctx)
	switch {
	case err != nil:
		return err
	case p.kind() == Video && !site.Has(access.Videos) && (old == nil || old.Kind != Video):
		return media.ErrNoVideos.On("media_ids")
	case p.Draft, old != nil && old.State == access.Published && p.chosen.Within(old.Chosen):
		return nil
	}
	author, err := s.withRole(ctx, v.ID) // since a key without the admin scope acts as an ordinary member
	if err != nil {
		return err
	}
	return site.MayPublish(author.Role)
}
