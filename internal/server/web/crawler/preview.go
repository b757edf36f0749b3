package crawler

import (
	"cmp"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"plaza/internal/core/fault"
	"plaza/internal/core/traffic"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/preview"
	"plaza/internal/server/web/ui"
)

// previews draws one picture at a time, since each takes some megabytes, and keeps the latest.
type previews struct {
	drawing *semaphore.Weighted
	drawn   *cache.Memo[preview.Card]
}

func newPreviews() previews {
	const cacheBytes = 4 << 20
	return previews{drawing: semaphore.NewWeighted(1), drawn: cache.NewMemo[preview.Card](cacheBytes)}
}

// postPreview describes the picture for the link previews of a listed post that has none of its own.
func (a Area) postPreview(r *ui.Request) (preview.Card, error) {
	p, err := a.Posts.Peek(r.Ctx, r.Viewer, r.ID())
	if err != nil || !p.Listed() {
		return preview.Card{}, fault.ErrNotFound.Unless(err)
	}
	return preview.Card{
		Site: r.Site().Name, Title: p.Title, Author: p.By.DisplayName, Date: p.PublishedAt.Format(time.DateOnly),
		Seed: int64(p.ID),
	}, nil
}

func sitePreview(r *ui.Request) (preview.Card, error) {
	site := r.Site()
	byline := cmp.Or(site.Tagline, site.Summary)
	return preview.Card{Site: traffic.Host(r.BaseURL), Title: site.Name, Author: byline}, nil
}

func (p previews) serve(describe func(*ui.Request) (preview.Card, error)) ui.Handler {
	return func(r *ui.Request) error {
		card, err := describe(r)
		if err != nil {
			return err
		}
		picture, err := p.drawn.Get(card, func() (string, error) {
			err := p.drawing.Acquire(r.Ctx, 1)
			if err != nil {
				return "", fmt.Errorf("wait for a turn: %w", err)
			}
			defer p.drawing.Release(1)
			png, err := preview.Draw(card)
			return string(png), err
		})
		if err != nil {
			return fmt.Errorf("draw a preview: %w", err)
		}
		sendPublic(r, "image/png", []byte(picture))
		return nil
	}
}
