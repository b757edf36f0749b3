package notify_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/feature/notify"
)

func TestOnlyThePageThatIsShownGetsExcerpts(t *testing.T) {
	s := newScene(t)
	for _, body := range []string{"One", "Two", "Three", "Four"} {
		s.bob.Comment(s.post, body)
		s.Drain()
	}
	var completed atomic.Int64
	s.Notifications.OnShow(func(_ context.Context, shown []*notify.Notification) error {
		completed.Add(int64(len(shown)))
		return nil
	})
	list := apptest.As[apptest.List[apptest.Notification]](s.amy.Get("/notifications?limit=2"))
	apptest.Are(t, "excerpts", apptest.Pluck(list.Items, func(n apptest.Notification) string { return n.Excerpt }),
		"Four", "Three")
	apptest.Equal(t, "notifications completed", completed.Load(), 2)
}

func TestSwitchesKeepTheirOrder(t *testing.T) {
	s := newScene(t)
	s.Notifications.Register(notify.Kind{Name: "cheer", Switch: 2})
	slices.Reverse(s.Notifications.Switches()) // the caller's own copy
	apptest.Are(t, "switches", s.Notifications.Switches(),
		"like", "cheer", "comment", "reply", "mention", "follow", "order",
		"followed_comment", "followed_post", "new_post", "subscription")
}
