package release_test

import (
	"slices"
	"testing"

	"plaza/internal/apptest"
)

// firstRelease had no keys for unlisted posts and no approval of followers.
const firstRelease = "testdata/v0.1.0"

func (s upgraded) amysPost(t *testing.T, title string) apptest.Post {
	t.Helper()
	posts := apptest.All[apptest.Post](s.as("amy"), "/users/amy/posts")
	i := slices.IndexFunc(posts, func(p apptest.Post) bool { return p.Title == title })
	if i < 0 {
		t.Fatalf("amy has no post %q", title)
	}
	return posts[i]
}

func TestAnUnlistedPostKeepsItsSharedAddressUntilItIsReset(t *testing.T) {
	t.Parallel()
	s := upgrade(t, firstRelease,
		"UPDATE posts SET visibility = 'unlisted', chosen_visibility = 'unlisted' WHERE visibility = 'private'")
	amy, visitor, p := s.as("amy"), s.Visitor(), s.amysPost(t, "A diary")
	shared := "/p/" + p.ID
	apptest.Equal(t, "address", p.URL, s.URL+shared)
	amy.Edit(p, JSON{"body": "More"})
	visitor.At("GET", shared, nil).Want(200)
	s.as("bob").Put(p.Path() + "/bookmark")
	apptest.Equal(t, "bookmark", s.as("bob").Titles("/me/bookmarks")[0], "A diary")

	p = apptest.As[apptest.Post](amy.Do("POST", p.Path()+"/reset-key", nil).Want(200))
	visitor.At("GET", shared, nil).Want(404)
	visitor.At("GET", local(p.URL), nil).Want(200)
}

func TestAnOldPostThatBecomesUnlistedGetsAKeyAndOldFollowersAreApproved(t *testing.T) {
	t.Parallel()
	s := upgrade(t, firstRelease)
	s.as("bob").Get(s.amysPost(t, "For followers").Path()).Want(200)
	p := s.as("amy").Edit(s.amysPost(t, "A diary"), JSON{"visibility": "unlisted"})
	s.Visitor().Get(p.Path()).Want(404)
	s.Visitor().At("GET", local(p.URL), nil).Want(200)
}

func TestOldBansAndRemovalsReachCountsAndPictures(t *testing.T) {
	t.Parallel()
	s := upgrade(t, firstRelease,
		"UPDATE members SET moderation = 'removed' WHERE username = 'amy'",
		"UPDATE comments SET author_id = (SELECT id FROM members WHERE username = 'spammer') WHERE NOT deleted")
	var avatar string
	must(t, s.DB.QueryRowContext(t.Context(), "SELECT avatar_id FROM members WHERE username = 'amy'").Scan(&avatar))
	apptest.Equal(t, "the picture is stored", s.Rows("media WHERE state = 'ready' AND id = $1", avatar), 1)
	s.Visitor().At("GET", "/media/"+avatar, nil).Want(404)

	apptest.Equal(t, "comments are counted at first", s.amysPost(t, "周末露营").Counts.Comments > 0, true)
	s.Drain()
	apptest.Equal(t, "comments", s.amysPost(t, "周末露营").Counts.Comments, 0)
}

func TestTheKeyInAnOldBackupSignsNobodyIn(t *testing.T) {
	t.Parallel()
	s := upgrade(t, firstRelease)
	s.Visitor().WithTokens(s.oldTokens["amy"]).Get("/me").Want(401)
	apptest.Equal(t, "after a refresh", s.as("amy").Me().Username, "amy")
}
