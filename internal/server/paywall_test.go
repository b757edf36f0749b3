package server_test

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

// secret stands wherever a paid post has something that only its payers may get.
const secret = "zanzibar"

const month = 30 * 24 * time.Hour

// paywalled is a paid post with every kind of part on both sides of its paywall, and a viewer of every kind.
type paywalled struct {
	site          *apptest.Site
	owner         *apptest.Client
	post          apptest.Post
	series        apptest.Series
	comment       apptest.Comment
	free, paid    []apptest.Media
	payers, other map[string]*apptest.Client
}

func newPaywalled(t *testing.T) *paywalled {
	site := apptest.Start(t, apptest.Searching(t))
	owner := site.Seller("owner")
	w := &paywalled{site: site, owner: owner, series: owner.StartSeries("Travels")}
	gold, silver := owner.AddTier("Gold"), owner.AddTier("Silver")
	patron := owner.AddTier("Patron", apptest.JSON{"includes": []string{gold.ID}})
	rival := site.Seller("rival").AddTier("Gold")
	w.payers = map[string]*apptest.Client{"payer": site.Member("payer"), "patron": site.Member("patron")}
	w.payers["buyer"] = site.Member("buyer")
	w.other = map[string]*apptest.Client{
		"visitor": site.Visitor(), "moderator": site.Moderator("moderator"), "admin": site.Admin("admin"),
	}
	for _, name := range []string{"stranger", "follower", "lapsed", "revoked", "silver", "rivals", "otherbuyer"} {
		w.other[name] = site.Member(name)
	}
	for member, tier := range map[*apptest.Client]apptest.Tier{
		w.payers["payer"]: gold, w.payers["patron"]: patron, w.other["revoked"]: gold, w.other["silver"]: silver,
		w.other["rivals"]: rival,
	} {
		site.Entitle(member, tier, month)
	}
	site.Entitle(w.other["lapsed"], gold, time.Minute)
	site.GrantSeries(w.payers["buyer"], w.series)
	site.GrantSeries(w.other["otherbuyer"], owner.StartSeries("Recipes"))
	w.other["follower"].Follow(owner)

	picture := func() apptest.Media { return owner.Upload("image", picturetest.PNG(t, picturetest.Quarters(40, 30))) }
	w.free = []apptest.Media{picture(), picture()}
	w.paid = []apptest.Media{picture(), picture(), owner.Upload("attachment", []byte("%PDF-1.4\n%%EOF\n"))}
	w.post = owner.Publish("Islands", apptest.JSON{
		"visibility": "paid", "tier_id": gold.ID, "tags": []string{"sea"}, "section": "tech", "series_id": w.series.ID,
		"cover_id": w.free[0].ID, "media_ids": []string{w.paid[0].ID}, "body": "An earlier " + secret,
	})
	w.post = owner.Edit(w.post, apptest.JSON{"body": fmt.Sprintf(`[TOC]

# Start

Freely readable[^1] ![](/media/%s)

<!--paywall-->

# About %[4]s

%[4]s @stranger @payer [link][ref] ![](/media/%[2]s) [file](/media/%[3]s)

<!--more-->

[^1]: %[4]s
[ref]: https://example.com/%[4]s`, w.free[1].ID, w.paid[1].ID, w.paid[2].ID, secret)})
	return w
}

// spread puts the post wherever a post can turn up, while the two who will stop paying still do.
func (w *paywalled) spread(t *testing.T) {
	payer := w.payers["payer"]
	w.owner.Put(w.post.Path() + "/pin")
	w.owner.Publish("Related", apptest.JSON{"tags": []string{"sea"}, "series_id": w.series.ID})
	w.comment = payer.Comment(w.post, secret+" @stranger @moderator")
	payer.Put(w.post.Path() + "/like")
	for _, name := range []string{"lapsed", "revoked"} {
		apptest.Contains(t, w.other[name].Read(w.post).HTML, secret, true)
		payer.Reply(w.other[name].Comment(w.post, "Mine"), secret)
	}
	for _, viewer := range w.other {
		if viewer.ID != "" {
			viewer.Follow(payer)
			viewer.Put(w.post.Path() + "/like")
			viewer.Put(w.post.Path() + "/bookmark")
			payer.Share(viewer, w.post)
		}
	}
	w.site.Drain()
	w.site.Entitle(w.other["revoked"], apptest.Tier{ID: w.post.TierID}, 0)
	w.site.Clock.Advance(2 * time.Minute)
}

// addresses has every route that can be read, for each thing of the post's that its path could name.
func (w *paywalled) addresses() (all []string) {
	all = []string{
		"/api/v1/search?q=freely", "/search?q=freely", "/search?q=islands", "/api/v1/posts?sort=hot",
		"/p/" + w.post.ID + "?as=teaser", "/api/v1/conversations/payer/messages", "/messages/payer",
		"/tags/sea", "/tags/sea/feed.atom", "/sections/tech", "/report?type=comment&id=" + w.comment.ID,
		"/report?type=post&id=" + w.post.ID,
	}
	wildcard := regexp.MustCompile(`\{[\w.]+\}`)
	for _, route := range w.site.Routes {
		path, reads := strings.CutPrefix(route.Pattern, "GET ")
		if !reads || strings.HasSuffix(path, "/live") || strings.HasSuffix(path, "openapi.json") {
			continue
		}
		path = strings.NewReplacer("{name}", "owner", "{username}", "owner", "{slug}", w.post.Slug, "{$}", "").
			Replace(path)
		if !strings.Contains(path, "{id}") {
			all = append(all, wildcard.ReplaceAllString(path, "x"))
			continue
		}
		for _, thing := range []string{w.post.ID, w.comment.ID, w.series.ID, w.paid[1].ID} {
			all = append(all, wildcard.ReplaceAllString(strings.Replace(path, "{id}", thing, 1), "1"))
		}
	}
	return all
}

// leak returns the first paid part in a text, or nothing.
func (w *paywalled) leak(text string) string {
	for _, upload := range w.paid {
		if strings.Contains(text, "/media/"+upload.ID+"/") {
			return "upload " + upload.ID
		}
	}
	if at := strings.Index(text, secret); at >= 0 {
		return text[max(at-80, 0):min(at+80, len(text))]
	}
	return ""
}

// reader gets pages with a cookie and the API with a token.
func reader(program *apptest.Client) func(address string) *apptest.Response {
	browser := program.Anonymous().Browser()
	if program.ID != "" {
		browser.Do("POST", "/signin", url.Values{"login": {program.Name}, "password": {apptest.Password}})
	}
	return func(address string) *apptest.Response {
		if strings.HasPrefix(address, "/api/") {
			return program.At("GET", address, nil)
		}
		return browser.At("GET", address, nil)
	}
}

func TestNoRouteGivesThePaidPartToAnyoneWhoDoesNotPay(t *testing.T) {
	t.Parallel()
	w := newPaywalled(t)
	w.spread(t)
	// The payer goes first, which also fills every cache with the whole post.
	get, whole := reader(w.payers["payer"]), 0
	for _, address := range w.addresses() {
		if w.leak(get(address).Body) != "" {
			whole++
		}
	}
	apptest.Equal(t, "a payer finds the paid part in its page, its comments and their API", whole >= 6, true)

	for name, viewer := range w.other {
		get, teasers := reader(viewer), 0
		for _, address := range w.addresses() {
			r := get(address)
			if leak := w.leak(r.Body); leak != "" || r.Status >= 500 {
				t.Errorf("%s gets %d and %q from %s", name, r.Status, leak, address)
			}
			if strings.Contains(r.Body, "readable") {
				teasers++
			}
		}
		apptest.Equal(t, name+" finds the teaser in lists, feeds and search", teasers >= 15, true)
		apptest.Are(t, name+" searches for a paid word", viewer.Titles("/search?q="+secret))
		for _, upload := range w.paid {
			get("/media/" + upload.ID).Want(404)
		}
		for _, upload := range w.free {
			get("/media/" + upload.ID).Want(200)
		}
	}
}

func TestOnlyThoseWhoPayReadAndJoinAPaidPost(t *testing.T) {
	t.Parallel()
	w := newPaywalled(t)
	w.spread(t)
	for name, payer := range w.payers {
		got := payer.Read(w.post)
		apptest.Equal(t, name+" is locked out", got.Locked, false)
		apptest.Contains(t, got.HTML, secret, true)
		payer.At("GET", got.Media[0].URL, nil).Want(200)
		payer.Put(w.comment.Path() + "/like")
		payer.Reply(w.comment, "Yes")
	}
	for name, viewer := range w.other {
		got := viewer.Read(w.post)
		apptest.Equal(t, name+" is locked out", got.Locked, true)
		apptest.Equal(t, "body", got.Body, "[TOC]\n\n# Start\n\nFreely readable ![](/media/"+w.free[1].ID+")")
		apptest.Contains(t, got.CoverURL, w.free[0].ID, true)
		viewer.Get(w.post.Path()+"/comments").Problem(403, "post_locked")
		viewer.Get(w.comment.Path()).Want(404)
		if viewer.ID != "" {
			viewer.Do("POST", w.post.Path()+"/comments", apptest.JSON{"body": "Hi"}).Problem(403, "post_locked")
			viewer.Do("PUT", w.comment.Path()+"/like", nil).Want(404)
			viewer.Do("DELETE", w.comment.Path(), nil).Want(404)
		}
	}
	kinds := func(c *apptest.Client) []string {
		return apptest.Pluck(apptest.All[apptest.Notification](c, "/notifications"),
			func(n apptest.Notification) string { return n.Kind })
	}
	apptest.Are(t, "of being named in the paid part or its comments", kinds(w.other["stranger"]))
	apptest.Contains(t, strings.Join(kinds(w.payers["payer"]), " "), "mention", true)
}

func TestNoLivePushHasThePaidPart(t *testing.T) {
	t.Parallel()
	w := newPaywalled(t)
	stranger := w.other["stranger"]
	socket := stranger.Listen()
	w.spread(t)
	w.owner.Say(stranger, "The last frame")
	for !strings.Contains(socket.Heard, "The last frame") {
		apptest.Next[apptest.JSON](socket, "message")
	}
	apptest.Contains(t, socket.Heard, "Islands", true)
	apptest.Equal(t, "leak", w.leak(socket.Heard), "")
}

func TestAPrivateFeedHasWhatItsReaderPaysForNow(t *testing.T) {
	t.Parallel()
	w := newPaywalled(t)
	payer, visitor, gold := w.payers["payer"], w.other["visitor"], apptest.Tier{ID: w.post.TierID}
	address := func(c *apptest.Client) string {
		return apptest.As[struct{ URL string }](c.Get("/users/owner/private-feed").Want(200)).URL
	}
	payer.Follow(w.owner)
	w.owner.Publish("For followers", apptest.JSON{"visibility": "followers"})
	w.other["stranger"].Get("/users/owner/private-feed").Problem(403, "not_a_payer")
	silvers := visitor.At("GET", address(w.other["silver"]), nil).Want(200)
	apptest.Equal(t, "leak to another tier", w.leak(silvers.Body), "")

	first := address(payer)
	feed := visitor.At("GET", first, nil).Want(200)
	apptest.Contains(t, feed.Body, secret, true)
	apptest.Contains(t, feed.Body, "For followers", false)
	apptest.Equal(t, "caching", feed.Header.Get("Cache-Control"), "private, no-store")
	visitor.At("GET", strings.Replace(first, "/u/owner/", "/u/rival/", 1), nil).Want(404)
	visitor.At("GET", "/u/owner/feed.atom?token=%00", nil).Want(404)

	payer.Delete("/users/owner/private-feed")
	visitor.At("GET", first, nil).Want(404)
	second := address(payer)
	w.site.Entitle(payer, gold, 0)
	apptest.Equal(t, "leak after the end", w.leak(visitor.At("GET", second, nil).Want(200).Body), "")
	w.site.Entitle(payer, gold, month)
	apptest.Contains(t, visitor.At("GET", second, nil).Body, secret, true)
	w.owner.Block(payer)
	apptest.Equal(t, "leak across a block", w.leak(visitor.At("GET", second, nil).Body), "")
	w.other["admin"].Do("PUT", "/admin/users/payer/ban", apptest.JSON{"reason": "Rules"}).Want(204)
	visitor.At("GET", second, nil).Want(404)
}
