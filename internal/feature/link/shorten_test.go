package link_test

import (
	"encoding/json"
	"image/png"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"testing/cryptotest"
	"time"

	qr "github.com/piglig/go-qr"

	"plaza/internal/apptest"
	"plaza/internal/apptest/testenv"
	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/link"
)

type JSON = apptest.JSON

const target = "https://example.com/page"

func leadsTo(t *testing.T, answer *apptest.Response, want string) {
	t.Helper()
	apptest.Equal(t, "Location", answer.Want(302).Header.Get("Location"), want)
}

func TestTargetsAreSentAsBrowsersWouldSendThem(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, longest := site.Member("amy"), target+strings.Repeat("a", 8192-len(target))
	for typed, want := range map[string]string{
		"https://example.com/?a+b&flag&123=x": "https://example.com/?a+b&flag&123=x",
		"https://bücher.example/":             "https://xn--bcher-kva.example/",
		"\t HTTPS://Example.com:443/a/../文 章?q=中 文%zz#节\n": "" +
			"https://example.com/%E6%96%87%20%E7%AB%A0?q=%E4%B8%AD%20%E6%96%87%zz#%E8%8A%82",
		"https://example.com/\r\nSet-Cookie:x": "https://example.com/Set-Cookie:x",
		longest:                                longest,
	} {
		l := amy.Shorten(typed)
		leadsTo(t, site.Click(l), want)
		if !regexp.MustCompile(`^[0-9A-Za-z]{7}$`).MatchString(l.Code) || l.ShortURL != site.URL+l.Short() {
			t.Errorf("got %+v", l)
		}
	}
}

func TestBadTargetsAreRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, func(c *apptest.Config) {
		c.BlockedDomains, c.ShortURL = []string{"Bad.example", "*.坏.example"}, "https://pl.example"
	})
	amy := site.Member("amy")
	for address, code := range map[string]string{
		"javascript:alert(1)": "url_scheme", "ftp://example.com/": "url_scheme", "example.com": "invalid_url",
		"": "invalid_url", "http://a b/": "invalid_url",
		"https://amy:secret@example.com/": "url_credentials", "https://example.com@other.example/": "url_credentials",
		site.URL + "/s/abc": "url_loop", site.URL + "/x/..//%73/abc": "url_loop", "http://PL.example./abc": "url_loop",
		"https://bad.example": "url_blocked", "https://www.ＢＡＤ.example.:8443/": "url_blocked",
		"https://a.坏.example/":             "url_blocked",
		target + strings.Repeat("a", 8192): "url_too_long", target + strings.Repeat("长", 1000): "url_too_long",
	} {
		apptest.Equal(t, "field", amy.Do("POST", "/links", JSON{"url": address}).Problem(422, code).Field, "url")
	}
	amy.Do("POST", "/links", JSON{"url": target, "expires_at": time.Now().Add(-time.Hour)}).Problem(422, "expiry_past")
	amy.Shorten("https://notbad.example/s/abc")
}

func TestTheURLStandardsCasesComeOutAsItSays(t *testing.T) {
	t.Parallel()
	var cases []struct {
		Input, Href string
		Failure     bool
	}
	if err := json.Unmarshal(apptest.File(t, testenv.Data(t, "urls.json")), &cases); err != nil {
		t.Fatal(err)
	}
	site := apptest.Start(t)
	amy, right, all := site.Member("amy"), 0, 0
	for _, c := range cases {
		if regexp.MustCompile(`^https?://[^/?#]*@`).MatchString(c.Href) {
			continue
		}
		all++
		switch answer := amy.Do("POST", "/links", JSON{"url": c.Input}); {
		case c.Failure && answer.Status == 422,
			!c.Failure && answer.Status < 300 &&
				site.Click(apptest.As[apptest.Link](answer)).Header.Get("Location") == c.Href:
			right++
		default:
			t.Logf("%q: %d %.120s, want %q", c.Input, answer.Status, answer.Body, c.Href)
		}
	}
	if t.Logf("%d of %d", right, all); all == 0 || 100*right < 95*all {
		t.Error("fewer than 95% are right")
	}
}

func TestCustomCodes(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	apptest.Contains(t,
		amy.Do("POST", "/links", JSON{"url": target, "code": "sale?x=1"}).Problem(422, "invalid_code").Detail,
		"“?”", true)
	for _, code := range []string{"..", "a/b", "a b", "a%41", "a\u200bb"} {
		amy.Do("POST", "/links", JSON{"url": target, "code": code}).Problem(422, "invalid_code")
	}
	amy.Do("POST", "/links", JSON{"url": target, "code": "export"}).Problem(422, "reserved_code")

	site.Click(apptest.Link{Code: "双十一"}).Want(404)
	sale := amy.Shorten(target, JSON{"code": "双十一"})
	leadsTo(t, site.Click(sale), target)
	amy.Get(sale.Path()).Want(200)
	amy.Shorten(target, JSON{"code": "Cafe\u0301"})
	leadsTo(t, site.Click(apptest.Link{Code: "Café"}), target)
	leadsTo(t, site.Click(bob.Shorten(target+"2", JSON{"code": "café"})), target+"2")

	amy.Delete(sale.Path())
	site.Click(sale).Want(410)
	bob.Do("POST", "/links", JSON{"url": target, "code": sale.Code}).Problem(409, "code_taken")
	again := amy.Shorten(target+"3", JSON{"code": sale.Code})
	apptest.Equal(t, "clicks", amy.Stats(again).Clicks, 0)
	leadsTo(t, site.Click(sale), target+"3")
}

func TestConcurrentShorteningOfTheSameMakesOneLink(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	for _, options := range []JSON{
		{}, {"code": "mine"}, {"max_clicks": 5}, {"forward_query": true}, {"title": "T"}, {"password": "one"},
		{"password": "two"},
	} {
		options["url"] = target
		answers := apptest.Race(6, func(int) *apptest.Response { return amy.Do("POST", "/links", options) })
		apptest.Equal(t, "answers", answers, map[int]int{201: 1, 200: 5})
	}
	amy.Do("POST", "/links", JSON{"url": "HTTPS://EXAMPLE.com/page"}).Want(200)
	site.Member("bob").Shorten(target)
}

func TestALinkThatNoLongerDoesTheSameIsNotReused(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	edited := amy.Shorten(target)
	amy.Do("PATCH", edited.Path(), JSON{"url": target + "2"}).Want(200)
	amy.Do("PATCH", amy.Shorten(target).Path(), JSON{"disabled": true}).Want(200)
	amy.Shorten(target)
	apptest.Equal(t, "code",
		apptest.As[apptest.Link](amy.Do("POST", "/links", JSON{"url": target + "2"}).Want(200)).Code, edited.Code)
	amy.Do("PATCH", edited.Path(), JSON{"url": target}).Want(200)

	site.Click(amy.Shorten(target, JSON{"max_clicks": 1})).Want(302)
	amy.Shorten(target, JSON{"max_clicks": 1})
}

func TestLinksAreTheirOwnersAlone(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	l, bob := site.Member("amy").Shorten(target), site.Admin("bob")
	bob.Get(l.Path()).Want(404)
	bob.Get(l.Path() + "/stats").Want(404)
	bob.Do("PATCH", l.Path(), JSON{"disabled": true}).Want(404)
	bob.Do("DELETE", l.Path(), nil).Want(404)
	apptest.Are(t, "links", bob.Titles("/links"))
	apptest.Contains(t, bob.Get("/links/export").Want(200).Body, l.Code, false)
}

func TestMyLinksCanBeSearched(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	amy.Shorten("https://example.com/露营", JSON{"title": "Autumn Sale", "tags": []string{"Go", "shop"}})
	amy.Shorten("https://other.example/", JSON{"title": "100% off", "tags": []string{"golang"}, "code": "gift"})
	for query, want := range map[string][]string{
		"q=AUTUMN+sale": {"Autumn Sale"}, "q=露营": {"Autumn Sale"}, "q=gift": {"100% off"},
		"q=" + url.QueryEscape("100% o"): {"100% off"}, "q=_": nil, "tag=go": {"Autumn Sale"}, "tag=sale": nil,
		"q=example": {"100% off", "Autumn Sale"},
	} {
		apptest.Are(t, query, amy.Titles("/links?"+query), want...)
	}
}

func TestAShortDomainServesCodesAtItsRootAndQRCodesHoldIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, func(c *apptest.Config) { c.ShortURL = "https://pl.example/" })
	l, short := site.Member("amy").Shorten(target, JSON{"code": "settings"}), site.Visitor().
		WithHeader("Host", "pl.example")
	apptest.Equal(t, "short URL", l.ShortURL, "https://pl.example/settings")
	leadsTo(t, short.At("GET", "/settings", nil), target)
	leadsTo(t, site.Click(l), target)
	apptest.Equal(t, "the root", short.At("GET", "/", nil).Header.Get("Location"), site.URL)

	picture, err := png.Decode(strings.NewReader(site.Visitor().At("GET", l.Short()+"/qr.png", nil).Want(200).Body))
	if err != nil {
		t.Fatal(err)
	}
	if held, err := qr.Decode(picture); held != l.ShortURL {
		t.Errorf("the QR code holds %q, %v", held, err)
	}
	apptest.Contains(t, site.Visitor().At("GET", l.Short()+"/qr.svg", nil).Want(200).Body, "<svg", true)
	site.Visitor().At("GET", "/s/unknown/qr.svg", nil).Want(404)
}

func TestACollisionIsRetried(t *testing.T) {
	// Each call draws the same random numbers, and so tries the same code first.
	shorten := func(site *apptest.Site, member *apptest.Client) string {
		cryptotest.SetGlobalRandom(t, 1)
		v := access.Viewer{ID: id.OrNone(member.ID)}
		l, _, err := site.Links.Shorten(t.Context(), v, link.Settings{URL: target}, "", "")
		if err != nil {
			t.Fatal(err)
		}
		return l.Code
	}
	site, control := apptest.Start(t, apptest.WithoutWorkers), apptest.Start(t, apptest.WithoutWorkers)
	amy, bob := site.Member("amy"), control.Member("bob")
	first := shorten(site, amy)
	apptest.Equal(t, "the code where it is free", shorten(control, bob), first)
	amy.Delete("/links/" + first)
	apptest.Equal(t, "the code is used again", shorten(site, amy) == first, false)
}
