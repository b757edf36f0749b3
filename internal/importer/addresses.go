package importer

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"plaza/internal/core/site"
	"plaza/internal/feature/post"
	"plaza/internal/feature/redirect"
	"plaza/internal/importer/source"
	"plaza/internal/infra/db"
)

// usualFeeds are where blogs have their feeds.
var usualFeeds = []string{
	"/index.xml", "/atom.xml", "/feed.xml", "/rss.xml", "/rss2.xml", "/feed", "/feed/atom", "/feed/rss", "/feed/rss2",
	"/rss", "/?feed=rss2", "/?feed=rss", "/?feed=atom",
}

// Where several things had one address, the lowest rank keeps it.
const (
	mainAddress int8 = iota
	otherAddress
	draftAddress
	siteAddress
)

// address is what an old address showed: a post, or else a target of a redirect.
type address struct {
	item   *item
	target string
	rank   int8
	own    bool // this site has a page there
}

// parseOld reads a path of the old site, in which two slashes at the start name no host.
func parseOld(address string) *url.URL {
	return redirect.ParsePath("/" + strings.TrimLeft(address, "/"))
}

func (r *run) planAddresses(it *item, p source.Post) {
	for i, old := range p.Addresses {
		rank := otherAddress
		if it.draft {
			rank = draftAddress
		} else if i == 0 {
			rank = mainAddress
		}
		r.planAddress(old, address{item: it, rank: rank})
	}
	if !it.listed || p.Page { // its tags are not for everyone
		return
	}
	for old, tag := range p.TagPages {
		r.planAddress(old, address{target: site.Tag(post.TagKey(tag)), rank: siteAddress})
	}
}

func (r *run) planAddress(old string, a address) {
	parsed := parseOld(old)
	stored := redirect.PathOf(parsed)
	other, taken := r.plan.addresses[stored]
	if stored == "" {
		return
	}
	a.own = r.of.Redirects.IsOwn(parsed)
	loser := other
	if taken && other.rank <= a.rank {
		loser = a
	} else {
		r.plan.addresses[stored] = a
	}
	if taken && loser.rank < draftAddress && loser.item.imported() != r.plan.addresses[stored].item.imported() {
		r.plan.clashes = append(r.plan.clashes, clash{loser.item, stored})
	}
}

// clash is an address that a post has lost to another.
type clash struct {
	item *item
	path string
}

// planSiteAddresses adds the old site's front page, feeds and redirects, if it was a site.
func (r *run) planSiteAddresses() {
	if r.source.Native {
		for _, old := range r.source.Redirects {
			if _, ok := redirect.ParseTarget(old.To); ok || old.To == redirect.ToFeed || old.To == redirect.ToProfile {
				r.planAddress(old.From, address{target: old.To, rank: siteAddress})
			}
		}
		return
	}
	if len(r.plan.addresses) == 0 && r.source.URL == nil {
		return
	}
	feeds := slices.Concat(usualFeeds, r.source.Feeds)
	if r.source.URL != nil {
		base := path.Join("/", r.source.URL.Path)
		r.planAddress(base, address{target: redirect.ToProfile, rank: siteAddress})
		for _, feed := range usualFeeds {
			feeds = append(feeds, path.Join(base, feed))
		}
	}
	for _, feed := range feeds {
		r.planAddress(feed, address{target: redirect.ToFeed, rank: siteAddress})
	}
	// One redirect may lead to another, so go on while any finds its end.
	left := slices.Clone(r.source.Redirects)
	for before := 0; before != len(left); {
		before, left = len(left), slices.DeleteFunc(left, r.planRedirect)
	}
	r.plan.unled = left
}

func (r *run) planRedirect(old source.Redirect) (planned bool) {
	to, ok := redirect.ParseTarget(old.To)
	if !ok {
		return false
	}
	a, found := r.plan.addresses[redirect.PathOf(to)]
	switch {
	case !r.isOldSite(to):
		a = address{target: to.String()}
	case redirect.PathOf(to) == "":
		a = address{target: "/"}
	case !found:
		return false
	}
	a.rank = siteAddress
	r.planAddress(old.From, a)
	return true
}

// addRedirects stores the old addresses of all that is on the site now.
func (r *run) addRedirects(ctx context.Context) error {
	for _, c := range r.plan.clashes {
		r.loseAddress(c.item, "its old address %s is another post's too, and leads to that", c.path)
	}
	for _, old := range r.plan.unled {
		r.loseAddress(nil, "the redirect from %.200s is left out: no imported post is at %.200s", old.From, old.To)
	}
	for paths := range slices.Chunk(slices.Sorted(maps.Keys(r.plan.addresses)), batchRows) {
		fresh := map[string]redirect.Destination{}
		for _, old := range paths {
			to, needed, err := r.destinationOf(ctx, old)
			if err != nil {
				return fmt.Errorf("look up the address %s: %w", old, err)
			}
			if needed {
				fresh[old] = to
			}
		}
		if !r.DryRun && len(fresh) > 0 {
			err := r.write(ctx, func(tx *db.Tx) error { return r.storeRedirects(ctx, tx, fresh) })
			if err != nil {
				return err
			}
		}
		r.tally.Redirects += len(fresh)
	}
	return nil
}

func (r *run) storeRedirects(ctx context.Context, tx *db.Tx, all map[string]redirect.Destination) error {
	for _, old := range slices.Sorted(maps.Keys(all)) { // the order of locks
		err := redirect.Import(ctx, tx, r.author.ID, old, all[old])
		if err != nil {
			return err
		}
	}
	return nil
}

// destinationOf returns where an old address is to lead, and whether that needs storing.
func (r *run) destinationOf(ctx context.Context, old string) (to redirect.Destination, needed bool, err error) {
	a := r.plan.addresses[old]
	to.Target = a.target
	if a.item != nil {
		a.item = a.item.imported()
		if a.item.deleted() || a.item.writtenHere || a.item.failed && !a.item.stored() {
			return to, false, nil
		}
		to.Post = a.item.post
	}
	if a.own {
		if a.item != nil {
			r.loseAddress(a.item, "its old address %s is one of this site's own, and does not lead to it", old)
		}
		return to, false, nil
	}
	if a.target != "" && redirect.PathOf(&url.URL{Path: a.target}) == old {
		return to, false, nil
	}
	now, found, err := r.of.Redirects.Find(ctx, old)
	switch {
	case err != nil || found && now.Destination == to:
		return to, false, err
	case !found || now.YieldsTo(r.author.ID):
		return to, true, nil
	case a.item != nil && now.Author != 0: // what an admin has decided needs no word
		r.loseAddress(a.item, "its old address %s leads to something that was imported before", old)
	}
	return to, false, nil
}

func (r *run) loseAddress(it *item, format string, args ...any) {
	loss := Note{Kind: Lost, File: "redirects", Detail: fmt.Sprintf(format, args...)}
	if it != nil {
		loss.File, loss.Line = it.file, max(it.line, 1)
	}
	r.reportLoss(it, loss)
}
