package bench

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/mail"
	"net/smtp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

const (
	mailConnections = 4
	mailTarget      = 0.5  // of the bare client's rate
	mailGrowth      = 1.25 // of the peak of memory, at ten times the list
)

// mailpit is a running mail server that keeps all it gets.
type mailpit struct {
	node

	smtp string
}

// startMailpit gives each measurement an empty one, since a Mailpit slows down as it fills.
func (s *site) startMailpit() *mailpit {
	program, err := exec.LookPath(cmp.Or(os.Getenv("PLAZA_TEST_MAILPIT"), "mailpit"))
	check(err, "looking for Mailpit (scripts/services up mailpit)")
	addrs := freeAddresses(2)
	m := &mailpit{node: node{addr: addrs[0]}, smtp: addrs[1]}
	s.spawn(&m.node, program, "--listen", m.addr, "--smtp", m.smtp, "--max", "0", "--quiet",
		"--database", filepath.Join(s.dir, rand.Text()+".db"), "--disable-version-check", "--smtp-disable-rdns")
	return m
}

// finishMailpit stops a server, which must have got so many mails, and returns the last as it was sent.
func (s *site) finishMailpit(m *mailpit, want int) []byte {
	defer m.stop()
	api := "http://" + m.addr + "/api/v1"
	if got := decode[struct{ Total int }](s.get(visitor, api+"/messages?limit=1")).Total; got != want {
		fatalf("Mailpit has %d mails, want %d", got, want)
	}
	return s.get(visitor, api+"/message/latest/raw")
}

// measureMail sends one article to a list and to ten times the list, and after each has a bare client send as many
// copies of the same mail.
func measureMail(s *site, r *report) {
	r.printf("subscribers\tmails/s\tbare client\tshare (target: %.0f%%)\tpeak memory\t", 100*mailTarget)
	article := newCorpus(4).article()
	var firstPeak float64
	for _, size := range []int{s.Subscribers, 10 * s.Subscribers} {
		rate, peak, sample := s.sendNewsletter(article, size)
		bare := s.sendBare(sample, size)
		firstPeak = cmp.Or(firstPeak, peak)
		missed := rate < mailTarget*bare || peak > mailGrowth*firstPeak
		r.row(fmt.Sprint(size), missed, "\t%.0f\t%.0f\t%.0f%%\t%.0f MB\t", rate, bare, 100*rate/bare, peak)
	}
	r.printf("%d connections to Mailpit for each; the peak may grow by %.0f%%", mailConnections, 100*(mailGrowth-1))
}

// sendNewsletter returns the mails a second from the request to the last mail, the server's peak of megabytes
// meanwhile, and one of the mails.
func (s *site) sendNewsletter(a article, subscribers int) (rate, peak float64, sample []byte) {
	creator := s.addSeller()
	var list strings.Builder
	list.WriteString("email\n")
	for i := range subscribers {
		fmt.Fprintf(&list, "reader%d@example.com\n", i)
	}
	s.do(creator, "POST /api/v1/me/subscribers/import", asFile([]byte(list.String())), http.StatusOK)
	p := s.publish(creator, a)
	s.drain()
	server := s.startMailpit()
	s.restart("PLAZA_SMTP_URL=smtp://"+server.smtp, "PLAZA_MAIL_RATE=off",
		fmt.Sprint("PLAZA_MAIL_CONNECTIONS=", mailConnections))
	took := seconds(func() {
		s.do(creator, "POST "+p.path()+"/send", nil, http.StatusAccepted)
		s.await("the mailing", maxDuration, time.Second/10, func() bool {
			return decode[struct{ State string }](s.get(creator, p.path()+"/mailing")).State == "sent"
		})
	})
	return float64(subscribers) / took, s.megabytes("VmHWM"), s.finishMailpit(server, subscribers)
}

// sendBare returns the mails a second of a client that composes nothing and records nothing.
func (s *site) sendBare(content []byte, mails int) float64 {
	server := s.startMailpit()
	sample, err := mail.ReadMessage(bytes.NewReader(content))
	check(err, "reading the sample")
	to := strings.Trim(sample.Header.Get("To"), "<>") // for any other, Mailpit would rewrite the mail to add a Bcc
	var taken atomic.Int64
	took := seconds(func() {
		s.parallel(mailConnections, mailConnections, func(int) {
			client, err := smtp.Dial(server.smtp)
			check(err, "connecting to Mailpit")
			defer client.Close()
			for taken.Add(1) <= int64(mails) {
				s.checkRunning()
				check(client.Mail("noreply@example.com"), "naming the sender")
				check(client.Rcpt(to), "naming the recipient")
				w, err := client.Data()
				check(err, "beginning a mail")
				_, err = w.Write(content)
				check(err, "writing a mail")
				check(w.Close(), "ending a mail")
			}
		})
	})
	s.finishMailpit(server, mails)
	return float64(mails) / took
}
