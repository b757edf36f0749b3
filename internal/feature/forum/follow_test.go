package forum_test

import (
	"testing"

	"plaza/internal/apptest"
)

// told lists a member's notifications as "kind actor", the latest first.
func (s scene) told(c *apptest.Client) []string {
	s.Drain()
	return apptest.Pluck(apptest.All[apptest.Notification](c, "/notifications"),
		func(n apptest.Notification) string { return n.Kind + " " + n.Actor.Username })
}

func TestAFollowerIsToldOfEachLaterCommentOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	p := s.topic("T")
	earlier, mine := s.cat.Comment(p, "Before"), s.bob.Comment(p, "Mine")
	s.tick()
	s.bob.Put(p.Path() + "/follow")
	s.bob.Put(p.Path() + "/follow")
	s.cat.Do("PATCH", earlier.Path(), JSON{"body": "Before, edited"}).Want(200)
	s.bob.Comment(p, "My own")
	apptest.Are(t, "of nothing new", s.told(s.bob))

	later := s.cat.Comment(p, "Later")
	apptest.Are(t, "of a comment", s.told(s.bob), "followed_comment cat")
	s.tick()
	s.amy.Reply(mine, "To @bob")
	apptest.Are(t, "of a reply", s.told(s.bob), "reply amy", "followed_comment cat")
	s.cat.Delete(later.Path())
	s.bob.Block(s.root)
	s.root.Comment(p, "Blocked")
	apptest.Are(t, "of what is gone or blocked", s.told(s.bob), "reply amy")

	s.amy.Edit(p, JSON{"visibility": "private"})
	apptest.Equal(t, "listed while hidden", len(apptest.All[JSON](s.bob, "/me/followed")), 0)
	s.bob.Delete(p.Path() + "/follow")
	s.bob.Do("PUT", p.Path()+"/follow", nil).Problem(404, "not_found")
	apptest.Equal(t, "follows", s.Rows("topic_follows"), 0)
}

func TestAFollowerOfASectionOrATagIsToldOfEachPublicPostOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.topic("First", JSON{"tags": []string{"Go"}})
	s.bob.Put("/sections/tech/follow")
	s.bob.Put("/tags/GO/follow")
	s.cat.Put("/tags/go/follow")
	apptest.Equal(t, "followed", apptest.All[JSON](s.bob, "/me/followed"),
		[]JSON{{"kind": "tag", "name": "Go"}, {"kind": "section", "name": "tech"}})
	apptest.Contains(t, s.bob.Exported("topics-followed.json"), `"tech"`, true)

	for _, visibility := range []string{"unlisted", "followers", "private"} {
		s.topic(visibility, JSON{"tags": []string{"go"}, "visibility": visibility})
	}
	s.amy.Edit(s.topic("Both", JSON{"tags": []string{"go"}}), JSON{"body": "Edited"})
	s.root.Publish("Section", JSON{"section": "tech"})
	apptest.Equal(t, "of both", len(s.told(s.bob)), 2)
	apptest.Are(t, "of the tag", s.told(s.cat), "followed_post amy")

	s.cat.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	s.Drain()
	apptest.Equal(t, "follows that are left", s.Rows("topic_follows"), 2)
}

func TestFollowersBeyondOneJobAreToldToo(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	const followers = 510
	s.Crowd(followers)
	s.Exec(`INSERT INTO topic_follows (id, member_id, kind, subject, created_at)
		SELECT id, id, 'section', 'tech', 0 FROM members WHERE username NOT IN ('amy', 'bob', 'cat', 'root')`)
	s.topic("T")
	s.Drain()
	apptest.Equal(t, "notifications", s.Rows("notifications WHERE kind = 'followed_post'"), followers)
}
