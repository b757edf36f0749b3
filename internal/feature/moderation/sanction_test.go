package moderation_test

import (
	"net/url"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

func TestAMutedMemberShowsNothingNewButCanTakeThingsBack(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	mod, amy, d := site.Moderator("mod"), site.Member("amy"), site.Seller("seller").Sell(1)
	picture := picturetest.JPEG(t, 60, 60, 1)
	sent := amy.Announce("avatar", len(picture))
	amy.Transfer(sent, picture)
	posts := map[string]apptest.Post{}
	for _, audience := range []string{"public", "unlisted", "followers", "private"} {
		posts[audience] = amy.Publish(audience, JSON{"visibility": audience})
	}
	mod.Do("PUT", "/admin/users/amy/mute", JSON{"reason": "Rude"}).Want(204)

	for _, change := range [][2]string{
		{"unlisted", "public"}, {"unlisted", "followers"}, {"followers", "public"}, {"followers", "unlisted"},
		{"private", "followers"},
	} {
		amy.Do("PATCH", posts[change[0]].Path(), JSON{"visibility": change[1]}).Problem(403, "muted")
	}
	amy.Do("PATCH", posts["public"].Path(), JSON{"section": "tech"}).Problem(403, "muted")
	amy.Do("PUT", posts["public"].Path()+"/pin", nil).Problem(403, "muted")
	amy.Do("POST", "/uploads", JSON{"purpose": "avatar", "size": len(picture), "content_type": "image/jpeg"}).
		Problem(403, "muted")
	amy.Confirm(sent).Problem(403, "muted")
	amy.Do("POST", d.Path()+"/orders", JSON{"pass": amy.Pass(d), "note": "Rude again"}).Problem(403, "muted")
	apptest.Contains(t, amy.Me().AvatarURL, "/avatars/", true)

	amy.Edit(posts["public"], JSON{"visibility": "followers"})
	amy.Edit(posts["unlisted"], JSON{"visibility": "private"})
	amy.Delete("/me/avatar")
	amy.Buy(d)
}

func TestABanTakesAMemberOutOfTagsSitemapsAndCountsUntilItEnds(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	mod, amy, spam := site.Moderator("mod"), site.Member("amy"), site.Member("spam")
	p, offer := amy.Publish("Mine", JSON{"tags": []string{"shared"}}), spam.Publish("Offer", JSON{
		"tags": []string{"pills", "shared"},
	})
	own := amy.Comment(p, "Mine")
	spam.Reply(own, "Buy")
	for range 104 { // more than a ban recounts before it is answered
		spam.Comment(p, "Buy")
	}
	shows := func(when string, want bool) {
		t.Helper()
		site.Clock.Advance(time.Minute)
		site.Drain()
		visitor, n := site.Visitor(), 0
		if want {
			n = 1
		}
		type tag struct {
			Name  string
			Posts int
		}
		tags := apptest.All[tag](visitor, "/tags/hot")
		apptest.Equal(t, "hot tags "+when, tags, []tag{{"shared", 1 + n}, {"pills", 1}}[:1+n])
		apptest.Contains(t, visitor.At("GET", "/sitemap-posts.xml?page=1", nil).Body, offer.ID, want)
		apptest.Equal(t, "comments "+when, visitor.Read(p).Counts.Comments, 1+105*n)
		apptest.Equal(t, "replies "+when, apptest.As[apptest.Comment](visitor.Get(own.Path())).Counts.Replies, n)
	}
	shows("at first", true)
	mod.Do("PUT", "/admin/users/spam/ban", JSON{"reason": "Spam", "until": site.Clock.Now().Add(5 * time.Minute)}).
		Want(204)
	shows("under the ban", false)
	site.Clock.Advance(5 * time.Minute)
	shows("after its end", true)
}

func TestABannedMemberCanExportAndLeaveButNotBecomeStaff(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	admin, spam := site.Admin("admin"), site.Member("spam")
	cover := spam.Upload("image", picturetest.JPEG(t, 60, 40, 1))
	p := spam.Publish("My words", JSON{"cover_id": cover.ID})
	admin.Do("PUT", "/admin/users/spam/ban", JSON{"reason": "Advertising"}).Want(204)
	admin.Do("PUT", "/admin/users/spam/role", JSON{"role": "moderator"}).Problem(409, "member_sanctioned")

	spam.Do("POST", "/auth/login", JSON{"login": "spam", "password": apptest.Password}).Problem(403, "banned")
	spam = spam.SignInRestricted()
	apptest.Contains(t, spam.Exported("posts/"+p.ID+"/index.md"), "My words", true)
	apptest.Contains(t, spam.Exported("posts/"+p.ID+"/"+cover.ID+".jpg"), "\xff\xd8", true)
	spam.Get("/feed/for-you").Problem(403, "banned")

	pages := site.Visitor().Browser()
	page := pages.Do("POST", "/signin", url.Values{"login": {"spam"}, "password": {apptest.Password}}).Want(403).Body
	for _, part := range []string{"Advertising", "/me/export.zip", "/settings/delete"} {
		apptest.Contains(t, page, part, true)
	}
	for _, path := range []string{"/me/export.zip", "/messages", "/me/orders", "/settings/delete"} {
		pages.Get(path).Want(200)
	}
	pages.Do("POST", "/settings/delete", url.Values{"confirm_username": {"spam"}, "password": {apptest.Password}}).
		Want(303)
	site.Drain()
	apptest.Equal(t, "texts left", site.Rows("post_texts"), 0)
}

func TestARemovedPictureIsNotServedAndItsReplacementIsReviewed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	mod, amy, visitor := site.Moderator("mod"), site.Member("amy"), site.Visitor()
	first := amy.Upload("avatar", picturetest.JPEG(t, 60, 60, 1))
	decision := "/admin/content/" + amy.ID + "/decision"
	mod.Do("POST", decision, JSON{"action": "remove", "reason": "Explicit"}).Want(204)
	visitor.At("GET", first.URL, nil).Want(404)
	visitor.At("GET", "/media/"+first.ID, nil).Want(404)

	second := amy.Upload("avatar", picturetest.JPEG(t, 80, 80, 1))
	visitor.At("GET", "/media/"+second.ID, nil).Want(404)
	site.Drain()
	queue := apptest.All[review](mod, "/admin/reports")
	apptest.Are(t, "pictures to review", apptest.Pluck(queue[0].Media, func(m apptest.Media) string { return m.ID }),
		second.ID)
	mod.Do("POST", decision, JSON{"action": "restore"}).Want(204)
	apptest.Contains(t, visitor.User(amy).AvatarURL, second.ID, true)
	visitor.At("GET", "/media/"+second.ID, nil).Want(200)
}

func TestMarkupInsideABlockedWordDoesNotHideIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Seller("amy")
	p := amy.Publish("Title")
	site.Moderator("mod").Do("POST", "/admin/rules", JSON{"kind": "word", "pattern": "casino"}).Want(201)
	for _, body := range []string{
		"[ca](/a)sino", "ca[si][1]no\n\n[1]: /a", "ca<!-- x -->sino", "ca<sub>si</sub>no", "ca[](/a)sino",
		"ca![](/media/1)sino",
	} {
		amy.Do("POST", "/posts", JSON{"title": "Title", "body": body}).Problem(422, "filtered")
		amy.Do("POST", p.Path()+"/comments", JSON{"body": body}).Problem(422, "filtered")
		amy.Do("POST", "/drops", site.Offering(1, JSON{"description": body})).Problem(422, "filtered")
	}
	amy.Comment(p, "|ca|sino|\n|-|-|\n\n- ca\n- sino")
}

func TestAMutedMemberIsToldBeforeTheyType(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, amy, p := site.Admin("root"), site.Member("amy"), site.Member("bob").Publish("Hello")
	told := func(want bool) {
		for _, path := range []string{"/write", "/p/" + p.ID, "/messages/bob"} {
			apptest.Contains(t, amy.Browser().Get(path).Want(200).Body, "You are muted", want)
		}
	}
	told(false)
	root.Do("PUT", "/admin/users/amy/mute", JSON{"reason": "Rude"}).Want(204)
	told(true)
}
