package forum_test

import (
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

func (s scene) limit(slug string, fields JSON) *apptest.Response {
	fields["slug"], fields["name_en"], fields["name_zh"] = slug, slug, slug
	return s.root.Do("PUT", "/admin/sections", fields)
}

// newClub limits the section "tech" to a tier that amy and bob have for an hour.
func newClub(t *testing.T) scene {
	t.Helper()
	s := newScene(t)
	tier := s.root.AddTier("Club")
	s.Entitle(s.amy, tier, time.Hour)
	s.Entitle(s.bob, tier, time.Hour)
	s.limit("tech", JSON{"tier_id": tier.ID}).Want(204)
	return s
}

func TestOnlyStaffPostInTheirSectionAndEveryoneReplies(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	earlier, draft := s.topic("Earlier"), s.topic("Draft", JSON{"draft": true})
	s.limit("tech", JSON{"staff_only": true}).Want(204)
	s.limit("tech", JSON{}).Want(204) // renaming lifts no limit

	s.amy.Do("POST", "/posts", JSON{"title": "T", "body": "", "section": "tech"}).Problem(403, "section_for_staff")
	s.amy.Do("PATCH", s.amy.Publish("T").Path(), JSON{"section": "tech"}).Problem(403, "section_for_staff")
	s.amy.Do("PATCH", draft.Path(), JSON{"draft": false}).Problem(403, "section_for_staff")
	s.amy.Edit(earlier, JSON{"body": "Corrected"})
	s.amy.Comment(s.root.Publish("News", JSON{"section": "tech"}), "Nice")
}

func TestALimitedSectionShowsNothingOutsideItsTier(t *testing.T) {
	t.Parallel()
	s := newClub(t)
	s.cat.Follow(s.amy)
	s.cat.Put("/sections/tech/follow")
	picture := s.amy.Upload("image", picturetest.JPEG(t, 40, 40, 1))
	p := s.topic("Secret", JSON{
		"body": "For @cat", "tags": []string{"club"}, "media_ids": []string{picture.ID}, "question": true,
	})
	c := s.bob.Comment(p, "Secret too")
	s.Drain()
	apptest.Equal(t, "section_only", p.SectionOnly, true)

	for _, inside := range []*apptest.Client{s.bob, s.root, s.Moderator("mod")} {
		for _, path := range []string{"/posts?section=tech", "/posts?section=tech&sort=active"} {
			apptest.Are(t, path, inside.Titles(path), "Secret")
		}
	}
	outside := func(who *apptest.Client) {
		t.Helper()
		for _, path := range []string{p.Path(), p.Path() + "/comments", c.Path()} {
			who.Get(path).Problem(404, "not_found")
		}
		who.At("GET", "/media/"+picture.ID, nil).Want(404)
		for _, path := range []string{
			"/api/v1/posts", "/api/v1/posts?section=tech", "/api/v1/posts?sort=active", "/api/v1/posts?sort=hot",
			"/api/v1/posts?tag=club", "/api/v1/topics?section=tech", "/api/v1/topics?unanswered=true",
			"/api/v1/users/amy/posts", "/sections", "/sections/tech", "/feed.atom", "/u/amy", "/search?q=secret+cat",
		} {
			apptest.Contains(t, who.At("GET", path, nil).Want(200).Body, p.ID, false)
		}
	}
	outside(s.Visitor())
	outside(s.cat)
	apptest.Are(t, "an outsider's notifications", s.told(s.cat))
	s.cat.Do("POST", p.Path()+"/comments", JSON{"body": "Hi"}).Problem(404, "not_found")
	s.cat.Do("POST", "/posts", JSON{"title": "T", "body": "", "section": "tech"}).Problem(403, "section_for_tier")

	s.Clock.Advance(time.Hour)
	outside(s.bob.SignIn())
}

func TestWhatWasWrittenForATierStaysWithinIt(t *testing.T) {
	t.Parallel()
	s := newClub(t)
	p, alone := s.topic("Discussed"), s.topic("Alone")
	s.bob.Comment(p, "Between us")

	s.limit("tech", JSON{"tier_id": nil}).Problem(409, "section_readers_fixed")
	s.root.Do("PUT", alone.Path()+"/section", JSON{"section": "life"}).Problem(409, "stays_in_section")
	s.amy.Edit(p, JSON{"visibility": "private"})
	for _, change := range []JSON{{"section": "life"}, {"section": ""}, {"visibility": "unlisted"}} {
		s.amy.Do("PATCH", p.Path(), change).Problem(409, "stays_in_section")
	}
	apptest.Equal(t, "public again", s.amy.Edit(p, JSON{"visibility": "public"}).SectionOnly, true)
	for _, action := range []string{"remove", "restore"} {
		s.root.Do("POST", "/admin/content/"+p.ID+"/decision", JSON{"action": action, "reason": "Why"}).Want(204)
	}
	s.cat.Get(p.Path()).Want(404)
	s.bob.Get(p.Path()).Want(200)

	s.amy.Edit(alone, JSON{"section": "life"}) // only its author has written there
	s.cat.Get(alone.Path()).Want(200)
	s.limit("life", JSON{"tier_id": s.root.AddTier("Other").ID}).Problem(409, "section_readers_fixed")
	s.root.Do("PUT", alone.Path()+"/section", JSON{"section": "tech"}).Want(204)
	s.cat.Get(alone.Path()).Want(404)
}
