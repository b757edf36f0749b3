//go:build e2e

package app_test

import (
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
		"media WHERE state = 'ready'",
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
	apptest.Are(t, "drops", states, "upcoming", "on_sale")
	apptest.Equal(t, "posts older than their author",
		site.Rows("posts p JOIN members m ON m.id = p.author_id WHERE p.published_at < m.created_at"), 0)
	apptest.Equal(t, "comments out of time",
		site.Rows("comments c JOIN posts p ON p.id = c.post_id WHERE c.created_at NOT BETWEEN p.published_at AND $1",
			now), 0)
}
