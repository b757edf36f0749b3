package server_test

import (
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
	"plaza/internal/infra/video/videotest"
)

// furnished is a site with one of everything, each of which says the secret.
type furnished struct {
	site          *apptest.Site
	owner, member *apptest.Client
	post          apptest.Post
	picture       apptest.Media
	drop          apptest.Drop
	link          apptest.Link
	ids           []string
}

func furnish(t *testing.T) furnished {
	t.Helper()
	site := apptest.Start(t, apptest.Searching(t), func(c *apptest.Config) { c.ShortURL = "http://go.test" })
	f := furnished{site: site, owner: site.Admin(secret), member: site.Member("bob")}
	f.picture = f.owner.Upload("image", picturetest.PNG(t, picturetest.Quarters(40, 30)))
	series, tier := f.owner.StartSeries(secret), f.owner.AddTier(secret)
	f.owner.Do("PUT", "/admin/sections", apptest.JSON{"slug": secret, "name_en": secret, "name_zh": secret}).Want(204)
	f.post = f.owner.Publish(secret, apptest.JSON{
		"body": secret, "tags": []string{secret}, "section": secret, "series_id": series.ID, "cover_id": f.picture.ID,
	})
	f.member.Put(f.post.Path() + "/like")
	f.drop = f.owner.Sell(3, apptest.JSON{"title": secret})
	f.link = f.owner.Shorten("https://example.com/"+secret, apptest.JSON{"code": "x"})
	f.owner.Say(f.member, secret)
	page := f.owner.AddPage(secret, secret, apptest.JSON{"add_to_menu": true})
	f.owner.SetSite(apptest.JSON{"about": secret, "rules": secret, "description": secret, "kind": "publication"})
	site.Entitle(f.member, tier, month)
	comment := f.member.Comment(f.post, secret)
	f.ids = []string{f.post.ID, comment.ID, series.ID, tier.ID, f.drop.ID, page.ID, f.picture.ID}
	site.Clock.Advance(time.Minute)
	site.Drain()
	return f
}

// addresses has every route that can be read, for each thing that its path could name.
func (f furnished) addresses() []string {
	all := []string{
		"/nowhere", "/sitemap-posts.xml?page=1", "/search?q=zanziba", "/api/v1/search?q=zanziba", f.picture.URL,
	}
	wildcard := regexp.MustCompile(`\{[\w.]+\}`)
	for _, route := range f.site.Routes {
		path, reads := strings.CutPrefix(route.Pattern, "GET /")
		if !reads || strings.HasSuffix(path, "/live") {
			continue
		}
		path = strings.NewReplacer("{code}", f.link.Code, "{$}", "").Replace("/" + path)
		for _, thing := range f.ids {
			all = append(all, wildcard.ReplaceAllString(strings.Replace(path, "{id}", thing, 1), secret))
		}
	}
	return slices.Compact(all)
}

// tells reports whether an answer shows anything of the site's content. A page may repeat its own address.
func tells(address string, r *apptest.Response) bool {
	shown := strings.NewReplacer(address, "", url.QueryEscape(address), "").Replace(r.Body + r.Header.Get("Location"))
	isContent := r.Status == 200 && regexp.MustCompile(`^image/|xml`).MatchString(r.Header.Get("Content-Type"))
	isLook := regexp.MustCompile(`^/(icon-|apple-touch)`).MatchString(address)
	return strings.Contains(shown, secret) || isContent && !isLook
}

func TestASiteForMembersShowsAVisitorNothingOnAnyRoute(t *testing.T) {
	t.Parallel()
	f := furnish(t)
	visitor, member := reader(f.site.Visitor()), reader(f.member)
	var told []string // this also fills every cache
	for _, address := range f.addresses() {
		if tells(address, visitor(address)) {
			told = append(told, address)
		}
	}
	apptest.Equal(t, "an open site tells visitors on many routes", len(told) > 60, true)

	f.owner.SetSite(apptest.JSON{"members_only": true})
	for _, address := range f.addresses() {
		if r := visitor(address); tells(address, r) || r.Status >= 500 {
			t.Errorf("a visitor gets %d from %s: %.300s", r.Status, address, r.Body)
		}
	}
	for _, address := range []string{"/", "/p/" + f.post.ID + "/" + secret, "/api/v1/posts", f.picture.URL} {
		apptest.Equal(t, "a member reads "+address, tells("/elsewhere", member(address)), true)
	}
	apptest.Equal(t, "a member's link", member("/s/x").Header.Get("Location"), "https://example.com/"+secret)
	apptest.Contains(t, member(f.picture.URL).Header.Get("Cache-Control"), "private", true)
	f.member.At("GET", f.picture.URL, nil).Want(200)
	apptest.Equal(t, "robots", visitor("/robots.txt").Body, "User-agent: *\nDisallow: /\n")
	short := f.site.Visitor().WithHeader("Host", "go.test").At("GET", "/x", nil)
	apptest.Equal(t, "the short domain leads to where the login is", short.Header.Get("Location"), f.site.URL+"/s/x")
	f.site.Visitor().Do("POST", "/users/"+secret+"/subscribers", apptest.JSON{"email": "a@example.com"}).
		Problem(401, "sign_in_required")

	feed := apptest.As[struct{ URL string }](f.member.Get("/users/" + secret + "/private-feed").Want(200)).URL
	apptest.Contains(t, visitor(feed).Want(200).Body, secret, true)

	browser := f.member.Browser()
	f.owner.Do("PUT", "/admin/users/bob/ban", apptest.JSON{"reason": "Spam"}).Want(204)
	apptest.Equal(t, "a banned member's picture", browser.At("GET", f.picture.URL, nil).Status >= 400, true)
	visitor(feed).Want(404)
}

func TestAVisitorCanStillJoinASiteForMembers(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, visitor := site.Admin("root"), site.Visitor().Browser()
	logo := root.Upload("image", picturetest.PNG(t, picturetest.Quarters(40, 40)))
	root.SetSite(apptest.JSON{"members_only": true, "logo_id": logo.ID, "accent": "#1d4f91"})
	apptest.Equal(t, "way in", visitor.Get("/hot").Header.Get("Location"), "/signin?next=%2Fhot")
	for _, address := range []string{"/signin", "/signup"} {
		for _, needed := range linksIn(visitor.Get(address).Want(200).Body) {
			if r := visitor.Get(needed); r.Status != 200 && needed != "/" {
				t.Errorf("%s needs %s, which answers %d", address, needed, r.Status)
			}
		}
	}
	site.Member("amy").SignIn().Get("/posts").Want(200)
}

func TestNewslettersOfASiteForMembersReachOnlyMembers(t *testing.T) {
	t.Parallel()
	inbox := apptest.NewInbox(t)
	site := apptest.Start(t, inbox.Receive)
	root, amy := site.Admin("root"), site.Member("amy")
	site.Verify(amy)
	root.AddSubscribers("amy@example.com", "stranger@example.com")
	picture := root.Upload("image", picturetest.PNG(t, picturetest.Quarters(40, 30)))
	p := root.Publish("News", apptest.JSON{"body": "[Link](/about) ![](/media/" + picture.ID + ")"})
	root.SetSite(apptest.JSON{"members_only": true, "accent": "#1d4f91"})
	site.Drain()
	inbox.Empty()

	root.MailPost(p)
	site.Drain()
	mail := inbox.One("amy@example.com").HTML
	apptest.Contains(t, mail, "<img", false)
	apptest.Contains(t, mail, "color:#1d4f91", true)
	apptest.Contains(t, mail, "#bd3f10", false)
	apptest.Are(t, "others who got it", inbox.Empty())
}

// linksIn returns the addresses on the site that a page links to or loads.
func linksIn(page string) (found []string) {
	for _, match := range regexp.MustCompile(`(?:href|src)="(/[^"#]*)`).FindAllStringSubmatch(page, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// notCrawled are repeats, files, slow pages, and the editor's hidden link for a post that has no id yet.
var notCrawled = regexp.MustCompile(`next=|^/(p/0/|assets|avatars|admin/doctor|developers/types)|\.png`)

// crawl follows every link from the root. It returns each page by its address, and reports those that fail.
func crawl(t *testing.T, browser *apptest.Client) map[string]string {
	t.Helper()
	pages, from := map[string]string{}, map[string]string{"/": "the start"}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		r := browser.Get(queue[0])
		if r.Status >= 400 {
			t.Errorf("%s links %q to %s, which answers %d", from[queue[0]], browser.Name, queue[0], r.Status)
		}
		pages[queue[0]] = r.Body
		for _, link := range linksIn(r.Body) {
			if from[link] == "" && !notCrawled.MatchString(link) {
				from[link], queue = queue[0], append(queue, link)
			}
		}
	}
	return pages
}

func TestWhatIsSwitchedOffIsGoneFromPagesAndAPIAndComesBack(t *testing.T) {
	t.Parallel()
	f := furnish(t)
	clip := f.owner.Await(f.owner.Upload("video", apptest.File(t, videotest.Phone(t, 90, 160, 1))))
	video := f.owner.Publish("Moving", apptest.JSON{"media_ids": []string{clip.ID}, "tags": []string{secret}})
	order := f.member.Buy(f.drop)
	f.site.Drain()
	features := func(on bool) apptest.JSON {
		return apptest.JSON{"features": apptest.JSON{"videos": on, "drops": on, "links": on, "messages": on}}
	}
	f.owner.Do("PATCH", "/admin/site", features(false)).Problem(409, "drops_unfinished")
	f.owner.Do("POST", f.drop.Path()+"/end", nil).Want(200)
	f.owner.Do("PATCH", "/admin/site", features(false)).Problem(409, "drops_unfinished")
	f.owner.Act(order, "mark-paid")
	draw := f.owner.Sell(1, apptest.JSON{"mode": "draw"})
	f.owner.Do("POST", draw.Path()+"/end", nil).Want(200)
	f.owner.SetSite(apptest.JSON{"menu": []apptest.JSON{
		{"label": "Shop", "url": "/drops"}, {"label": "Clips", "url": "/u/bob/videos?x"}, {"label": "S", "url": "/s/x"},
	}})
	f.owner.SetSite(features(false))

	// The test names the parts by itself, and does not ask the server which routes they have.
	ofAPart := regexp.MustCompile(`video|subtitles\b.*language|drop|takings|links?\b|shares|/s/|go\.test|message|` +
		`conversation|/m/|notice|me/address$`)
	wildcard, browser, gone := regexp.MustCompile(`\{[\w.$]+\}`), f.owner.Browser(), 0
	for _, route := range f.site.Routes {
		method, path, _ := strings.Cut(route.Pattern, " ")
		if !ofAPart.MatchString(path) || regexp.MustCompile(`unlink|reset-link`).MatchString(path) {
			continue
		}
		apptest.Equal(t, route.Pattern+" belongs to a part", len(route.Parts()) > 0, true)
		caller := browser
		if strings.HasPrefix(path, "/api/") {
			caller = f.owner
		}
		if short, found := strings.CutPrefix(path, "go.test"); found {
			caller, path = caller.WithHeader("Host", "go.test"), short
		}
		path = strings.NewReplacer("/drops/{id}", f.drop.Path(), "{id}", f.post.ID, "{code}", "x").Replace(path)
		caller.At(method, wildcard.ReplaceAllString(path, "bob"), nil).Want(404)
		gone++
	}
	apptest.Equal(t, "routes that are gone", gone > 100, true)
	paths := apptest.As[struct{ Paths map[string]any }](f.owner.Get("/openapi.json")).Paths
	for path := range paths {
		apptest.Equal(t, path+" is described", ofAPart.MatchString(path), false)
	}
	apptest.Equal(t, "posts are described", paths["/posts"] != nil, true)

	for _, viewer := range []*apptest.Client{f.site.Visitor(), f.member, f.owner} {
		pages := crawl(t, viewer.Browser())
		apptest.Equal(t, "pages were found", len(pages) > 20, true)
		for address, body := range pages {
			if strings.Contains(body, "Moving") && viewer != f.owner {
				t.Errorf("%s shows %q the video", address, viewer.Name)
			}
		}
		apptest.Equal(t, "only the buyer has orders", pages["/me/orders"] != "", viewer == f.member)
	}
	f.owner.Get("/me/orders").Problem(404, "not_found")
	f.member.Get(video.Path()).Problem(404, "not_found")
	f.member.Do("PUT", video.Path()+"/like", nil).Problem(404, "not_found")
	f.member.At("GET", "/media/"+clip.ID, nil).Want(404)
	apptest.Contains(t, f.member.At("GET", "/sitemap-posts.xml?page=1", nil).Body, video.ID, false)
	apptest.Are(t, "its author's list", f.owner.Titles("/posts"), secret)
	f.owner.At("GET", f.owner.Read(video).Media[0].URL, nil).Want(200)
	f.owner.Do("POST", "/uploads", apptest.JSON{"purpose": "video", "content_type": "video/mp4", "size": 9}).
		Problem(403, "videos_off")
	f.owner.Do("POST", "/posts", apptest.JSON{"title": "Again", "body": "", "media_ids": []string{clip.ID}}).
		Problem(403, "videos_off")

	f.owner.SetSite(features(true))
	apptest.Are(t, "posts", f.member.Titles("/posts"), "Moving", secret)
	f.member.At("GET", "/media/"+clip.ID, nil).Want(200)
	f.site.Click(f.link).Want(302)
	f.member.Drop(f.drop)
	apptest.Equal(t, "messages", len(f.member.Messages(f.owner)), 1)
}

func TestOnlyThoseWhomTheAdminChoosesPublish(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, amy, seller, moderator := site.Admin("root"), site.Member("amy"), site.Seller("sam"), site.Moderator("mo")
	old, hidden := amy.Publish("Old"), amy.Publish("Hidden", apptest.JSON{"visibility": "private"})
	later := amy.Publish("Later", apptest.JSON{"publish_at": site.Clock.Now().Add(time.Hour)})
	post := apptest.JSON{"title": "New", "body": "Text"}

	root.SetSite(apptest.JSON{"publishers": "sellers"})
	amy.Do("POST", "/posts", post).Problem(403, "not_a_publisher")
	draft := amy.Publish("Draft", apptest.JSON{"draft": true})
	amy.Do("PATCH", draft.Path(), apptest.JSON{"draft": false}).Problem(403, "not_a_publisher")
	amy.Do("PATCH", hidden.Path(), apptest.JSON{"visibility": "public"}).Problem(403, "not_a_publisher")
	amy.Edit(old, apptest.JSON{"body": "Corrected"})
	amy.Comment(seller.Publish("By a seller"), "Nice")
	site.Clock.Advance(time.Hour)
	site.Drain()
	amy, seller, moderator, root = amy.SignIn(), seller.SignIn(), moderator.SignIn(), root.SignIn()
	apptest.Equal(t, "the scheduled post is a draft again", amy.Read(later).Draft, true)
	crawl(t, amy.Browser()) // no page offers her the editor for a new post

	root.SetSite(apptest.JSON{"publishers": "staff"})
	seller.Do("POST", "/posts", post).Problem(403, "not_a_publisher")
	moderator.Do("POST", "/posts", post).Want(201)
}
