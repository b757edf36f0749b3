package message_test

import (
	"context"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/redis/redistest"
)

func TestTheBadgeFollowsTheInboxAndOtherProcessesHearOfReading(t *testing.T) {
	site := apptest.Start(t, apptest.WithoutWorkers)
	amy, bob := site.Member("amy"), site.Member("bob")
	reader := access.Viewer{ID: id.OrNone(bob.ID)}
	want := func(when string, unread int64) {
		t.Helper()
		if got, err := site.Messages.Badge(t.Context(), reader); got != unread || err != nil {
			t.Fatalf("%s: the badge is %d, %v; want %d", when, got, err, unread)
		}
	}
	want("at first", 0)
	amy.Say(bob, "Hello")
	want("after a message", 1)

	announced := false
	site.Caches.Announce = func(context.Context, *db.Tx) error { announced = true; return nil }
	if err := site.Messages.MarkRead(t.Context(), reader, amy.Name, 0); err != nil {
		t.Fatal(err)
	}
	want("after reading", 0)
	if redistest.URL() == "" { // Redis would carry the news instead
		apptest.Equal(t, "announced", announced, true)
	}
}
