package view

import (
	"context"
	"io"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/post"
	"plaza/internal/infra/cache"
	"plaza/internal/server/web/lang"
)

// Parts remembers the HTML of the parts of cards, which are most of a list's cost
// and the same for many readers.
type Parts = cache.Memo[partKey]

// NewParts returns an empty memory for them.
func NewParts() *Parts { return cache.NewMemo[partKey](8 << 20) }

// partKey is all that a part may show. Each part sets the fields that it needs.
type partKey struct {
	card     *post.Card
	language *lang.Language

	author    *account.Member
	minutes   time.Duration // since it was published
	section   string
	atProfile bool

	marks  post.Marks
	signIn string // for a visitor
}

func summary(f *Frame, p *post.Post) templ.Component {
	return f.kept(p, plainSummary, partKey{
		author: p.By.Member, minutes: f.Now.Sub(p.Date()) / time.Minute,
		section: f.sectionName(p.Section), atProfile: p.Pinned && f.under(site.Profile(p.By.Username)),
	})
}

func cardFooter(f *Frame, p *post.Post) templ.Component {
	key := partKey{marks: p.Marks}
	if f.Me == nil {
		key.signIn = f.signInURL()
	}
	return f.kept(p, plainCardFooter, key)
}

func (f *Frame) kept(p *post.Post, part func(*Frame, *post.Post) templ.Component, key partKey) templ.Component {
	if p.State != access.Published { // it may show its video's progress
		return part(f, p)
	}
	key.card, key.language = p.Card, f.Language
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		html, err := f.Parts.Get(key, func() (string, error) {
			html, err := templ.ToGoHTML(ctx, part(f, p))
			return string(html), err
		})
		if err == nil {
			_, err = io.WriteString(w, html)
		}
		return err
	})
}

// icon is not a template, whose set-up would cost more than its few bytes, a hundred times a page.
func icon(f *Frame, symbol string) templ.Component {
	return templ.Raw(`<svg class="icon" aria-hidden="true"><use href="` + f.Assets.Path("icons.svg#") + templ.EscapeString(symbol) + `"></use></svg>`)
}
