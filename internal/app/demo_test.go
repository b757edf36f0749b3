//go:build e2e

package app_test

import (
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

func TestTheDemoIsLabelledAndSpreadOverThePast(t *testing.T) {
	site := apptest.Start(t, func(c *apptest.Config) { c.Demo = true })
	for poll := time.Tick(20 * time.Millisecond); site.Rows("media WHERE state = 'processing'") > 0; {
		<-poll
	}
	site.Drain()
	apptest.Equal(t, "videos", site.Rows("posts WHERE kind = 'video' AND published_at > 0") > 0,
		site.Media.Limits().Transcodes)
	now := time.Now().UnixMilli()
	for _, from := range []string{
		"comments WHERE parent_id <> 0", "comment_likes", "reactions", "relations", "posts WHERE pinned",
		"posts WHERE answer_id <> 0", "posts WHERE question AND answer_id = 0",
		"media WHERE state = 'ready'", "orders WHERE tracking <> ''", "drop_waves", "drops WHERE draw = 'open'",
		"drops WHERE draw = 'drawn'", "drop_texts WHERE file_id <> 0", "drops WHERE series_id <> 0", "reports",
	} {
		if site.Rows(from) == 0 {
			t.Errorf("the demo has no %s", from)
		}
	}
	if site.Rows("posts WHERE published_at < $1", now-(7*24*time.Hour).Milliseconds()) == 0 {
		t.Error("no post is a week old")
	}
	apptest.Equal(t, "members who are not plain samples",
		site.Rows("members WHERE NOT sample OR role NOT IN ('member', 'seller')"), 0)
	states := apptest.Pluck(apptest.All[apptest.Drop](site.Visitor(), "/drops"), func(d apptest.Drop) string {
		return d.State
	})
	apptest.Are(t, "drops", states, "upcoming", "on_sale", "on_sale", "on_sale", "ended", "on_sale")
	apptest.Equal(t, "posts older than their author",
		site.Rows("posts p JOIN members m ON m.id = p.author_id "+
			"WHERE p.published_at < m.created_at AND p.publish_at < $1", now), 0)
	apptest.Equal(t, "comments out of time",
		site.Rows("comments c JOIN posts p ON p.id = c.post_id WHERE c.created_at NOT BETWEEN p.published_at AND $1",
			now), 0)
	apptest.Contains(t, site.Visitor().At("GET", "/", nil).Body, "Tour · 导览", true)
	wantPublishingShown(t, site)
	wantIncomeShown(t, site)
}

func wantIncomeShown(t *testing.T, site *apptest.Site) {
	for from, want := range map[string]int{
		"tiers": 2, "posts WHERE visibility = 'paid'": 2, "entitlements": 6, "subscriptions WHERE claim <> ''": 2,
		"subscribers": 84, "mailings WHERE sent = 60": 1, "links": 2,
	} {
		apptest.Equal(t, from, site.Rows(from), want)
	}
}

func wantPublishingShown(t *testing.T, site *apptest.Site) {
	apptest.Equal(t, "parts of a series", site.Rows("series_posts"), 4)
	apptest.Equal(t, "scheduled posts", site.Rows("posts WHERE state = 'waiting' AND publish_at > 0"), 1)
	apptest.Equal(t, "revisions", site.Rows("post_revisions"), 2)
	apptest.Equal(t, "days with views", site.Rows("post_views WHERE views > 0 AND bots = 0"), 53)
	apptest.Equal(t, "profiles with links", site.Rows("members WHERE links <> ''"), 3)

	var languages []string
	var both string
	for _, listed := range apptest.All[apptest.Post](site.Visitor(), "/posts") {
		p := apptest.As[apptest.Post](site.Visitor().Get("/posts/" + listed.ID))
		if strings.Contains(p.HTML, "<math") {
			languages, both = append(languages, p.Language), both+p.HTML
		}
	}
	apptest.Are(t, "articles with formulas", languages, "en", "zh")
	for _, part := range []string{
		"<mtable", "footnote", "callout", "<figcaption", "<details", "<table", "<ruby", "<mark", "<kbd", "🎉",
		`class="drawing"`, `class="attachment"`, "video",
	} {
		apptest.Contains(t, both, part, true)
	}
	for _, part := range []string{"formula-source", "upload:", "[^", "[!", "$", "&lt;/"} {
		apptest.Contains(t, both, part, false)
	}
}
