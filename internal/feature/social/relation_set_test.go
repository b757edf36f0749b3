package social_test

import (
	"net/http"
	"testing"

	"plaza/internal/apptest"
)

// With Redis a digest holds up to 2,000 of a member's relations, and SQL answers for those who have more.
func TestRelationsHoldInACircleTooLargeForItsDigest(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	star, friend, fan, foe := site.Member("star"), site.Member("friend"), site.Member("fan"), site.Member("foe")
	site.Exec(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2001)
		INSERT INTO members (id, username, display_name, username_key, role, created_at)
		SELECT i, 'm' || CAST(i AS TEXT), '', 'm' || CAST(i AS TEXT), 'member', 0 FROM n`)
	// What a member gives is read first, so a digest cut short would miss all that they receive.
	site.Exec(`INSERT INTO relations (member_id, other_id, kind, created_at)
		SELECT CAST($1 AS BIGINT), id, 'block', 0 FROM members WHERE id <= 2001`, star.ID)
	site.AwaitEpoch()
	star.Follow(friend)
	fan.Follow(star)
	foe.Block(star)
	forFollowers := apptest.JSON{"visibility": "followers"}
	friends, fans, foes := friend.Publish("Followed", forFollowers), fan.Publish("Not followed",
		forFollowers), foe.Publish("Public")

	star.Get(friends.Path()).Want(http.StatusOK)
	star.Get(fans.Path()).Want(http.StatusNotFound)
	star.Get(foes.Path()).Want(http.StatusNotFound)
	star.Delete(friend.Path() + "/follow")
	foe.Delete(star.Path() + "/block")
	star.Get(friends.Path()).Want(http.StatusNotFound)
	star.Get(foes.Path()).Want(http.StatusOK)
}
