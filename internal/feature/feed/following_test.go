package feed_test

import (
	"slices"
	"strconv"
	"testing"

	"plaza/internal/apptest"
)

const following = "/feed/following"

func TestFollowingFeedMergesTheFollowedNewestFirst(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, cat, dan := site.Member("amy"), site.Member("bob"), site.Member("cat"), site.Member("dan")
	amy.Follow(bob)
	amy.Follow(cat)
	dan.Follow(amy)

	var want []string
	for i := range 9 {
		want = slices.Insert(want, 0, []*apptest.Client{bob, cat}[i%2].Publish(strconv.Itoa(i)).Title)
		dan.Publish("by a follower")
	}
	amy.Publish("her own")

	apptest.Are(t, "feed", amy.Titles(following+"?limit=2"), want...)
	apptest.Are(t, "feed of someone who follows nobody", bob.Titles(following))
}

func TestFollowingFeedKeepsUpWithFollows(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	bob.Publish("open")
	bob.Publish("for followers", apptest.JSON{"visibility": "followers"})
	apptest.Are(t, "before following", amy.Titles(following))

	amy.Follow(bob)
	apptest.Are(t, "after following", amy.Titles(following), "open")
	bob.Approve(amy)
	apptest.Are(t, "after approval", amy.Titles(following), "for followers", "open")
	amy.Delete(bob.Path() + "/follow")
	apptest.Are(t, "after unfollowing", amy.Titles(following))
	amy.Follow(bob)
	bob.Block(amy)
	apptest.Are(t, "after being blocked", amy.Titles(following))
}
