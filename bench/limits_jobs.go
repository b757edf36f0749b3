package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"plaza/internal/infra/mail/smtptest"
)

const (
	latenessTarget = 1000 // ms
	codeTarget     = 5    // seconds

	pollPause = 20 * time.Millisecond
	pollLimit = 10 * time.Minute
)

// timeUrgentJobs watches order deadlines and notifications while SMTP hangs, an import of long Chinese posts is
// indexed and a large account is erased.
func timeUrgentJobs(s *site) (string, bool) {
	leaver, reader, author := s.members[0], s.members[1], s.members[2]
	text := newCorpus(2).article()
	s.parallel(2000, parallelism, func(int) { s.publish(leaver, text) })
	s.drain()
	s.addFans(20_000)
	s.addFollowers(leaver, "fan.username LIKE 'fan%'")
	file := s.writeLongPosts()
	s.useSMTP(func(ctx context.Context, _ string) string {
		<-ctx.Done()
		return "421 Closing"
	})
	seller := s.addSeller()

	bulkWork := func() {
		s.command("", "import", "posts", "--author", author.username, file)
		s.do(leaver, "POST /api/v1/me/delete", object{"password": leaver.password}, http.StatusNoContent)
		s.await("the bulk jobs", pollLimit, time.Second/2, func() bool {
			return s.count("outbox WHERE class = 'bulk' AND id > 0") == 0
		})
	}
	var deadlines, notifications timings
	expire := func(int) {
		unpaid := s.order(s.openDrop(seller, 1, 5*time.Second), reader)
		s.sleep(time.Until(unpaid.ExpiresAt))
		s.await("an order to expire", pollLimit, pollPause, func() bool {
			return decode[order](s.get(reader, "/api/v1/orders/"+unpaid.ID)).State == "expired"
		})
		deadlines = append(deadlines, millis(time.Since(unpaid.ExpiresAt)))
	}
	notify := func(int) {
		liked := s.publish(author, untagged("A note", rand.Text()))
		notifications.time(func() {
			s.do(reader, "PUT "+liked.path()+"/like", nil, http.StatusOK)
			s.await("a notification", pollLimit, pollPause, func() bool {
				newest := decode[page[notification]](s.get(author, "/api/v1/notifications?limit=1")).Items
				return len(newest) > 0 && newest[0].Post.ID == liked.ID
			})
		})
	}
	took := seconds(func() { s.during(bulkWork, loop{0, expire}, loop{time.Second / 4, notify}) })
	deadline, notified := deadlines.percentile(1), notifications.percentile(1)
	result := fmt.Sprintf("in %.0f s of bulk work, %d deadlines at most %.0f ms late, and %d notifications %.0f ms",
		took, len(deadlines), deadline, len(notifications), notified)
	return result, max(deadline, notified) >= latenessTarget
}

// writeLongPosts writes 100 posts of 190,000 characters as JSON Lines.
func (s *site) writeLongPosts() (path string) {
	c := newCorpus(3)
	var lines []byte
	for range 100 {
		var body strings.Builder
		for body.Len() < 3*190_000 {
			body.WriteString(c.phrase(c.languages[1], 60) + "。\n\n")
		}
		line, _ := encode(object{"title": c.phrase(c.languages[1], 5), "body": body.String()})
		lines = append(append(lines, line...), '\n')
	}
	path = filepath.Join(s.dir, "posts.jsonl")
	check(os.WriteFile(path, lines, 0o600), "writing posts to import")
	return path
}

// useSMTP restarts the server with a mail server, and with every member's address verified.
func (s *site) useSMTP(reply func(ctx context.Context, recipient string) string) {
	s.query(`UPDATE members SET email_verified = TRUE WHERE username LIKE 'member%'`)
	smtp, err := smtptest.Start(reply)
	check(err, "starting a mail server")
	// This comes before the server's stop, which would wait for a mail that hangs.
	defer s.cleanup(func() { check(smtp.Close(), "stopping the mail server") })
	s.restart("PLAZA_SMTP_URL=" + smtp.URL)
}

// timeResetCode asks for a reset code while a slow mail server has thousands of order mails ahead of it.
func timeResetCode(s *site) (string, bool) {
	const mails = 2000
	address, buyers := s.members[0].username+"@example.com", s.members[1:]
	var arrived atomic.Bool
	s.useSMTP(func(ctx context.Context, recipient string) string {
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
		if recipient == address {
			arrived.Store(true)
		}
		return smtptest.Accept
	})
	s.openDrops(mails/len(buyers)+4, len(buyers)) // some mails leave meanwhile
	s.parallel(len(s.drops)*len(buyers), parallelism, func(i int) {
		s.order(s.drops[i/len(buyers)], buyers[i%len(buyers)])
	})
	queued := 0
	s.await("the mails to queue up", pollLimit, pollPause, func() bool {
		queued = s.count("letters")
		return queued >= mails
	})
	took := seconds(func() {
		s.do(visitor, "POST /api/v1/auth/codes", object{"purpose": "reset", "to": address}, http.StatusNoContent)
		s.await("the reset code", pollLimit, pollPause, arrived.Load)
	})
	result := fmt.Sprintf("behind %d mails of 1 s each, a reset code was taken after %.1f s", queued, took)
	return result, took >= codeTarget
}
