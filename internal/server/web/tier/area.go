// Package tier is the pages of what a creator sells by the month or the year: the offer, the paywall that leads to it,
// and the studio's forms.
package tier

import (
	"fmt"
	"slices"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/feature/subscription"
	"plaza/internal/feature/tier"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Posts         *post.Service
	Tiers         *tier.Service
	Subscriptions *subscription.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /u/{name}/tiers", server.Anyone, a.showOffer)
	router.Handle("POST /u/{name}/private-feed/reset", server.Members, a.resetFeed)

	router.Handle("GET /studio/tiers", server.Members, a.listOwn)
	router.Handle("GET /studio/tiers/new", server.Members, func(r *ui.Request) error { return a.showNew(r, nil) })
	router.Handle("POST /studio/tiers/new", server.Members, a.create)
	router.Handle("GET /studio/tiers/{id}", server.Members, func(r *ui.Request) error { return a.showEdit(r, nil) })
	router.Handle("POST /studio/tiers/{id}", server.Members, a.save)
}

// offer is a creator's tiers as one viewer stands to them.
type offer struct {
	creator *social.Person
	tiers   []*tier.Tier // that can be bought, or that the viewer has
	all     []*tier.Tier
	held    []*tier.Tier
	claimed map[id.ID]id.ID // by tier, the viewer's subscription whose payment awaits confirmation
	course  *course         // in a paywall; may be nil
	next    string          // where paying leads, or empty
	feed    string          // the viewer's private Atom address, or empty
}

func (a Area) offerOf(r *ui.Request, creator *social.Person) (o offer, err error) {
	o.creator = creator
	o.all, err = a.Tiers.By(r.Ctx, creator.ID)
	if err != nil {
		return o, err
	}
	o.held, err = a.Tiers.Held(r.Ctx, r.Viewer.ID, creator.ID)
	if err != nil {
		return o, err
	}
	o.tiers = slices.DeleteFunc(slices.Clone(o.all), func(t *tier.Tier) bool { return t.Closed && !o.holds(t) })
	o.claimed, err = a.claims(r, o.tiers)
	return o, err
}

// claims keeps a reader who has paid by hand from being asked to pay again.
func (a Area) claims(r *ui.Request, tiers []*tier.Tier) (map[id.ID]id.ID, error) {
	if !r.Viewer.SignedIn() {
		return nil, nil
	}
	claimed := map[id.ID]id.ID{}
	for _, t := range tiers {
		if t.Payment != tier.Manual {
			continue
		}
		sub, err := a.Subscriptions.To(r.Ctx, r.Viewer, t.ID)
		if err != nil {
			return nil, fmt.Errorf("look for the viewer's subscription: %w", err)
		}
		if sub != nil && sub.Claim == subscription.Claimed {
			claimed[t.ID] = sub.ID
		}
	}
	return claimed, nil
}

func (o offer) holds(t *tier.Tier) bool {
	return slices.ContainsFunc(o.held, func(held *tier.Tier) bool { return held.ID == t.ID })
}

func (a Area) showOffer(r *ui.Request) error {
	creator, err := r.Person()
	if err != nil {
		return err
	}
	o, err := a.offerOf(r, creator)
	if err != nil {
		return fmt.Errorf("list the member's tiers: %w", err)
	}
	hasFeed, err := a.Tiers.MayHaveFeed(r.Ctx, r.Viewer.ID, creator.ID)
	if err != nil {
		return err
	}
	if hasFeed && creator.Sight(r.Viewer) == access.Whole {
		token, err := a.Tiers.FeedToken(r.Ctx, r.Viewer, creator.ID)
		if err != nil {
			return err
		}
		o.feed = r.BaseURL + site.PrivateAtom(creator.Username, token)
	}
	return r.Render(offerPage(r.View(), o))
}

func (a Area) resetFeed(r *ui.Request) error {
	creator, err := r.Person()
	if err != nil {
		return err
	}
	if err := a.Tiers.RevokeFeedToken(r.Ctx, r.Viewer, creator.ID); err != nil {
		return err
	}
	return r.Redirect(site.Tiers(creator.Username)+"#feed", "feed_reset")
}

// Paywall ends the teaser of a locked post with the tiers that open it, and the drop that sells its series.
func (a Area) Paywall(r *ui.Request, p *post.Post) (templ.Component, error) {
	o, err := a.offerOf(r, &p.By)
	if err != nil {
		return nil, fmt.Errorf("list the tiers that open the post: %w", err)
	}
	o.next = p.Path("")
	o.tiers = slices.DeleteFunc(o.tiers, func(t *tier.Tier) bool { return !t.Opens(p.TierID) })
	o.course, err = a.courseOf(r, p)
	if err != nil {
		return nil, err
	}
	return paywall(r.View(), p, o), nil
}

// course is a series that a drop sells.
type course struct {
	title string
	drop  id.ID
}

// courseOf returns the course that would open a post, or nil if none is on sale to the viewer.
func (a Area) courseOf(r *ui.Request, p *post.Post) (*course, error) {
	drop, err := a.Posts.SeriesOffer(r.Ctx, r.Viewer, p.SeriesID)
	if err != nil || drop == 0 {
		return nil, err
	}
	title, err := a.Posts.SeriesTitle(r.Ctx, p.SeriesID)
	if err != nil {
		return nil, fmt.Errorf("read the title of the post's series: %w", err)
	}
	return &course{title: title, drop: drop}, nil
}
