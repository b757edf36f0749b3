package social_test

import (
	"slices"
	"testing"
	"time"

	"plaza/internal/apptest"
)

func TestFollowIsIdempotentAndShowsOnBothSides(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	apptest.Equal(t, "at first", amy.User(bob).Viewer, apptest.Relation{})

	amy.Do("PUT", "/users/bob/follow", nil).Want(204)
	amy.Do("PUT", "/users/BOB/follow", nil).Want(204)
	apptest.Equal(t, "bob to amy", amy.User(bob).Viewer, apptest.Relation{Following: true})
	apptest.Equal(t, "amy to bob", bob.User(amy).Viewer, apptest.Relation{FollowedBy: true})
	apptest.Equal(t, "bob to a visitor", site.Visitor().User(bob).Viewer, apptest.Relation{})
	apptest.Equal(t, "amy's counts", amy.Me().Counts, apptest.UserCounts{Following: 1})
	apptest.Equal(t, "bob's counts", bob.Me().Counts, apptest.UserCounts{Followers: 1})

	bob.Follow(amy)
	amy.Delete("/users/bob/block") // lifting a block that is not there ends no follow
	apptest.Equal(t, "mutual", amy.User(bob).Viewer, apptest.Relation{Following: true, FollowedBy: true})

	amy.Do("DELETE", "/users/bob/follow", nil).Want(204)
	amy.Do("DELETE", "/users/bob/follow", nil).Want(204)
	apptest.Equal(t, "after unfollowing", amy.User(bob).Viewer, apptest.Relation{FollowedBy: true})
	apptest.Equal(t, "amy's counts", amy.Me().Counts, apptest.UserCounts{Followers: 1})
}

func TestNobodyRelatesToThemselvesOrToNobody(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	for _, action := range []string{"/follow", "/block"} {
		amy.Do("PUT", "/users/amy"+action, nil).Problem(422, "self_relation")
		amy.Do("PUT", "/users/nobody"+action, nil).Problem(404, "not_found")
	}
}

func TestFollowListsArePagedLatestFirstAndShowTheViewersRelations(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, crowd := site.Member("amy"), site.Crowd(5)
	for _, member := range slices.Backward(crowd) {
		site.Clock.Advance(time.Second)
		member.Follow(amy)
	}
	amy.Follow(crowd[1])
	amy.Follow(crowd[3])

	apptest.Are(t, "followers", site.Visitor().Usernames("/users/amy/followers?limit=2"), "member1", "member2",
		"member3", "member4", "member5")
	apptest.Are(t, "following", site.Visitor().Usernames("/users/amy/following?limit=1"), "member4", "member2")
	mutual := apptest.Pluck(apptest.All[apptest.User](amy, "/users/amy/followers"), func(u apptest.User) bool {
		return u.Viewer.Following && u.Viewer.FollowedBy
	})
	apptest.Are(t, "mutual", mutual, false, true, false, true, false)
}

func TestBlockEndsBothFollowsForGood(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Follow(bob)
	bob.Follow(amy)

	amy.Block(bob)
	amy.Block(bob)
	bob.Delete("/users/amy/block") // not his to lift
	amy.Delete("/users/bob/follow")
	apptest.Equal(t, "bob to amy", amy.User(bob).Viewer, apptest.Relation{Blocking: true})
	apptest.Equal(t, "amy to bob", bob.User(amy).Viewer, apptest.Relation{})
	apptest.Are(t, "amy's blocks", amy.Usernames("/me/blocks"), "bob")
	apptest.Are(t, "bob's blocks", bob.Usernames("/me/blocks"))
	amy.Do("PUT", "/users/bob/follow", nil).Problem(403, "blocked")
	bob.Do("PUT", "/users/amy/follow", nil).Problem(403, "blocked")

	bob.Block(amy)
	amy.Delete("/users/bob/block")
	amy.Do("PUT", "/users/bob/follow", nil).Problem(403, "blocked")
	bob.Delete("/users/amy/block")
	apptest.Are(t, "counts", []apptest.UserCounts{amy.Me().Counts, bob.Me().Counts}, apptest.UserCounts{},
		apptest.UserCounts{})
	bob.Follow(amy)
}

func TestBlockHidesBiosAndListsBothWays(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, cat := site.Member("amy"), site.Member("bob"), site.Member("cat")
	for _, member := range []*apptest.Client{amy, bob} {
		member.Do("PATCH", "/me", apptest.JSON{"bio": "About me"}).Want(200)
		member.Follow(cat)
		cat.Follow(member)
	}
	amy.Block(bob)

	for viewer, other := range map[*apptest.Client]*apptest.Client{amy: bob, bob: amy} {
		apptest.Equal(t, "bio", viewer.User(other).Bio, "")
		apptest.Equal(t, "bio to a third", cat.User(other).Bio, "About me")
		for _, list := range []string{"/followers", "/following"} {
			apptest.Are(t, "the other's "+list, viewer.Usernames(other.Path()+list))
			apptest.Are(t, "a third's "+list, viewer.Usernames(cat.Path()+list), viewer.Name)
		}
	}
}

func TestConcurrentUnfollowsTwiceOverLeaveZero(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, crowd := site.Member("amy"), site.Crowd(3)
	for range 5 {
		apptest.Together(6, func(i int) { crowd[i/2].Follow(amy) })
		apptest.Equal(t, "followers", amy.Me().Counts.Followers, 3)
		apptest.Together(6, func(i int) { crowd[i/2].Delete("/users/amy/follow") })
		apptest.Equal(t, "followers after unfollowing", amy.Me().Counts.Followers, 0)
	}
}

func TestConcurrentFollowNeverSurvivesABlock(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	for range 20 {
		tally := apptest.Race(3, func(i int) *apptest.Response {
			return []*apptest.Client{amy, amy, bob}[i].Do("PUT",
				[]string{"/users/bob/block", "/users/bob/follow", "/users/amy/follow"}[i], nil)
		})
		apptest.Equal(t, "answers that are 204 or 403", tally[204]+tally[403], 3)
		apptest.Equal(t, "relation", amy.User(bob).Viewer, apptest.Relation{Blocking: true})
		apptest.Equal(t, "counts", amy.Me().Counts, apptest.UserCounts{})
		amy.Delete("/users/bob/block")
	}
}

func TestConcurrentFollowsAmongEveryoneAllSucceed(t *testing.T) {
	t.Parallel()
	const n = 5
	crowd := apptest.Start(t).Crowd(n)
	apptest.Together(n*n, func(i int) {
		if i/n != i%n {
			crowd[i/n].Follow(crowd[i%n])
		}
	})
	for _, member := range crowd {
		apptest.Equal(t, "counts", member.Me().Counts, apptest.UserCounts{Followers: n - 1, Following: n - 1})
	}
}
