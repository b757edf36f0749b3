package moderation_test

import (
	"net/url"
	"testing"

	"plaza/internal/apptest"
)

// eitherBlocks runs a test once for each side of a block between a victim and someone else.
func eitherBlocks(
	t *testing.T, test func(t *testing.T, site *apptest.Site, victim, other *apptest.Client, block func()),
) {
	for _, blocker := range []string{"victim", "other"} {
		t.Run(blocker+" blocks", func(t *testing.T) {
			t.Parallel()
			site := apptest.Start(t)
			victim, other := site.Member("victim"), site.Member("other")
			test(t, site, victim, other, func() {
				if blocker == "victim" {
					victim.Block(other)
				} else {
					other.Block(victim)
				}
			})
		})
	}
}

func reportOf(kind, target, reason string) JSON {
	return JSON{"target_type": kind, "target_id": target, "reason": reason}
}

func TestAPostsAuthorCanReportAndDeleteACommentAcrossABlock(t *testing.T) {
	t.Parallel()
	eitherBlocks(t, func(t *testing.T, _ *apptest.Site, victim, other *apptest.Client, block func()) {
		p := victim.Publish("Mine")
		first, second := other.Comment(p, "Abuse"), other.Comment(p, "More abuse")
		block()
		apptest.Are(t, "comments", victim.Bodies(p.Path()+"/comments"), "Abuse", "More abuse")
		victim.Do("PUT", first.Path()+"/like", nil).Want(404)
		victim.Do("POST", "/reports", reportOf("comment", first.ID, "Abuse")).Want(201)
		victim.Delete(first.Path())

		pages := victim.Browser()
		page := pages.At("GET", p.URL, nil).Body
		for part, want := range map[string]bool{"/delete": true, "/like": false, "#reply": false} {
			apptest.Contains(t, page, "/c/"+second.ID+part, want)
		}
		apptest.Contains(t, page, "/report?type=comment&amp;id="+second.ID, true)
		pages.Do("POST", "/c/"+second.ID+"/delete", url.Values{}).Want(303)
		apptest.Equal(t, "comments", victim.Read(p).Counts.Comments, 0)
	})
}

func TestAThreatCanBeReportedAcrossABlock(t *testing.T) {
	t.Parallel()
	eitherBlocks(t, func(t *testing.T, site *apptest.Site, victim, other *apptest.Client, block func()) {
		threat := other.Say(victim, "I know where you live")
		block()
		apptest.Equal(t, "messages", len(victim.Messages(other)), 0)
		apptest.Contains(t, victim.Get("/conversations/other/messages?blocked=true").Body, threat.ID, true)
		pages := victim.Browser()
		for _, path := range []string{"/u/other", "/messages/other"} {
			apptest.Contains(t, pages.Get(path).Body, `href="/messages/other/report"`, true)
		}
		apptest.Contains(t, pages.Get("/messages/other/report").Body, "/report?type=message&amp;id="+threat.ID, true)

		victim.Do("POST", "/reports", reportOf("message", threat.ID, "A threat")).Want(201)
		mod := site.Moderator("mod")
		mod.Do("POST", "/reports", reportOf("message", threat.ID, "Not mine")).Want(404)
		apptest.Contains(t, mod.Get("/admin/reports").Body, "where you live", true)
	})
}

func TestMyCommentCanBeDeletedOnAPostThatTurnedPrivate(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	p := amy.Publish("Title")
	first, second := bob.Comment(p, "One"), bob.Comment(p, "Two")
	amy.Edit(p, JSON{"visibility": "private"})
	bob.Do("DELETE", first.Path(), nil).Want(204)
	pages := bob.Browser()
	next := pages.Do("POST", "/c/"+second.ID+"/delete", url.Values{}).Want(303).Header.Get("Location")
	pages.Get(next).Want(200)
	apptest.Equal(t, "comments", amy.Read(p).Counts.Comments, 0)
}

func TestAdminsKeepADropsOrdersAndCanWriteToItsSeller(t *testing.T) {
	t.Parallel()
	for _, trouble := range []string{"removed", "banned", "blocks"} {
		t.Run(trouble, func(t *testing.T) {
			t.Parallel()
			site := apptest.Start(t)
			admin, seller, buyer := site.Admin("admin"), site.Seller("seller"), site.Member("buyer")
			d := seller.Sell(2)
			order := buyer.Buy(d)
			switch trouble {
			case "removed":
				admin.Do("POST", "/admin/content/"+d.ID+"/decision", JSON{"action": "remove", "reason": "Scam"}).
					Want(204)
			case "banned":
				admin.Do("PUT", "/admin/users/seller/ban", JSON{"reason": "Scam"}).Want(204)
				seller = seller.SignInRestricted()
			case "blocks":
				seller.Block(admin)
			}
			site.Drain()
			pages := admin.Browser()
			for _, path := range []string{"/api/v1" + d.Path() + "/orders", "/api/v1" + d.Path() + "/orders/export"} {
				apptest.Contains(t, admin.At("GET", path, nil).Want(200).Body, order.ID, true)
			}
			apptest.Contains(t, pages.Get(d.Path()+"/dashboard").Want(200).Body, order.ID, true)
			apptest.Contains(t, pages.Get("/u/seller/takings").Want(200).Body, d.Path()+"/dashboard", true)
			apptest.Contains(t, buyer.Browser().Get(order.Path()).Want(200).Body, "off the site", trouble != "blocks")
			admin.Do("POST", d.Path()+"/pass", nil).Want(404)

			admin.Do("POST", "/admin/users/seller/notices", JSON{"body": "First"}).Want(201)
			pages.Do("POST", "/admin/members/seller/notice", url.Values{"id": {seller.ID}, "body": {"Second"}}).
				Want(303)
			bodies := apptest.Pluck(seller.Messages(admin), func(m apptest.Message) string { return m.Body })
			apptest.Are(t, "notices", bodies, "Second", "First")
			apptest.Equal(t, "conversations", len(apptest.All[apptest.Conversation](seller, "/conversations")), 1)

			admin.Act(order, "cancel")
			site.Drain()
			told := map[string]int{"removed": 3, "banned": 3, "blocks": 2}[trouble] // the third says not to pay
			apptest.Equal(t, "the buyer's notifications",
				len(apptest.All[apptest.Notification](buyer, "/notifications")), told)
		})
	}
}
