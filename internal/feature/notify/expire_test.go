package notify_test

import (
	"testing"
	"time"

	"plaza/internal/apptest"
)

func TestOldNotificationsExpireAndAnEditDoesNotRepeatAMention(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	mention, own := bob.Publish("Title", apptest.JSON{"body": "Hello @amy"}), amy.Publish("Mine")
	site.Drain()
	amy.Do("POST", "/notifications/read", apptest.JSON{}).Want(204)
	bob.Put(own.Path() + "/like")
	site.Drain()
	// More causes than one transaction erases.
	site.Exec(`WITH RECURSIVE k (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM k WHERE i < 700)
		INSERT INTO notification_causes (recipient_id, actor_id, kind, post_id, comment_id, notification_id, holds,
			created_at)
		SELECT n.recipient_id, k.i, n.kind, n.post_id, 0, n.id, FALSE, k.i FROM k,
			notifications n WHERE n.kind = 'like'`)
	after := func(days int) []string {
		site.Clock.Advance(time.Duration(days) * 24 * time.Hour)
		site.Drain()
		return apptest.Pluck(apptest.All[apptest.Notification](amy.SignIn(), "/notifications"),
			func(n apptest.Notification) string { return n.Kind })
	}
	apptest.Are(t, "after 179 days", after(179), "like", "mention")
	apptest.Are(t, "after 181 days", after(2), "like")
	bob.SignIn().Edit(mention, apptest.JSON{"body": "Hello again @amy"})
	apptest.Are(t, "after a year", after(185))
	apptest.Equal(t, "causes of likes", site.Rows("notification_causes WHERE kind = 'like'"), 0)
}
