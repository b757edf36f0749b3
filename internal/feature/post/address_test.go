package post_test

import (
	"net/http"
	"strings"
	"testing"

	"plaza/internal/apptest"
)

func TestASlugFollowsTheTitleUntilItIsChosenAndEveryEarlierAddressLeadsThere(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, reader := site.Member("amy"), site.Visitor()
	p := amy.Publish("Go 并发", apptest.JSON{"visibility": "unlisted"})
	root, key, _ := strings.Cut(p.URL, "/go-%E5%B9%B6%E5%8F%91")
	apptest.Equal(t, "address", root, site.URL+"/p/"+p.ID)
	apptest.Equal(t, "after a new title", amy.Edit(p, apptest.JSON{"title": "Channels"}).Slug, "channels")
	apptest.Equal(t, "chosen", amy.Edit(p, apptest.JSON{"slug": " Channels "}).Slug, "channels")
	apptest.Equal(t, "and kept", amy.Edit(p, apptest.JSON{"title": "Other"}).URL, root+"/channels"+key)

	apptest.Contains(t, reader.At("GET", root+key, nil).Want(200).Body, `canonical" href="`+root+"/channels"+key, true)
	moved := reader.At("GET", p.URL, nil).Want(http.StatusMovedPermanently)
	apptest.Equal(t, "the first address", site.URL+moved.Header.Get("Location"), root+"/channels"+key)
	apptest.Equal(t, "without the key", reader.At("GET", root+"/guess", nil).Want(404).Header.Get("Location"), "")

	apptest.Equal(t, "cleared", amy.Edit(p, apptest.JSON{"slug": ""}).Slug, "other")
	apptest.Equal(t, "pasted from an address", amy.Edit(p, apptest.JSON{"slug": "%E4%BD%A0%E5%A5%BD"}).Slug, "你好")
	amy.Do("PATCH", p.Path(), apptest.JSON{"slug": "../"}).Problem(422, "empty_slug")
}

func TestNoSlugIsTheNameOfOneOfAPostsPages(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, checked := site.Member("amy"), 0
	for _, route := range site.Routes {
		_, below, found := strings.Cut(route.Pattern, " /p/{id}/")
		if !found || strings.ContainsAny(below, "{./") {
			continue
		}
		checked++
		amy.Do("POST", "/posts", apptest.JSON{"title": "Title", "body": "", "slug": below}).
			Problem(422, "reserved_slug")
		apptest.Equal(t, "from the title", amy.Publish(below).Slug, below+"-1")
	}
	apptest.Equal(t, "routes were found", checked > 10, true)
}

func TestALanguageIsInferredUntilItIsChosen(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	log := "```\n" + strings.Repeat("log line ", 99) + "\n```"
	p := amy.Publish("笔记", apptest.JSON{"body": "> [!NOTE]\n> 用 Go 写\n\n" + log})
	apptest.Equal(t, "inferred", p.Language, "zh")
	apptest.Contains(t, p.HTML, "Note", false)
	apptest.Equal(t, "rewritten", amy.Edit(p, apptest.JSON{"title": "Notes", "body": "In English"}).Language, "en")
	apptest.Equal(t, "chosen", amy.Edit(p, apptest.JSON{"language": "zh_tw"}).Language, "zh-TW")
	apptest.Equal(t, "kept", amy.Edit(p, apptest.JSON{"body": "Still English"}).Language, "zh-TW")
	apptest.Equal(t, "cleared", amy.Edit(p, apptest.JSON{"language": ""}).Language, "en")
	amy.Do("PATCH", p.Path(), apptest.JSON{"language": "Chinese!"}).Problem(422, "invalid_language")
}
