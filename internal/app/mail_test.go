package app_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/infra/db"
	"plaza/internal/infra/mail/smtptest"
)

func startSMTP(t *testing.T, reply func(context.Context, string) string) (*smtptest.Server, apptest.Option) {
	smtp, err := smtptest.Start(reply)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { apptest.Equal(t, "closing the mail server", smtp.Close(), nil) })
	return smtp, func(c *apptest.Config) { c.SMTPURL = smtp.URL }
}

func queueNotices(t *testing.T, site *apptest.Site, to *apptest.Client, n int) {
	site.Verify(to)
	err := site.DB.Write(t.Context(), func(tx *db.Tx) error {
		for range n {
			err := site.Accounts.Mail(t.Context(), tx, id.OrNone(to.ID),
				account.Notice{Subject: "News"})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func awaitSignal(t *testing.T, what string, signal <-chan struct{}) {
	t.Helper()
	select {
	case <-signal:
	case <-time.After(8 * time.Second): // before a hanging mail times out and frees its worker
		t.Fatalf("%s did not come", what)
	}
}

func TestConcurrentResetCodePassesMailThatHangs(t *testing.T) {
	t.Parallel()
	hanging, code := make(chan struct{}, 50), make(chan struct{}, 1)
	smtp, withSMTP := startSMTP(t, func(ctx context.Context, recipient string) string {
		if recipient == "amy@example.com" {
			code <- struct{}{}
			return smtptest.Accept
		}
		hanging <- struct{}{}
		<-ctx.Done()
		return "421 Closing"
	})
	site := apptest.Start(t, withSMTP, apptest.Damaged)
	defer smtp.Close()
	site.Verify(site.Member("amy"))
	queueNotices(t, site, site.Member("bob"), 50)
	awaitSignal(t, "the first notice", hanging)
	awaitSignal(t, "the second notice", hanging)

	site.Visitor().Do("POST", "/auth/codes", apptest.JSON{"purpose": "reset", "to": "amy@example.com"}).
		Want(http.StatusNoContent)
	awaitSignal(t, "the code", code)
	apptest.Equal(t, "notices that were tried before it", len(hanging), 0)
}

func TestMailThatFailsShowsOnTheJobsPage(t *testing.T) {
	t.Parallel()
	var answer atomic.Value
	_, withSMTP := startSMTP(t, func(context.Context, string) string { return answer.Load().(string) })
	site := apptest.Start(t, withSMTP, apptest.WithoutWorkers)
	root, amy := site.Admin("root").Browser(), site.Member("amy")
	jobsAfter := func(reply string) string {
		answer.Store(reply)
		site.Clock.Advance(time.Minute)
		site.Drain()
		return root.Get("/admin/jobs").Want(http.StatusOK).Body
	}

	queueNotices(t, site, amy, 1)
	page := jobsAfter("421 Try again later")
	apptest.Contains(t, page, "Try again later", true)
	apptest.Contains(t, page, "No job is failing", false)
	apptest.Contains(t, jobsAfter(smtptest.Accept), "No job is failing", true)

	queueNotices(t, site, amy, 1)
	apptest.Contains(t, jobsAfter("550 5.1.1 No such user"), "Given up", true)
	apptest.Equal(t, "letters left", site.Rows("letters"), 0)
}

func TestMailThatFailsShowsInTheMetrics(t *testing.T) {
	t.Parallel()
	var answer atomic.Value
	_, withSMTP := startSMTP(t, func(context.Context, string) string { return answer.Load().(string) })
	site := apptest.Start(t, withSMTP, apptest.WithoutWorkers,
		func(c *apptest.Config) { c.MetricsListen = "127.0.0.1:0" })
	queueNotices(t, site, site.Member("amy"), 1)
	for _, step := range [][2]string{
		{"421 Try again later", "failing 1,given_up 0"}, {"550 5.1.1 No such user", "failing 0,given_up 1"},
	} {
		answer.Store(step[0])
		site.Clock.Advance(time.Minute)
		site.Drain()
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, site.MetricsURL, nil)
		apptest.Equal(t, "request", err, nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		metrics, err := io.ReadAll(response.Body)
		apptest.Equal(t, "reading", errors.Join(err, response.Body.Close()), nil)
		for want := range strings.SplitSeq(step[1], ",") {
			apptest.Contains(t, string(metrics), "\nplaza_outbox_"+want+"\n", true)
		}
	}
}

func TestOnlyARefusalOfTheRecipientOrTheContentEndsAMail(t *testing.T) {
	t.Parallel()
	var toRecipient, toContent atomic.Value
	var contents atomic.Int64
	smtp, err := smtptest.Script{
		Recipient: func(context.Context, string) string { return toRecipient.Load().(string) },
		Content: func(context.Context, string, []byte) string {
			contents.Add(1)
			return toContent.Load().(string)
		},
	}.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer smtp.Close()
	site := apptest.Start(t, apptest.WithoutWorkers, func(c *apptest.Config) { c.SMTPURL = smtp.URL })
	amy := site.Member("amy")
	left := func(recipient, content string) int {
		toRecipient.Store(recipient)
		toContent.Store(content)
		site.Clock.Advance(time.Hour)
		site.Drain()
		return site.Rows("letters")
	}

	queueNotices(t, site, amy, 1)
	apptest.Equal(t, "mail left after a refused sender", left("553 5.7.1 Not owned by user", smtptest.Accept), 1)
	apptest.Equal(t, "mail left once that is mended", left(smtptest.Accept, smtptest.Accept), 0)
	queueNotices(t, site, amy, 1)
	apptest.Equal(t, "mail left after refused content", left(smtptest.Accept, "550 Mail content denied"), 0)
	left(smtptest.Accept, smtptest.Accept)
	apptest.Equal(t, "contents sent", contents.Load(), 2)
}

func TestAnAddressWorksHoweverItWasTyped(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	for name, c := range map[string]struct{ typed, plain, sent string }{
		"amy":  {"\u200bamy@example.com", "amy@example.com", "amy@example.com"},
		"xia":  {"x@example。com", "x@example.com", "x@example.com"},
		"rosa": {"rosa@bücher.example", "rosa@xn--bcher-kva.example", "rosa@xn--bcher-kva.example"},
	} {
		visitor := site.Visitor()
		form := apptest.JSON{"username": name, "email": c.typed, "password": apptest.Password}
		visitor.Do("POST", "/accounts", form).Want(http.StatusCreated)
		for _, login := range []string{c.typed, c.plain} {
			visitor.Do("POST", "/auth/login", apptest.JSON{"login": login, "password": apptest.Password}).
				Want(http.StatusOK)
		}
		visitor.Do("POST", "/auth/codes", apptest.JSON{"purpose": "reset", "to": c.typed}).Want(http.StatusNoContent)
		apptest.Equal(t, "mails to "+c.sent, len(site.Mails(c.sent)), 1)
	}
}
