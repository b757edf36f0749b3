package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"plaza/internal/apptest"
	"plaza/internal/feature/webhook"
)

// withReceiver starts a site whose jobs wait for Drain, with an admin and an endpoint that it may call.
func withReceiver(t *testing.T, opts ...apptest.Option) (*apptest.Site, *apptest.Client, *receiver) {
	t.Helper()
	endpoint := newReceiver(t)
	site := apptest.Start(t, append(opts, apptest.WithoutWorkers, allowLoopback)...)
	return site, site.Admin("amy"), endpoint
}

func (r received) signedWith(t *testing.T, secret string) bool {
	t.Helper()
	verifier, err := standard.NewWebhook(secret)
	if err != nil {
		t.Fatal(err)
	}
	return verifier.VerifyIgnoringTimestamp(r.body, r.header) == nil // the site's clock is moved
}

func TestADeliveryVerifiesWithTheStandardLibraryAlsoThroughARotation(t *testing.T) {
	t.Parallel()
	site, amy, endpoint := withReceiver(t)
	h := endpoint.add(amy, "post.published")
	p := amy.Publish("Hello <world>")
	first := endpoint.expect(t, site, "post.published")[0]
	verifier, err := standard.NewWebhook(h.Secret)
	apptest.Equal(t, "reading the secret", err, nil)
	apptest.Equal(t, "verifying", verifier.Verify(first.body, first.header), nil)
	apptest.Equal(t, "title", first.Data["title"], "Hello <world>")
	apptest.Equal(t, "url", first.Data["url"], any(p.URL))

	var sealed []byte
	err = site.DB.QueryRowContext(t.Context(), "SELECT secrets FROM webhooks").Scan(&sealed)
	apptest.Equal(t, "reading the stored secret", err, nil)
	staffLog := amy.Get("/admin/log").Body
	for _, place := range []string{string(sealed), amy.Get(h.path()).Body, amy.Get("/admin/webhooks").Body, staffLog} {
		apptest.Contains(t, place, strings.TrimPrefix(h.Secret, "whsec_"), false)
	}
	apptest.Contains(t, staffLog, "add_webhook", true)
	apptest.Contains(t, staffLog, "secret-path", false) // moderators read it

	rotated := apptest.As[hook](amy.Do("POST", h.path()+"/rotate", nil).Want(200))
	amy.Do("POST", h.log(amy)[0].path()+"/redeliver", nil).Want(202)
	again := endpoint.expect(t, site, "post.published")[0]
	apptest.Equal(t, "id", again.header.Get("webhook-id"), first.header.Get("webhook-id"))
	apptest.Equal(t, "body", string(again.body), string(first.body))
	apptest.Are(t, "signed by", []bool{again.signedWith(t, h.Secret), again.signedWith(t, rotated.Secret)}, true, true)

	site.Clock.Advance(webhook.RotationTime)
	amy.SignIn().Do("POST", h.path()+"/test", nil).Want(202)
	test := endpoint.expect(t, site, "webhook.test")[0]
	apptest.Are(t, "signed by", []bool{test.signedWith(t, h.Secret), test.signedWith(t, rotated.Secret)}, false, true)
}

func TestAPostIsToldOfWhileVisitorsCanFindIt(t *testing.T) {
	t.Parallel()
	site, amy, endpoint := withReceiver(t)
	h := endpoint.add(amy)
	draft := amy.Publish("Draft", apptest.JSON{"draft": true})
	var private apptest.Post
	for _, audience := range []string{"unlisted", "followers", "private"} {
		private = amy.Publish("Hidden", apptest.JSON{"visibility": audience})
		private = amy.Edit(private, apptest.JSON{"body": "Edited"})
	}
	amy.Delete(draft.Path())
	amy.Publish("Scheduled", apptest.JSON{"publish_at": site.Clock.Now().Add(time.Minute)})
	amy.Import(apptest.Entry("Imported", "Old words"))
	endpoint.expect(t, site)

	site.Clock.Advance(time.Minute)
	apptest.Equal(t, "title", endpoint.expect(t, site, "post.published")[0].Data["title"], "Scheduled")
	public := amy.Edit(private, apptest.JSON{"visibility": "public"})
	endpoint.expect(t, site, "post.published")
	public = amy.Edit(public, apptest.JSON{"title": "Renamed"})
	apptest.Equal(t, "title", endpoint.expect(t, site, "post.updated")[0].Data["title"], "Renamed")
	amy.Edit(public, apptest.JSON{"visibility": "private"})
	apptest.Equal(t, "data", endpoint.expect(t, site, "post.removed")[0].Data, map[string]any{"id": public.ID})

	amy.AddTier("Supporter")
	paid := amy.Publish("Paid", apptest.JSON{"visibility": "paid", "body": "Teaser\n\n<!--paywall-->\n\nTreasure"})
	body := string(endpoint.expect(t, site, "post.published")[0].body)
	apptest.Contains(t, body, "Teaser", true)
	apptest.Contains(t, body, "Treasure", false)
	amy.Delete(paid.Path())
	endpoint.expect(t, site, "post.removed")

	amy.Edit(amy.Publish("A slip"), apptest.JSON{"visibility": "private"})
	endpoint.expect(t, site, "post.removed")
	apptest.Equal(t, "what was hidden before its turn", h.log(amy)[1].State, "skipped")
}

func TestAMemberIsToldOfOnceTheyAreInAndLeavesNothingInTheLog(t *testing.T) {
	t.Parallel()
	inbox := apptest.NewInbox(t)
	site, amy, endpoint := withReceiver(t, inbox.Receive)
	h, visitor := endpoint.add(amy), site.Visitor()
	amy.Do("PATCH", "/admin/site", apptest.JSON{"sign_up": "approval"}).Want(200)
	visitor.Do("POST", "/accounts", bodies["POST /accounts"]).Want(201)
	endpoint.expect(t, site)
	_, token, _ := strings.Cut(inbox.One("bob@example.com").Link(), "=")
	visitor.Do("POST", "/auth/activate", apptest.JSON{"token": token}).Want(204)
	endpoint.expect(t, site)
	amy.Do("POST", "/admin/users/bob/approve", nil).Want(204)
	apptest.Equal(t, "email", endpoint.expect(t, site, "member.joined")[0].Data["email"], "bob@example.com")

	credentials := apptest.JSON{"login": "bob", "password": apptest.Password}
	bob := visitor.WithTokens(apptest.As[apptest.Tokens](visitor.Do("POST", "/auth/login", credentials).Want(200)))
	bob.Do("PATCH", "/me", apptest.JSON{"language": "zh"}).Want(200)
	bob.Do("PATCH", "/me", apptest.JSON{"bio": "Baker"}).Want(200)
	apptest.Equal(t, "bio", endpoint.expect(t, site, "member.updated")[0].Data["bio"], "Baker")
	apptest.Contains(t, amy.Get(h.log(amy)[0].path()).Body, "bob@example.com", true)

	bob.Do("POST", "/me/delete", apptest.JSON{"password": apptest.Password}).Want(204)
	endpoint.expect(t, site, "member.deleted")
	for _, d := range h.log(amy) {
		apptest.Contains(t, amy.Get(d.path()).Want(200).Body, "bob", false)
		amy.Do("POST", d.path()+"/redeliver", nil).Want(202)
	}
	endpoint.expect(t, site, "member.deleted")
}

func TestOnlyItsAdminsOwnSubscribersComeWithTheirAddress(t *testing.T) {
	t.Parallel()
	site, amy, endpoint := withReceiver(t, apptest.NewInbox(t).Receive)
	ann, sam, bob := site.Admin("ann"), site.Seller("sam"), site.Member("bob")
	site.Verify(bob)
	h := endpoint.add(amy)
	amy.AddSubscribers("one@example.com", "two@example.com")
	endpoint.expect(t, site)

	choose := func(creator, via string) {
		bob.Do("PUT", "/users/"+creator+"/newsletter", apptest.JSON{"via": via}).Want(204)
	}
	choose("ann", "mail")
	choose("amy", "mail")
	added := endpoint.expect(t, site, "subscriber.added", "subscriber.added")
	apptest.Contains(t, string(added[0].body), "bob", false)
	apptest.Equal(t, "email", added[1].Data["email"], "bob@example.com")
	apptest.Contains(t, ann.Get(h.log(ann)[0].path()).Want(200).Body, "bob@example.com", false)
	choose("amy", "none")
	apptest.Equal(t, "subscribed", endpoint.expect(t, site, "subscriber.removed")[0].Data["subscribed"], false)

	subscription := bob.Subscribe(sam.AddTier("Supporter"))
	endpoint.take(site)
	sam.Change(subscription, "mark-paid")
	apptest.Equal(t, "state", endpoint.expect(t, site, "subscription.changed")[0].Data["state"], "active")
}

func TestOrdersAndReportsAreToldOfWithoutWhatIsPrivate(t *testing.T) {
	t.Parallel()
	site, amy, endpoint := withReceiver(t)
	sam, bob, cat := site.Seller("sam"), site.Member("bob"), site.Member("cat")
	endpoint.add(amy)
	shirts := sam.Sell(5, apptest.JSON{"shipping": true})
	order := bob.Buy(shirts, apptest.JSON{"address": apptest.InHangzhou(), "note": "Ring twice"})
	sam.Act(order, "mark-paid")
	sam.Act(order, "ship")
	sam.Act(order, "refund")
	cat.Act(cat.Buy(shirts, apptest.JSON{"address": apptest.InHangzhou()}), "cancel")
	got := endpoint.expect(t, site,
		"order.created", "order.paid", "order.shipped", "order.refunded", "order.created", "order.cancelled")
	apptest.Equal(t, "state when it was created", got[0].Data["state"], "held")
	apptest.Equal(t, "id", got[0].Data["id"], any(order.ID))
	for _, private := range []string{"Ring twice", apptest.InHangzhou()["line1"].(string)} {
		apptest.Contains(t, string(got[1].body), private, false)
	}

	message := cat.Say(bob, "Whispered")
	bob.Do("POST", "/reports", apptest.JSON{"target_type": "message", "target_id": message.ID, "reason": "Rude"}).
		Want(201)
	report := endpoint.expect(t, site, "report.created")[0]
	apptest.Equal(t, "reason", report.Data["reason"], "Rude")
	apptest.Contains(t, string(report.body), "Whispered", false)
	amy.Do("POST", "/admin/content/"+message.ID+"/decision", apptest.JSON{"action": "dismiss"}).Want(204)
	apptest.Equal(t, "outcome", endpoint.expect(t, site, "report.closed")[0].Data["outcome"], "dismiss")
}

func TestAFailingWebhookIsRetriedThenDisabledAndItsAdminsAreTold(t *testing.T) {
	t.Parallel()
	site, amy, endpoint := withReceiver(t)
	site.Verify(amy)
	h, program := endpoint.add(amy, "post.published"), withKey(amy, "read", "write", "admin")
	elsewhere := newReceiver(t)
	endpoint.answerWith(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP)
	program.Publish("First")
	ids, started := map[string]bool{}, site.Clock.Now()
	for attempt := 1; attempt <= 10; attempt++ {
		apptest.Equal(t, "enabled", apptest.As[hook](program.Get(h.path())).Enabled, true)
		ids[endpoint.expect(t, site, "post.published")[0].header.Get("webhook-id")] = true
		d := h.log(program)[0]
		apptest.Are(t, "attempts and status", []int{d.Attempts, d.Status}, attempt, 307)
		if attempt == 3 {
			site.Restart()
			endpoint.expect(t, site) // nothing is due yet
		}
		if d.State == "pending" {
			site.Clock.Advance(d.Next.Sub(site.Clock.Now()))
		}
	}
	apptest.Equal(t, "ids", len(ids), 1)
	apptest.Equal(t, "days", site.Clock.Now().Sub(started)/(24*time.Hour), 3)
	elsewhere.expect(t, site)
	apptest.Equal(t, "state", h.log(program)[0].State, "failed")
	apptest.Equal(t, "why", apptest.As[hook](program.Get(h.path())).Because, "failing")
	apptest.Contains(t, program.Get("/notifications").Body, `"kind":"webhook"`, true)
	mails := site.Mails("amy@example.com")
	apptest.Contains(t, strings.Join(apptest.Pluck(mails, func(m apptest.Mail) string { return m.Text }), ""),
		"Its deliveries kept failing.", true)

	program.Publish("While it is disabled")
	program.Do("POST", h.path()+"/test", nil).Problem(409, "webhook_disabled")
	endpoint.answerStatus(http.StatusGone)
	program.Do("PATCH", h.path(), apptest.JSON{"enabled": true}).Want(200)
	program.Publish("Second")
	program.Publish("Third")
	endpoint.expect(t, site, "post.published")
	apptest.Equal(t, "why", apptest.As[hook](program.Get(h.path())).Because, "gone")

	endpoint.answerStatus(http.StatusNoContent)
	site.Clock.Advance(time.Minute)
	program.Do("PATCH", h.path(), apptest.JSON{"enabled": true}).Want(200)
	endpoint.expect(t, site, "post.published", "post.published")
}

func TestConcurrentHangingEndpointsHoldUpNoJobAndNoOtherEndpoint(t *testing.T) {
	t.Parallel()
	slow, quick := newReceiver(t), newReceiver(t)
	site := apptest.Start(t, allowLoopback)
	amy, hanging, arrived := site.Admin("amy"), make(chan struct{}, 10), make(chan struct{}, 10)
	slow.answerWith(func(_ http.ResponseWriter, r *http.Request) {
		hanging <- struct{}{}
		<-r.Context().Done()
	})
	quick.answerWith(func(http.ResponseWriter, *http.Request) { arrived <- struct{}{} })
	stuck := []hook{slow.add(amy, "post.published"), slow.add(amy, "post.published"), slow.add(amy, "post.published")}
	amy.Publish("First")
	for range stuck { // which outnumber the bulk workers
		<-hanging
	}
	quick.add(amy, "post.published")
	amy.Publish("Second")
	<-arrived
	apptest.Equal(t, "draining every class of job", site.Outbox.Drain(t.Context()), nil)
	for _, h := range stuck {
		apptest.Equal(t, "attempts that have ended", h.log(amy)[1].Attempts, 0)
	}

	slow.answerWith(nil)
	site.Restart() // breaks the attempts off, and counts none
	apptest.Equal(t, "requests", len(slow.take(site)), 9)
	for _, d := range stuck[0].log(amy) {
		apptest.Equal(t, "state", d.State, "delivered")
		apptest.Equal(t, "attempts", d.Attempts, 1)
	}
}

func TestATurnIsTakenOverFromAServerThatDied(t *testing.T) {
	t.Parallel()
	site, amy, endpoint := withReceiver(t)
	endpoint.add(amy, "post.published")
	site.Exec("UPDATE webhooks SET leased_until = $1", site.Clock.Now().Add(2*time.Minute).UnixMilli())
	amy.Publish("Title")
	endpoint.expect(t, site)
	site.Clock.Advance(2 * time.Minute)
	endpoint.expect(t, site, "post.published")
}

func TestAWebhookCallsNoPrivateAddressUnlessThatIsAllowed(t *testing.T) {
	t.Parallel()
	site, amy, endpoint := withReceiver(t)
	h := endpoint.add(amy)
	site.Restart(func(c *apptest.Config) { c.FetchAllow = nil })
	amy.Do("POST", h.path()+"/test", nil).Want(202)
	endpoint.expect(t, site)
	apptest.Equal(t, "state", h.log(amy)[0].State, "failed")
	apptest.Contains(t, h.log(amy)[0].Error, "PLAZA_FETCH_ALLOW", true)

	own := strings.TrimPrefix(endpoint.URL, "http://")
	for address, code := range map[string]string{
		endpoint.URL: "private_webhook_url",
		strings.Replace(endpoint.URL, "127.0.0.1", "localhost", 1): "private_webhook_url",

		"": "invalid_webhook_url", own: "invalid_webhook_url", "ftp://" + own: "invalid_webhook_url",
		"http://amy:secret@" + own: "invalid_webhook_url", endpoint.URL + "/a b": "invalid_webhook_url",
		endpoint.URL + "99": "invalid_webhook_url",
	} {
		given := apptest.JSON{"url": address, "events": []string{"post.published"}}
		amy.Do("POST", "/admin/webhooks", given).Problem(422, code)
		amy.Do("PATCH", h.path(), given).Problem(422, code)
	}
	amy.Do("PATCH", h.path(), apptest.JSON{"events": []string{}}).Problem(422, "no_webhook_events")
	amy.Do("PATCH", h.path(), apptest.JSON{"enabled": false, "version": 7}).Problem(409, "stale_version")
	site.Moderator("mod").Get(h.path()).Problem(403, "forbidden")
}

func TestAWebhookStopsWithTheAdminWhoGaveItsAddress(t *testing.T) {
	t.Parallel()
	site, amy, endpoint := withReceiver(t)
	ann := site.Admin("ann")
	h := endpoint.add(ann, "post.published")
	amy.Do("PUT", "/admin/users/ann/role", apptest.JSON{"role": "moderator"}).Want(204)
	amy.Publish("Title")
	endpoint.expect(t, site)
	apptest.Equal(t, "why", apptest.As[hook](amy.Get(h.path())).Because, "owner_left")
	apptest.Contains(t, ann.Get("/notifications").Body, "webhook", false)
	amy.Do("PATCH", h.path(), apptest.JSON{"enabled": true}).Want(200)
	endpoint.expect(t, site, "post.published")

	cat := site.Admin("cat")
	amy.Do("POST", "/me/delete", apptest.JSON{"password": apptest.Password}).Want(204)
	site.Drain()
	apptest.Equal(t, "why", apptest.As[hook](cat.Get(h.path())).Because, "owner_left")
}

func TestAChangeThatNoWebhookTakesStoresNoJob(t *testing.T) {
	t.Parallel()
	site, amy, endpoint := withReceiver(t)
	act := func() int {
		site.Drain()
		buyer := site.Crowd(1)[0]
		buyer.Buy(amy.Sell(1))
		buyer.Delete(buyer.Publish("Title").Path())
		buyer.Do("POST", "/me/delete", apptest.JSON{"password": apptest.Password}).Want(204)
		return site.Rows("outbox WHERE topic = 'change' OR consumers LIKE '%webhook.queue%'")
	}
	apptest.Equal(t, "without a webhook", act(), 0)
	h := endpoint.add(amy, "post.published")
	apptest.Equal(t, "with one for new posts", act(), 1)
	amy.Do("PATCH", h.path(), apptest.JSON{"enabled": false}).Want(200)
	apptest.Equal(t, "with that disabled", act(), 0)
}

func TestTheLogAndTheQueueAreBounded(t *testing.T) {
	t.Parallel()
	site, amy, endpoint := withReceiver(t)
	h := endpoint.add(amy, "post.published")
	fill := func(first, last int, state string) {
		site.Exec(`
			WITH RECURSIVE n(i) AS (SELECT CAST($1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < $2)
			INSERT INTO webhook_deliveries
				(id, webhook_id, event_id, event_type, subject_id, happened_at, due_at, state)
			SELECT i, `+h.ID+`, i, 'post.removed', 1, 0, CAST($3 AS BIGINT), CAST($4 AS TEXT) FROM n`,
			first, last, site.Clock.Now().Add(time.Hour).UnixMilli(), state)
	}
	fill(1, 5, "pending")
	fill(6, 1200, "delivered")
	amy.Publish("First")
	endpoint.expect(t, site, "post.published")
	apptest.Equal(t, "the log and what is pending", site.Rows("webhook_deliveries"), webhook.LogLength+5)
	amy.Do("PATCH", h.path(), apptest.JSON{"enabled": false}).Want(200)
	site.Clock.Advance(webhook.LogLife + 2*time.Hour)
	site.Restart(apptest.WithWorkers) // which store the schedules
	site.Drain()
	apptest.Equal(t, "after 30 days", site.Rows("webhook_deliveries"), 0)
	amy = amy.SignIn()
	amy.Do("PATCH", h.path(), apptest.JSON{"enabled": true}).Want(200)

	fill(2001, 2000+webhook.MaxPending, "pending")
	endpoint.answerStatus(http.StatusBadGateway)
	amy.Publish("Second")
	endpoint.expect(t, site, "post.published")
	apptest.Equal(t, "why", apptest.As[hook](amy.Get(h.path())).Because, "failing")

	statuses := apptest.Race(webhook.MaxWebhooks+2, func(int) *apptest.Response {
		return amy.Do("POST", "/admin/webhooks", apptest.JSON{"url": endpoint.URL, "events": []string{"order.paid"}})
	})
	apptest.Equal(t, "statuses", statuses, map[int]int{201: webhook.MaxWebhooks - 1, 409: 3})
}

func TestKeysAndWebhooksWorkOnASiteForMembersWhereOnlyStaffPublish(t *testing.T) {
	t.Parallel()
	site, amy, endpoint := withReceiver(t)
	amy.SetSite(apptest.JSON{"members_only": true, "publishers": "staff"})
	endpoint.add(amy, "post.published")
	p := withKey(amy, "write").Publish("Title")
	withKey(amy, "read").Read(p)
	apptest.Equal(t, "title", endpoint.expect(t, site, "post.published")[0].Data["title"], "Title")
}
