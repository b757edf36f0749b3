package web_test

import (
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/infra/picture/picturetest"
)

// behindCDN starts a site and a CDN that passes requests on to it without their cookies. It returns the CDN's address.
func behindCDN(t *testing.T) (*apptest.Site, string) {
	t.Helper()
	edge := httptest.NewUnstartedServer(nil)
	address := "http://" + edge.Listener.Addr().String() + "/edge"
	site := apptest.Start(t, func(config *apptest.Config) { config.AssetURL = address + "/" })
	edge.Config.Handler = http.StripPrefix("/edge", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: site.Address})
		r.Out.Header.Del("Cookie")
	}})
	edge.Start()
	t.Cleanup(edge.Close)
	return site, address
}

func illustrated(t *testing.T, c *apptest.Client, visibility string) (apptest.Post, string) {
	t.Helper()
	picture := c.Upload("image", picturetest.JPEG(t, 1000, 600, 1))
	return c.Publish("Hills", apptest.JSON{
		"body": "![](" + picture.URL + ")", "cover_id": picture.ID, "visibility": visibility,
	}), picture.ID
}

func TestOnlyPublicFilesAreNamedAtTheCDN(t *testing.T) {
	t.Parallel()
	site, edge := behindCDN(t)
	amy := site.Member("amy")
	reader := amy.Browser()
	for visibility, origin := range map[string]string{
		"public": edge, "unlisted": site.URL, "followers": site.URL, "private": site.URL,
	} {
		p, picture := illustrated(t, amy, visibility)
		m := apptest.As[apptest.Media](amy.Get("/media/" + picture))
		for _, address := range append(captures(m.SrcSet, `(\S+) \d+w`), m.URL, m.CoverURL, p.CoverURL) {
			if !strings.HasPrefix(address, origin+"/media/") {
				t.Errorf("a %s post has a file at %s", visibility, address)
			}
			site.Visitor().At("GET", address, nil).Want(http.StatusOK)
		}
		for _, text := range []string{
			amy.Read(p).HTML, reader.Get("/p/" + p.ID).Body, html.UnescapeString(reader.Get("/feed.atom").Body),
		} {
			apptest.Contains(t, text, `src="`+edge+"/media/"+picture, visibility == "public")
		}
	}

	p, picture := illustrated(t, amy, "public")
	apptest.Contains(t, reader.Get("/p/"+p.ID).Body, `og:image" content="`+p.CoverURL+`"`, true)
	apptest.Contains(t, amy.Me().AvatarURL, edge+"/avatars/", true)

	// An address that was copied from the CDN still stands for the upload, and follows its post.
	amy.Edit(p, apptest.JSON{"body": "![](" + p.CoverURL + ")", "visibility": "private"})
	apptest.Contains(t, amy.Read(p).HTML, `<img src="/media/`+picture+"/", true)
	apptest.Contains(t, amy.Read(p).HTML, edge, false)
	site.Visitor().At("GET", p.CoverURL, nil).Want(http.StatusNotFound)
}

func TestABadAssetURLIsRefused(t *testing.T) {
	t.Parallel()
	for _, address := range []string{
		"cdn.example", "/", "https://cdn.example/a;b", "https://cdn.example/?v=1", "https://me@cdn.example",
		"http://cdn.example",
	} {
		settings := config.Settings{Data: t.TempDir(), MediaSettings: config.MediaSettings{AssetURL: address}}
		serving := config.ServerSettings{Listen: "127.0.0.1:0", BaseURL: "https://plaza.example", Role: "all"}
		_, err := app.Start(t.Context(), settings, serving, app.Env{Log: slog.New(slog.DiscardHandler), Now: time.Now})
		if err == nil || !strings.Contains(err.Error(), "PLAZA_ASSET_URL must") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestAnAttachmentIsADownloadAtTheCDNToo(t *testing.T) {
	t.Parallel()
	site, edge := behindCDN(t)
	amy := site.Member("amy")
	file := amy.Upload("attachment", []byte("%PDF-1.7\n%%EOF\n"))
	for _, visibility := range []string{"private", "public"} {
		p := amy.Publish("Report", apptest.JSON{"body": "[Report](/media/" + file.ID + ")", "visibility": visibility})
		links := captures(p.HTML, `class="attachment"[^>]* href="([^"]+)"`)
		if len(links) != 1 || strings.HasPrefix(links[0], edge) != (visibility == "public") {
			t.Fatalf("a %s post has %s", visibility, p.HTML)
		}
		header := site.Visitor().At("GET", links[0], nil).Want(http.StatusOK).Header
		apptest.Equal(t, "disposition", header.Get("Content-Disposition"), "attachment; filename="+file.ID+".pdf")
		apptest.Contains(t, header.Get("Content-Security-Policy"), "sandbox;", true)
	}
}
