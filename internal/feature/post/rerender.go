package post

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/feature"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

const (
	// rerenderPeriod is how often the job looks for posts that an earlier renderer made.
	rerenderPeriod = time.Minute
	// rerenderTurn is how long one run lasts, so that other bulk jobs get their turn. The next one goes on from there.
	rerenderTurn = time.Minute
	// rerenderBytes of HTML end a batch early, which bounds its memory and its transaction.
	rerenderBytes = 1 << 20
)

// rendering is one version of a stored post, rendered again.
type rendering struct {
	*composed // nil if the renderer now refuses the text, which then keeps the HTML that it has

	card *Card
}

// rerender gives stored posts the HTML of the present renderer, the newest first. It is no edit: a post keeps its
// version and dates, and emits no event. Each post is marked as it is done, so the job survives a restart.
func (s *Service) rerender(ctx context.Context) error {
	for start := time.Now(); time.Since(start) < rerenderTurn; {
		outdated, err := store.New(s.db).Outdated(ctx, markdown.Version)
		if err != nil {
			return fmt.Errorf("list the posts to render again: %w", err)
		}
		if len(outdated) == 0 {
			break
		}
		batch, err := s.renderBatch(ctx, outdated)
		if err != nil {
			return err
		}
		err = feature.WriteEach(ctx, s.db, batch, func(tx *db.Tx, r rendering) error {
			return s.storeRendering(ctx, tx, r)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) renderBatch(ctx context.Context, posts []id.ID) (batch []rendering, err error) {
	q := store.New(s.db)
	cards, err := q.Cards(ctx, posts)
	if err != nil {
		return nil, fmt.Errorf("read cards: %w", err)
	}
	bytes := 0
	for _, row := range cards {
		stored, err := q.Text(ctx, store.TextParams{ID: row.ID, Version: row.Version})
		if db.IsAbsent(err) { // edited meanwhile
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("read the text of post %s: %w", row.ID, err)
		}
		r := rendering{card: cardOf(row)}
		p, err := s.renderAgain(ctx, r.card, stored)
		switch {
		case err == nil:
			r.composed = p
			bytes += len(p.rendered.HTML)
		case fault.From(err).Kind != fault.Invalid:
			return nil, fmt.Errorf("render post %s again: %w", row.ID, err)
		}
		batch = append(batch, r)
		if bytes > rerenderBytes {
			break
		}
	}
	return batch, nil
}

func (s *Service) renderAgain(ctx context.Context, card *Card, stored store.TextRow) (p *composed, err error) {
	p = &composed{Content: (&Post{Card: card, Text: &Text{Body: stored.Body}}).Content(), chosen: card.Chosen}
	// A name may have passed to another member since, so a mention keeps the member that it has.
	linked := markdown.MentionsIn(stored.HTML)
	p.rendered, err = s.render(ctx, p.Content, markdown.RenderOptions{}, linked)
	if err != nil {
		return nil, err
	}
	p.outline, err = p.rendered.outline()
	if err != nil {
		return nil, err
	}
	p.uses, err = s.media.OwnPictures(ctx, card.Author, "body", p.rendered.HTML)
	if err != nil {
		return nil, err
	}
	return p, s.renderTeaser(ctx, card.Author, p, linked)
}

func (s *Service) storeRendering(ctx context.Context, tx *db.Tx, r rendering) error {
	q, card := store.New(tx), r.card
	locked, err := q.Lock(ctx, card.ID)
	if err != nil {
		return fmt.Errorf("lock the post: %w", err)
	}
	if locked.Version != card.Version { // an edit has rendered it, or else the next batch does
		return nil
	}
	if r.composed == nil {
		return q.SetRenderer(ctx, store.SetRendererParams{PostID: card.ID, Renderer: markdown.Version})
	}
	err = q.SetRendering(ctx, store.SetRenderingParams{
		PostID: card.ID, Excerpt: r.rendered.Excerpt, HTML: r.rendered.HTML, Language: r.rendered.Language,
		Words: int64(r.rendered.Words), Outline: r.outline, ShownID: cmp.Or(card.Shown, r.shown()),
		Renderer: markdown.Version, Teaser: r.teaser.body, TeaserHtml: r.teaser.html,
	})
	if err != nil {
		return fmt.Errorf("store the post's new HTML: %w", err)
	}
	// It may now show uploads that it only named before. It gives up none, since that would be an edit.
	held, err := q.UploadsOf(ctx, card.ID)
	if err != nil {
		return fmt.Errorf("list a post's uploads: %w", err)
	}
	if all := distinct(slices.Concat(held, r.uses)); len(all) > len(held) {
		audience := media.AudienceOf(card.Post)
		err = s.media.Use(ctx, tx, card.Author, card.ID, all, audience)
		if err != nil {
			return err
		}
	}
	return s.cards.Invalidate(ctx, tx, card.ID)
}
