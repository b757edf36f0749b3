package view

import (
	"context"
	"io"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/infra/cache"
	"plaza/internal/server/web/lang"
)

// Parts remembers the HTML of the navigation and of the parts of cards, which are
// most of a page's cost and the same for many readers.
type Parts struct {
	cards  *cache.Memo[partKey]
	common *cache.Memo[commonKey]
}

// NewParts returns an empty memory for them.
func NewParts() *Parts {
	return &Parts{cards: cache.NewMemo[partKey](8 << 20), common: cache.NewMemo[commonKey](1 << 20)}
}

// commonKey is all that a part of the navigation may show.
type commonKey struct {
	part                    string
	language                *lang.Language
	site                    *policy.Options
	path, here, theme       string
	role                    access.Role // none for a visitor
	searching               bool
	messages, notifications int64
}

// maxKeptAddress bounds the keys, which the memo does not weigh.
const maxKeptAddress = 200

// common shows a part that many readers share. It is made from a frame that holds
// nothing but its key, so that no member's name can reach another's page.
func (f *Frame) common(name string, part func(*Frame) templ.Component) templ.Component {
	if len(f.Path)+len(f.Here) > maxKeptAddress {
		return part(f)
	}
	key := commonKey{
		part: name, language: f.Language, site: f.Site, path: f.Path, here: f.Here, theme: f.Theme,
		searching: f.searching, messages: f.UnreadMessages, notifications: f.UnreadNotifications,
	}
	if f.Me != nil {
		key.role = f.Me.Role
	}
	return remembered(f.Parts.common, key, func() templ.Component {
		bare := &Frame{
			Languages: f.Languages, Assets: f.Assets, // the same on every page
			Language: key.language, Site: key.site, Path: key.path, Here: key.here, Theme: key.theme,
			searching: key.searching, UnreadMessages: key.messages, UnreadNotifications: key.notifications,
		}
		if key.role != "" {
			bare.Me = &account.Member{Role: key.role}
		}
		return part(bare)
	})
}

// partKey is all that a part of a card may show. Each part sets the fields that it needs.
type partKey struct {
	card     *post.Card
	language *lang.Language

	author    *account.Member
	age       time.Duration // in whole minutes
	section   string
	atProfile bool

	marks  post.Marks
	signIn string // for a visitor
}

func summary(f *Frame, p *post.Post) templ.Component {
	return f.kept(p, plainSummary, partKey{
		author: p.By.Member, age: f.Now.Sub(p.Date()).Truncate(time.Minute),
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
	return remembered(f.Parts.cards, key, func() templ.Component { return part(f, p) })
}

func remembered[K comparable](memo *cache.Memo[K], key K, part func() templ.Component) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		html, err := memo.Get(key, func() (string, error) {
			html, err := templ.ToGoHTML(ctx, part())
			return string(html), err
		})
		if err == nil {
			_, err = io.WriteString(w, html)
		}
		return err
	})
}
