package ui

import (
	"context"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/lang"
	"plaza/internal/feature/account"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
)

// cardCacheBytes holds a few thousand cards.
const cardCacheBytes = 8 << 20

// card is the data that the summary or the footer of a published post's card is rendered from. Rendering them is
// half of a list's cost, so their HTML is cached, with this data itself as the key. Their templates see nothing
// else, so the HTML cannot be stale or another reader's. Cards and members never change: an edit makes new ones.
type card struct {
	isFooter bool
	post     *post.Card
	author   *account.Member
	marks    post.Marks
	section  post.Section
	age      time.Duration // in whole minutes

	language   *lang.Language
	assets     *Assets
	site       *policy.Options
	path, here string
	signedIn   bool
}

// PostSummary is a card's byline, title and excerpt.
func PostSummary(v *View, p *post.Post) templ.Component {
	if p.State != access.Published { // it may show its video's progress
		return postSummary(v, p)
	}
	c := card{author: p.By.Member, section: v.section(p.Section), age: v.Now.Sub(p.Date()).Truncate(time.Minute)}
	if p.Pinned {
		c.path = v.Path
	}
	return c.cached(v, p)
}

func cardFooter(v *View, p *post.Post) templ.Component {
	c := card{isFooter: true, marks: p.Marks, signedIn: v.Me != nil}
	if !c.signedIn {
		c.here = v.Here
	}
	return c.cached(v, p)
}

func (c card) cached(v *View, p *post.Post) templ.Component {
	c.post, c.language, c.assets, c.site = p.Card, v.Language, v.Assets, v.Site
	return templ.Raw(v.request.router.cards.Get(c, c.render))
}

func (c card) render() (string, error) {
	p := &post.Post{Card: c.post, By: social.Person{Member: c.author}, Marks: c.marks}
	v := &View{
		Language: c.language, Assets: c.assets, Site: c.site, Path: c.path, Here: c.here,
		Now: p.Date().Add(c.age), Sections: []post.Section{c.section},
	}
	if c.signedIn {
		v.Me = &account.Member{}
	}
	part := postSummary
	if c.isFooter {
		part = postFooter
	}
	html, err := templ.ToGoHTML(context.Background(), part(v, p))
	return string(html), err
}
