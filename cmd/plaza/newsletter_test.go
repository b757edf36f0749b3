//go:build unix && e2e

package main

import (
	"database/sql"
	"flag"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/apptest/mailpit"
	"plaza/internal/infra/db"
)

var mails = flag.Int("mails", 300, "how many subscribers get the newsletter")

// skipWaits ends the leases of a killed server and the waits between retries, which would take most of the test.
func skipWaits(t *testing.T, data string) {
	t.Helper()
	conn, err := sql.Open("sqlite", filepath.Join(data, db.FileName))
	must(t, err)
	defer conn.Close()
	_, err = conn.Exec(`
		UPDATE outbox SET run_at = 0 WHERE topic = 'mailing.due'; UPDATE mailing_lease SET held_until = 0;
		UPDATE mailings SET due_at = started_at;
		UPDATE deliveries SET due_at = 1 WHERE state = 'waiting' AND due_at > 0`)
	must(t, err)
}

func TestANewsletterMissesNobodyThroughKillsAndRefusals(t *testing.T) {
	const connections = 4
	inbox := mailpit.Start(t, "--max", "0", "--smtp-allowed-recipients", `@example\.com$`)
	e := newEmbedded(t, apptest.WithoutWorkers, apptest.MailTo(inbox))
	amy := e.Admin("amy")
	var list []string
	for i := range *mails {
		list = append(list, fmt.Sprintf("reader%d@example.com", i))
		if i%100 == 0 {
			list = append(list, fmt.Sprintf("gone%d@example.net", i))
		}
	}
	amy.AddSubscribers(list...)
	post := amy.Publish("News")
	amy.MailPost(post)
	must(t, e.Stop())

	var s *server
	launch := func() {
		var err error
		s, err = startServer(e.config.Data, environment(e.config), "--smtp-url", e.config.SMTPURL, "--mail-rate", "off",
			"--mail-connections", fmt.Sprint(connections))
		must(t, err)
		t.Cleanup(s.kill)
	}
	// Access tokens expire during a long run.
	progress := func() apptest.Mailing {
		if amy.Via(s.address()).Get(post.Path()+"/mailing").Status == http.StatusUnauthorized {
			amy = amy.Via(s.address()).SignIn()
		}
		return amy.Via(s.address()).Mailing(post)
	}
	began := time.Now()
	inbox.RefuseSome(451, 5)
	launch()
	for kill := 1; kill <= *kills; kill++ {
		eventually(t, "more mail", func() bool {
			time.Sleep(20 * time.Millisecond)
			return inbox.Count() >= *mails*kill/(*kills+2)
		})
		switch kill {
		case 1:
			inbox.RefuseSender(550)
			eventually(t, "the pause", func() bool { return progress().State == "paused" })
			inbox.RefuseSome(451, 5)
		case *kills:
			inbox.Refuse(0)
		}
		s.kill()
		apptest.Equal(t, "the server was killed", s.wait() != nil, true)
		if kill != 2 || *mails < 10_000 { // a long run lets the leases run out by themselves once
			skipWaits(t, e.config.Data)
		}
		launch()
	}
	for done := false; !done; {
		before := progress()
		eventually(t, "the next mail", func() bool {
			time.Sleep(50 * time.Millisecond)
			now := progress()
			done = now.State == "sent"
			return done || now.Sent > before.Sent
		})
	}
	bad := len(list) - *mails
	apptest.Equal(t, "the mailing", progress(),
		apptest.Mailing{State: "sent", Recipients: len(list), Sent: *mails, Bounced: bad})
	took := time.Since(began)
	e.retire(s)

	received, total := inbox.Recipients(), inbox.Count()
	apptest.Equal(t, "different recipients", len(received), *mails)
	if repeats := total - *mails; repeats > *kills*connections {
		t.Errorf("%d mails were repeated, but at most %d were in flight at the kills", repeats, *kills*connections)
	}
	apptest.Equal(t, "suppressions", e.Rows("suppressions"), bad)
	t.Logf("%d subscribers got %d mails in %v, through %d kills, %d refusals for now and %d bad addresses",
		len(received), total, took.Round(time.Second), *kills, e.Rows("deliveries WHERE attempts > 1"), bad)
}
