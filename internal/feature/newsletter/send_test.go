package newsletter_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/app"
	"plaza/internal/apptest"
	"plaza/internal/feature/newsletter"
	"plaza/internal/infra/db"
)

func TestConcurrentSendsMailEachSubscriberOnce(t *testing.T) {
	t.Parallel()
	p := start(t, func(c *apptest.Config) { c.MailConnections = 4 })
	list := addresses(40)
	p.amy.AddSubscribers(list...)
	post := p.amy.Publish("News")
	apptest.Together(4, func(int) { p.amy.MailPost(post) })
	p.Drain()
	want := apptest.Mailing{State: "sent", Recipients: len(list), Sent: len(list)}
	apptest.Equal(t, "a late repeat", p.amy.MailPost(post), want)
	p.after(time.Hour)
	apptest.Are(t, "mails", p.inbox.Empty(), list...)
}

func TestAListOfSeveralBatchesAndTurnsMissesNobody(t *testing.T) {
	t.Parallel()
	p := start(t, func(c *apptest.Config) { c.MailConnections = 4 })
	p.amy.AddSubscribers(addresses(1100)...)
	p.mail("News")
	apptest.Are(t, "mails", p.inbox.Empty(), addresses(1100)...)
}

func TestOnlyItsAuthorMailsAPostAndOnlyOneThatAllCanSee(t *testing.T) {
	t.Parallel()
	p := start(t)
	for code, fields := range map[string][]object{
		"not_mailable": {{"visibility": "private"}, {"visibility": "followers"}, {"visibility": "unlisted"}},
		"mail_draft":   {{"draft": true}},
	} {
		for _, each := range fields {
			p.amy.Do("POST", p.amy.Publish("No", each).Path()+"/send", nil).Problem(http.StatusConflict, code)
		}
	}
	post := p.amy.Publish("News")
	p.root.Do("POST", post.Path()+"/send", nil).Want(http.StatusForbidden)
	p.amy.Edit(post, object{"title": "Other news"})
	p.amy.Browser().Do("POST", "/p/"+post.ID+"/send", url.Values{"action": {"send"}, "version": {"1"}}).
		Want(http.StatusConflict)
	apptest.Equal(t, "mailings", p.Rows("mailings"), 0)

	p.amy.MailPost(post)
	for _, route := range []string{"GET /mailing", "POST /mailing/stop", "POST /mailing/resume"} {
		method, rest, _ := strings.Cut(route, " ")
		p.root.Do(method, post.Path()+rest, nil).Want(http.StatusNotFound)
	}
	p.root.Browser().Get("/p/" + post.ID + "/send/deliveries.csv").Want(http.StatusNotFound)
}

func TestAScheduledPostIsMailedWhenItComesOut(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.amy.AddSubscribers("li@example.com")
	later := object{"publish_at": p.Clock.Now().Add(time.Hour)}
	wanted, dropped := p.mail("Wanted", later), p.mail("Dropped", later)
	apptest.Equal(t, "the state", p.amy.Mailing(wanted).State, "planned")
	p.amy.Do("POST", dropped.Path()+"/mailing/stop", nil).Want(http.StatusNoContent)
	apptest.Are(t, "mails before its time", p.inbox.Empty())
	p.after(61 * time.Minute)
	apptest.Equal(t, "the subject", p.inbox.One("li@example.com").Subject, "Wanted")
}

func TestTheEditorKeepsTheChoiceToMailUntilThePostIsOut(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.amy.AddSubscribers("li@example.com")
	browser := p.amy.Browser()
	submit := func(post apptest.Post, action, visibility string, mail bool) *apptest.Response {
		defer p.Drain()
		form := url.Values{
			"id": {post.ID}, "version": {fmt.Sprint(p.amy.Read(post).Version)}, "title": {post.Title},
			"body": {"Words"}, "visibility": {visibility}, "action": {action}, "mail_planned": {"false"},
		}
		if p.amy.Get(post.Path()+"/mailing").Status == http.StatusOK {
			form.Set("mail_planned", "true")
		}
		if mail {
			form.Set("mail", "1")
		}
		return browser.Do("POST", "/write", form)
	}
	mailed, unticked := p.amy.Publish("Mailed", object{"draft": true}), p.amy.Publish("Not", object{"draft": true})
	for _, post := range []apptest.Post{mailed, unticked} {
		submit(post, "draft", "public", true).Want(http.StatusSeeOther)
		apptest.Contains(t, browser.Get("/p/"+post.ID+"/edit").Body, `name="mail" value="1" checked`, true)
	}
	submit(unticked, "publish", "public", false).Want(http.StatusSeeOther)
	refused := submit(mailed, "publish", "unlisted", true).Want(http.StatusConflict)
	apptest.Contains(t, refused.Body, "Only a public or a paid post", true)
	apptest.Are(t, "mails so far", p.inbox.Empty())

	done := submit(mailed, "publish", "public", true).Want(http.StatusSeeOther)
	apptest.Equal(t, "the next page", done.Header.Get("Location"), "/p/"+mailed.ID+"/send")
	apptest.Equal(t, "the subject", p.inbox.One("li@example.com").Subject, "Mailed")
}

func TestATestMailGoesOnlyToItsAuthorAndReportsARefusal(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.Verify(p.amy)
	p.amy.AddSubscribers("li@example.com")
	test := p.amy.Publish("News", object{"draft": true}).Path() + "/mailing/test"
	p.amy.Do("POST", test, nil).Want(http.StatusNoContent)
	apptest.Equal(t, "the subject", p.inbox.One("amy@example.com").Subject, "[Test] News")
	p.inbox.Reply(func(string) string { return "554 5.7.1 Relay access denied" })
	refusal := p.amy.Do("POST", test, nil).Problem(http.StatusConflict, "mail_refused")
	apptest.Contains(t, refusal.Detail, "Relay access denied", true)
	p.Drain()
	apptest.Are(t, "other mails", p.inbox.Empty())
}

func TestATransientRefusalIsRetriedAndABadAddressSuppressed(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.amy.AddSubscribers("busy@example.com", "full@example.com", "gone@example.com", "li@example.com")
	replies := map[string]string{
		"busy@example.com": "451 4.7.1 Greylisted", "full@example.com": "552 5.2.2 Mailbox full",
		"gone@example.com": "550 5.1.1 No such user",
	}
	p.inbox.Reply(func(to string) string { return replies[to] })
	post := p.mail("First")
	apptest.Equal(t, "the mailing", p.amy.Mailing(post),
		apptest.Mailing{State: "sending", Recipients: 4, Waiting: 1, Sent: 1, Failed: 1, Bounced: 1})
	apptest.Contains(t, p.amy.Browser().Get("/p/"+post.ID+"/send").Body, "552 5.2.2 Mailbox full", true)

	p.inbox.Reply(nil)
	p.after(time.Minute)
	apptest.Are(t, "mails", p.inbox.Empty(), "busy@example.com", "li@example.com")
	p.amy.Do("POST", post.Path()+"/mailing/resume", nil).Want(http.StatusAccepted)
	p.Drain()
	apptest.Are(t, "mails after trying the failed ones again", p.inbox.Empty(), "full@example.com")

	apptest.Equal(t, "skipped next time", p.amy.Mailing(p.mail("Second")).Skipped, 1)
	apptest.Equal(t, "mails to the bad address", len(p.inbox.Take("gone@example.com")), 0)
	p.amy.Get("/admin/suppressions").Want(http.StatusForbidden)
	suppressed := apptest.All[subscriber](p.root, "/admin/suppressions")
	apptest.Equal(t, "suppressions", len(suppressed), 1)
	p.root.Delete("/admin/suppressions/" + suppressed[0].ID)
	p.mail("Third")
	p.inbox.One("gone@example.com")
}

func TestAMailThatIsAlwaysPutOffFailsInTheEnd(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.amy.AddSubscribers("busy@example.com")
	var tries atomic.Int64
	p.inbox.Reply(func(string) string {
		tries.Add(1)
		return "451 Later"
	})
	post := p.mail("News")
	for range 15 {
		p.after(4 * time.Hour)
	}
	p.amy = p.amy.SignIn()
	apptest.Equal(t, "tries", tries.Load(), 13)
	apptest.Equal(t, "the mailing", p.amy.Mailing(post), apptest.Mailing{State: "sent", Recipients: 1, Failed: 1})
	apptest.Equal(t, "suppressions", p.Rows("suppressions"), 0)
}

func TestARefusedSenderPausesTheMailingAndCostsNoRecipient(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.amy.AddSubscribers(addresses(3)...)
	const reply = "553 5.7.1 Sender address rejected"
	p.inbox.Reply(func(string) string { return reply })
	post := p.mail("News")
	for range 20 {
		p.after(time.Hour)
	}
	p.amy = p.amy.SignIn()
	apptest.Equal(t, "the mailing", p.amy.Mailing(post),
		apptest.Mailing{State: "paused", Reply: reply, Recipients: 3, Waiting: 3})
	apptest.Contains(t, p.amy.Browser().Get("/studio/mails").Body, reply, true)
	apptest.Equal(t, "notifications", p.Rows("notifications WHERE kind = 'mailing_trouble'"), 1)

	p.inbox.Reply(nil)
	p.after(time.Hour)
	apptest.Are(t, "mails", p.inbox.Empty(), addresses(3)...)
	apptest.Equal(t, "suppressions", p.Rows("suppressions"), 0)
}

func TestManyRefusalsInARowPauseAndDaysOfThemStop(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.amy.AddSubscribers(addresses(50)...)
	p.inbox.Reply(func(string) string { return "550 No" })
	post := p.mail("News")
	apptest.Equal(t, "the mailing", p.amy.Mailing(post),
		apptest.Mailing{State: "paused", Reply: "550 No", Recipients: 50, Waiting: 30, Failed: 20})
	p.inbox.Reply(func(string) string { return "421 Closing" })
	for range 4 {
		p.after(24 * time.Hour)
	}
	p.amy = p.amy.SignIn()
	apptest.Equal(t, "why it stopped", p.amy.Mailing(post).StopReason, "server")

	p.inbox.Reply(nil)
	p.amy.Do("POST", post.Path()+"/mailing/resume", nil).Want(http.StatusAccepted)
	p.Drain()
	apptest.Are(t, "mails", p.inbox.Empty(), addresses(50)...)
}

func TestWhatChangesDuringAMailingCountsFromTheNextMail(t *testing.T) {
	t.Parallel()
	sanction := func(column string) func(*press, *apptest.Client, apptest.Post) {
		return func(p *press, _ *apptest.Client, _ apptest.Post) {
			p.Exec("UPDATE members SET "+column+" = 9e15 WHERE id = $1", p.amy.ID)
		}
	}
	for name, c := range map[string]struct {
		change func(p *press, bob *apptest.Client, post apptest.Post)
		ends   string
	}{
		"unsubscribed": {func(p *press, bob *apptest.Client, _ apptest.Post) { p.choose(bob, "none") }, "sent"},
		"blocked":      {func(p *press, bob *apptest.Client, _ apptest.Post) { p.amy.Block(bob) }, "sent"},
		"stopped": {func(p *press, _ *apptest.Client, post apptest.Post) {
			p.amy.Do("POST", post.Path()+"/mailing/stop", nil).Want(http.StatusNoContent)
		}, "stopped author"},
		"deleted": {func(p *press, _ *apptest.Client, post apptest.Post) { p.amy.Delete(post.Path()) }, "stopped post"},
		"narrowed": {func(p *press, _ *apptest.Client, post apptest.Post) {
			p.amy.Edit(post, object{"visibility": "followers"})
		}, "stopped post"},
		"withheld": {func(p *press, _ *apptest.Client, post apptest.Post) {
			p.root.Do("POST", "/admin/content/"+post.ID+"/decision", object{"action": "remove", "reason": "Spam"})
		}, "stopped post"},
		"muted":  {sanction("muted_until"), "stopped sanction"},
		"banned": {sanction("banned_until"), "stopped sanction"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := start(t)
			p.amy.AddSubscribers("first@example.com")
			bob, post := p.reader("bob", "mail"), p.amy.Publish("News")
			p.inbox.Reply(func(to string) string {
				if to == "first@example.com" {
					c.change(p, bob, post)
				}
				return ""
			})
			p.amy.MailPost(post)
			p.Drain()
			p.inbox.One("first@example.com")
			apptest.Equal(t, "mails to bob", len(p.inbox.Take("bob@example.com")), 0)
			state, reason, _ := strings.Cut(c.ends, " ")
			ended := p.Rows("mailings WHERE state = $1 AND stop_reason = $2 AND sent = 1", state, reason)
			apptest.Equal(t, c.ends, ended, 1)
		})
	}
}

func TestTheRateIsSharedByAllMailingsAndSurvivesARestart(t *testing.T) {
	t.Parallel()
	p := start(t, func(c *apptest.Config) { c.MailRate = "60/h" })
	p.amy.AddSubscribers(addresses(2)...)
	p.root.AddSubscribers("other@example.com")
	p.mail("News")
	p.root.MailPost(p.root.Publish("Other news"))
	p.Restart()
	p.Drain()
	apptest.Are(t, "mails at first", p.inbox.Empty(), addresses(1)...)
	for range 2 {
		p.after(5 * time.Minute) // time that is not used is not saved up
		apptest.Equal(t, "mails after a wait", len(p.inbox.Empty()), 1)
	}
}

func TestNothingIsSentWhileAnotherNodeHoldsTheLease(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.amy.AddSubscribers("li@example.com")
	p.Exec("INSERT INTO mailing_lease VALUES (1, 7, $1, 0)", p.Clock.Now().Add(time.Minute).UnixMilli())
	p.mail("News")
	apptest.Are(t, "mails while it is held", p.inbox.Empty())
	p.after(2 * time.Minute) // that node has crashed
	p.inbox.One("li@example.com")
}

func TestConcurrentNodesMailEachSubscriberOnce(t *testing.T) {
	t.Parallel()
	var shared apptest.Config
	p := start(t, apptest.WithWorkers, func(c *apptest.Config) {
		if c.DatabaseURL == "" || c.RedisURL == "" || c.S3URL == "" {
			t.Skip("this test needs PostgreSQL, Redis and S3; see scripts/services")
		}
		c.BaseURL, c.MailConnections = "http://plaza.test", 4
		shared = *c
	})
	shared.Data = t.TempDir()
	other, err := app.Start(t.Context(), shared.Settings, shared.ServerSettings,
		app.Env{Log: slog.New(slog.DiscardHandler), Now: p.Clock.Now})
	if err != nil {
		t.Fatal(err)
	}
	p.amy.AddSubscribers(addresses(100)...)
	const posts = 6
	apptest.Together(posts, func(i int) {
		amy := p.amy.Via([]string{p.Address, other.Address}[i%2])
		amy.MailPost(amy.Publish(fmt.Sprint("News ", i)))
	})
	apptest.Equal(t, "draining the other node", other.Outbox.Drain(t.Context()), nil)
	apptest.Equal(t, "stopping it", other.Stop(), nil)
	p.Drain()
	p.after(time.Minute)
	apptest.Are(t, "mails", p.inbox.Empty(), slices.Sorted(slices.Values(slices.Repeat(addresses(100), posts)))...)
}

func TestACodeDoesNotWaitForANewsletterThatHangs(t *testing.T) {
	t.Parallel()
	p := start(t, apptest.WithWorkers)
	p.Verify(p.amy)
	p.amy.AddSubscribers("li@example.com")
	hanging, coded := make(chan struct{}), make(chan struct{})
	p.inbox.Reply(func(to string) string {
		if to == "amy@example.com" {
			close(coded)
		} else {
			close(hanging)
			<-coded
		}
		return ""
	})
	p.amy.MailPost(p.amy.Publish("News"))
	<-hanging
	p.Visitor().Do("POST", "/auth/codes", object{"purpose": "reset", "to": "amy@example.com"}).
		Want(http.StatusNoContent)
	<-coded
	p.Drain()
	apptest.Are(t, "mails", p.inbox.Empty(), "amy@example.com", "li@example.com")
}

func TestAnOldCopyOfTheDatabaseMailsNobodyUnasked(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.amy.AddSubscribers("li@example.com")
	begun := p.amy.Publish("Begun")
	scheduled := p.amy.Publish("Later", object{"publish_at": p.Clock.Now().Add(time.Hour)})
	p.amy.MailPost(begun)
	p.amy.MailPost(scheduled)
	err := p.DB.Write(t.Context(), func(tx *db.Tx) error { return newsletter.StopAll(t.Context(), tx) })
	apptest.Equal(t, "stopping, as a backup does", err, nil)
	overdue := p.amy.Publish("Overdue")
	p.amy.MailPost(overdue)
	p.after(3 * 24 * time.Hour)
	p.amy = p.amy.SignIn()
	apptest.Are(t, "mails", p.inbox.Empty())
	for _, post := range []apptest.Post{begun, scheduled, overdue} {
		apptest.Equal(t, "the state of "+post.Title, p.amy.MailPost(post).State, "stopped")
		p.amy.Do("POST", post.Path()+"/mailing/resume", nil).Want(http.StatusAccepted)
		p.Drain()
		apptest.Equal(t, "the subject", p.inbox.One("li@example.com").Subject, post.Title)
	}
}

func TestOldDeliveriesAreDeletedAndTheirCountsStay(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.amy.AddSubscribers("li@example.com")
	post := p.mail("=News")
	apptest.Contains(t, p.amy.Browser().Get("/p/"+post.ID+"/send/deliveries.csv").Body, "li@example.com,sent,1", true)
	p.after(newsletter.DeliveriesKept + 2*time.Hour)
	p.Restart(apptest.WithWorkers) // which stores the schedules
	p.Drain()
	p.amy = p.amy.SignIn()
	apptest.Equal(t, "deliveries", p.Rows("deliveries"), 0)
	sheet := p.amy.Browser().Get("/studio/mails/export").Body
	apptest.Contains(t, sheet, "\n'=News,", true)
	apptest.Contains(t, sheet, ",1,1,0,0,0,0\n", true)
	p.amy.Do("POST", post.Path()+"/mailing/resume", nil).Problem(http.StatusConflict, "mailing_expired")
}

func TestAStaleEditorLeavesThePlanToMailAsItIs(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.amy.AddSubscribers("li@example.com")
	for _, plannedNow := range []bool{false, true} {
		post := p.amy.Publish("News", object{"publish_at": p.Clock.Now().Add(time.Hour)})
		form := url.Values{
			"id": {post.ID}, "version": {"1"}, "title": {"News"}, "visibility": {"public"}, "action": {"now"},
			"published": {"1"}, "mail_planned": {"true"}, "mail": {"1"},
		}
		if plannedNow {
			p.amy.Do("POST", post.Path()+"/send", nil).Want(http.StatusAccepted)
			form.Set("mail_planned", "false")
			form.Del("mail")
		}
		p.amy.Browser().Do("POST", "/write", form).Want(http.StatusSeeOther)
		p.Drain()
		apptest.Equal(t, "mailed", len(p.inbox.Empty()) == 1, plannedNow)
	}
}

func TestAHeldPostIsMailedAndNotifiedOnceWhenItIsApproved(t *testing.T) {
	t.Parallel()
	p := start(t)
	bob := p.reader("bob", "notification")
	p.amy.AddSubscribers("li@example.com")
	p.root.Do("POST", "/admin/rules", object{"kind": "word", "pattern": "casino", "hold": true}).
		Want(http.StatusCreated)
	p.amy.Browser().Do("POST", "/write", url.Values{
		"title": {"A casino"}, "visibility": {"public"}, "action": {"publish"}, "mail_planned": {"false"},
		"mail": {"1"},
	}).Want(http.StatusSeeOther)
	want := func(mails, notifications int) {
		t.Helper()
		p.Drain()
		apptest.Equal(t, "mails", len(p.inbox.Take("li@example.com")), mails)
		apptest.Equal(t, "notifications", len(apptest.All[apptest.Notification](bob, "/notifications")), notifications)
	}
	want(0, 0)
	post := apptest.All[apptest.Post](p.amy, "/users/amy/posts")[0]
	p.root.Do("POST", "/admin/content/"+post.ID+"/decision", object{"action": "restore", "reason": "Fine"}).
		Want(http.StatusNoContent)
	want(1, 1)
	bob.Do("POST", "/notifications/read", nil)
	p.amy.Edit(post, object{"title": "A card game"})
	want(0, 1)
}
