package newsletter_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature/newsletter"
	"plaza/internal/infra/db"
)

func TestAnAddressIsSubscribedOnlyByPressingTheButtonInItsMail(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.request("\u200brosa@bücher。example").Want(http.StatusAccepted)
	link, browser := p.inbox.One("rosa@xn--bcher-kva.example").Link(), p.Visitor().Browser()
	apptest.Contains(t, browser.Get(link).Want(http.StatusOK).Body, "Confirm my subscription", true)
	apptest.Equal(t, "rows before the press", p.Rows("subscribers"), 0)

	browser.Do("POST", link[:len(link)-2], nil).Want(http.StatusNotFound)
	for range 2 {
		apptest.Contains(t, browser.Do("POST", link, nil).Want(http.StatusOK).Body, "You are subscribed", true)
	}
	apptest.Are(t, "the list", p.list(), "rosa@bücher.example subscribed")
	p.mail("News")
	browser.Do("POST", p.inbox.One("rosa@xn--bcher-kva.example").Link(), nil).Want(http.StatusOK)
	browser.Do("POST", link, nil).Want(http.StatusNotFound)
	apptest.Are(t, "the list after the old link", p.list(), "rosa@bücher.example unsubscribed")
}

func TestAConfirmationExpires(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.request("li@example.com")
	p.Clock.Advance(newsletter.ConfirmationLife + time.Second)
	p.Visitor().Browser().Do("POST", p.inbox.One("li@example.com").Link(), nil).Want(http.StatusNotFound)
}

func TestTheFormCannotFloodAStrangerNorTellWhoIsSubscribed(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.amy.AddSubscribers("known@example.com")
	for _, address := range []string{"known@example.com", "stranger@example.com"} {
		for range newsletter.ConfirmationsPerDay {
			p.Clock.Advance(2 * time.Minute)
			p.request(address).Want(http.StatusAccepted)
			p.request(strings.ToUpper(address)).Want(http.StatusAccepted) // as a double click does
		}
		p.Visitor().Do("POST", "/users/root/subscribers", object{"email": address}).
			Problem(http.StatusTooManyRequests, "too_many_confirmations")
		apptest.Equal(t, "mails to "+address, len(p.inbox.Take(address)), newsletter.ConfirmationsPerDay)
	}
	p.Clock.Advance(24 * time.Hour)
	p.request("stranger@example.com").Want(http.StatusAccepted)
	p.inbox.One("stranger@example.com")
}

func TestOneClientMustSoonSolveACaptchaAndKeepsWhatItTyped(t *testing.T) {
	t.Parallel()
	p := start(t, apptest.RateLimits, func(c *apptest.Config) { c.Captcha = "auto" })
	for _, address := range addresses(10) {
		p.request(address).Want(http.StatusAccepted)
	}
	page := p.Visitor().Browser().Do("POST", "/u/amy/subscribe", url.Values{"email": {"li@example.com"}}).Body
	apptest.Contains(t, page, `name="captcha_id"`, true)
	apptest.Contains(t, page, `value="li@example.com"`, true)
	p.Drain()
	apptest.Are(t, "mails", p.inbox.Empty(), addresses(10)...)
}

func TestWhatIsNoPublicAddressIsRefused(t *testing.T) {
	t.Parallel()
	p := start(t)
	for _, typed := range []string{"", "li@gmail", "root@localhost", "li@[127.0.0.1]", "a@example.com,b@example.com"} {
		p.request(typed).Problem(http.StatusUnprocessableEntity, "invalid_email")
	}
}

func TestOneClickUnsubscribesFromAnywhereWithoutARedirect(t *testing.T) {
	t.Parallel()
	p := start(t)
	bob := p.reader("bob", "mail")
	p.amy.AddSubscribers("li@example.com")
	p.mail("News")
	p.root.Do("PATCH", "/admin/site", object{"sign_up": "closed"}).Want(http.StatusOK)
	p.Exec("UPDATE members SET banned_until = 9e15 WHERE id IN ($1, $2)", bob.ID, p.amy.ID)

	const multipart = "--b\r\nContent-Disposition: form-data; name=\"List-Unsubscribe\"\r\n\r\nOne-Click\r\n--b--\r\n"
	for to, body := range map[string][2]string{
		"li@example.com":  {"application/x-www-form-urlencoded", "List-Unsubscribe=One-Click"},
		"bob@example.com": {"multipart/form-data; boundary=b", multipart},
	} {
		m := p.inbox.One(to)
		apptest.Equal(t, "the header", m.Header.Get("List-Unsubscribe-Post"), "List-Unsubscribe=One-Click")
		link := strings.Trim(m.Header.Get("List-Unsubscribe"), "<>")
		provider := p.Visitor().WithHeader("Content-Type", body[0]).WithHeader("Sec-Fetch-Site", "cross-site")
		provider.At("GET", link, nil).Want(http.StatusOK)
		apptest.Equal(t, "rows after a GET", p.Rows("subscribers WHERE email = $1 AND state = 'subscribed'", to), 1)
		for range 2 {
			provider.At("POST", link, body[1]).Want(http.StatusOK)
		}
		provider.At("POST", link+"X", body[1]).Want(http.StatusNotFound)
	}
	apptest.Equal(t, "unsubscribed", p.Rows("subscribers WHERE state = 'unsubscribed'"), 2)
}

func TestAMemberChoosesBetweenMailAndNotifications(t *testing.T) {
	t.Parallel()
	p := start(t)
	bob := p.reader("bob", "mail")
	chosen := func() []string {
		return apptest.Pluck(apptest.All[struct{ Via string }](bob, "/me/newsletters"),
			func(n struct{ Via string }) string { return n.Via })
	}
	apptest.Are(t, "choices", chosen(), "mail")
	p.choose(bob, "notification")
	apptest.Are(t, "choices", chosen(), "notification")
	apptest.Are(t, "the list", p.list(), "bob@example.com unsubscribed")
	p.amy.Block(bob)
	bob.Do("PUT", "/users/amy/newsletter", object{"via": "mail"}).Want(http.StatusNotFound)
	p.choose(bob, "none")
	apptest.Are(t, "choices", chosen())

	unconfirmed := p.Member("cat")
	p.Exec("UPDATE members SET email_verified = FALSE WHERE id = $1", unconfirmed.ID)
	unconfirmed.Do("PUT", "/users/amy/newsletter", object{"via": "mail"}).
		Problem(http.StatusConflict, "address_unconfirmed")
}

func TestNotificationsRespectAudiencesBlocksAndTheSwitch(t *testing.T) {
	t.Parallel()
	p := start(t)
	readers := map[string]*apptest.Client{}
	for _, name := range []string{"plain", "follower", "blocked", "quiet"} {
		readers[name] = p.reader(name, "notification")
	}
	readers["follower"].Follow(p.amy)
	p.amy.Approve(readers["follower"])
	p.amy.Block(readers["blocked"])
	readers["quiet"].Do("PATCH", "/me/notification-settings", object{"new_post": false}).Want(http.StatusOK)
	for _, audience := range []string{"public", "followers", "unlisted", "private"} {
		p.amy.Publish(audience, object{"visibility": audience})
	}
	p.Drain()
	for name, want := range map[string]int{"plain": 1, "follower": 2, "blocked": 0, "quiet": 0} {
		apptest.Equal(t, "notifications of "+name,
			p.Rows("notifications WHERE kind = 'new_post' AND recipient_id = $1", readers[name].ID), want)
	}
	apptest.Contains(t, readers["plain"].Browser().Get("/notifications").Body, "published a post", true)
	apptest.Are(t, "mails", p.inbox.Empty())
}

func TestAnImportedPostNotifiesNobody(t *testing.T) {
	t.Parallel()
	p := start(t)
	post := p.amy.Publish("Old")
	p.Drain()
	p.reader("bob", "notification")
	for _, imported := range []bool{true, false} {
		err := p.DB.Write(t.Context(), func(tx *db.Tx) error {
			return p.Outbox.Emit(t.Context(), tx, event.PostPublished{Post: id.OrNone(post.ID), Imported: imported})
		})
		apptest.Equal(t, "announcing the post", err, nil)
		p.Drain()
		apptest.Equal(t, "nobody is notified", p.Rows("notifications") == 0, imported)
	}
}

func TestSubscribingAgainLiftsASuppression(t *testing.T) {
	t.Parallel()
	p := start(t)
	bob := p.reader("bob", "mail")
	p.inbox.Reply(func(string) string { return "550 5.1.1 No such user" })
	apptest.Equal(t, "bounces", p.amy.Mailing(p.mail("First")).Bounced, 1)
	p.inbox.Reply(nil)
	p.root.AddSubscribers("bob@example.com")
	apptest.Equal(t, "suppressed after an import", p.subscribers()[0].Suppressed, true)
	p.choose(bob, "mail")
	p.mail("Second")
	p.inbox.One("bob@example.com")
}

func TestSubscriptionsFollowAChangedAddressAndEndWithTheAccount(t *testing.T) {
	t.Parallel()
	p := start(t)
	bob := p.reader("bob", "mail")
	p.root.AddSubscribers("bob@example.com")
	bob.Do("POST", "/auth/codes", object{"purpose": "contact", "to": "new@example.com"}).Want(http.StatusNoContent)
	p.Drain()
	bob.Do("PUT", "/me/contact", object{
		"to": "new@example.com", "code": p.inbox.One("new@example.com").Code(), "password": apptest.Password,
	}).Want(http.StatusNoContent)
	p.Drain()
	p.inbox.Empty()
	p.amy.AddSubscribers("bob@example.com") // as an earlier export would
	p.mail("News")
	apptest.Are(t, "mails", p.inbox.Empty(), "new@example.com")
	imported := apptest.All[subscriber](p.root, "/me/subscribers")[0]
	apptest.Equal(t, "the imported address", imported.Email, "bob@example.com")
	p.root.Delete("/me/subscribers/" + imported.ID)
	apptest.Contains(t, bob.Exported("newsletters.csv"), "amy,mail", true)
	apptest.Contains(t, p.amy.Exported("subscribers.csv"), "new@example.com", true)

	bob.Do("POST", "/me/delete", object{"password": apptest.Password}).Want(http.StatusNoContent)
	p.amy.AddSubscribers("new@example.com")
	apptest.Are(t, "the list", p.list())
	apptest.Equal(t, "rows with an address", p.Rows("subscribers WHERE email || email_key <> ''"), 0)

	p.reader("cat", "notification")
	p.amy.Do("POST", "/me/delete", object{"password": apptest.Password}).Want(http.StatusNoContent)
	p.Drain()
	list := "subscribers WHERE owner_id = " + p.amy.ID
	for _, table := range []string{list, "deliveries", "mailings", "post_alerts"} {
		apptest.Equal(t, table, p.Rows(table), 0)
	}
}

func TestASiteOnLoopbackWithoutAMailServerSavesItsNewslettersAndSaysSo(t *testing.T) {
	t.Parallel()
	p := start(t, func(c *apptest.Config) { c.SMTPURL = "" })
	post := p.amy.Publish("News")
	p.amy.AddSubscribers("li@example.com")
	p.amy.MailPost(post)
	apptest.Equal(t, "subject", p.Mails("li@example.com")[0].Subject, "News")
	apptest.Contains(t, p.amy.Browser().Get("/p/"+post.ID+"/send").Body, "reach nobody", true)
}

func TestAPublicSiteWithoutAMailServerPromisesNoMail(t *testing.T) {
	t.Parallel()
	p := start(t, func(c *apptest.Config) { c.SMTPURL, c.BaseURL = "", "http://plaza.test" })
	post := p.amy.Publish("News")
	p.request("li@example.com").Problem(http.StatusConflict, "mail_not_configured")
	p.amy.Do("POST", post.Path()+"/send", nil).Problem(http.StatusConflict, "mail_not_configured")
	page := p.reader("bob", "notification").Browser().Get("/p/" + post.ID).Body
	apptest.Contains(t, page, "You get a notification", true)
	apptest.Contains(t, page, "by mail", false)
}

func TestTheBoxSetsNoCookieForAReader(t *testing.T) {
	t.Parallel()
	p := start(t)
	for _, path := range []string{"/p/" + p.amy.Publish("News").ID, "/u/amy"} {
		page := p.Visitor().Browser().Get(path).Want(http.StatusOK)
		apptest.Equal(t, "the form", regexp.MustCompile(`<form [^>]*/u/amy/subscribe`).MatchString(page.Body), true)
		apptest.Equal(t, "cookies", page.Header.Get("Set-Cookie"), "")
	}
}

func TestConcurrentChangesKeepTheCountOfSubscribers(t *testing.T) {
	t.Parallel()
	p := start(t)
	bob := p.reader("bob", "mail")
	apptest.Together(12, func(i int) {
		p.choose(bob, []string{"mail", "none"}[i%2])
		p.amy.AddSubscribers(addresses(5)...)
	})
	p.choose(bob, "mail")
	apptest.Contains(t, p.amy.Browser().Get("/studio/subscribers").Body, "<h2>6 subscribers", true)
}

func TestAnImportDoesNotMailAMemberWhoChoseNotifications(t *testing.T) {
	t.Parallel()
	p := start(t)
	bob := p.reader("bob", "notification")
	p.amy.AddSubscribers("bob@example.com")
	apptest.Are(t, "the list", p.list())
	p.choose(bob, "mail")
	p.mail("News")
	apptest.Are(t, "mails", p.inbox.Empty(), "bob@example.com")
}
