package apptest

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"plaza/internal/infra/mail/smtptest"
)

// Inbox is a mail server that keeps what it takes.
type Inbox struct {
	t      testing.TB
	server *smtptest.Server

	mu    sync.Mutex
	mails map[string][][]byte // by recipient
	reply func(recipient string) string
}

// NewInbox runs one until the test ends.
func NewInbox(t testing.TB) *Inbox {
	t.Helper()
	in := &Inbox{t: t, mails: map[string][][]byte{}}
	var err error
	in.server, err = smtptest.Script{Recipient: in.answer, Content: in.keep}.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { Equal(t, "closing the mail server", in.server.Close(), nil) })
	return in
}

// Receive is the Option that makes a site send its mail here.
func (in *Inbox) Receive(c *Config) { c.SMTPURL = in.server.URL }

// Reply has each recipient answered by a function, whose empty reply takes the mail. nil takes all mail again.
func (in *Inbox) Reply(reply func(recipient string) string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.reply = reply
}

func (in *Inbox) answer(_ context.Context, recipient string) string {
	in.mu.Lock()
	reply := in.reply
	in.mu.Unlock()
	if reply == nil {
		return smtptest.Accept
	}
	return cmp.Or(reply(recipient), smtptest.Accept)
}

func (in *Inbox) keep(_ context.Context, recipient string, content []byte) string {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.mails[recipient] = append(in.mails[recipient], content)
	return smtptest.Accept
}

// Take removes the mails to an address, and returns them, the oldest first.
func (in *Inbox) Take(to string) (all []Mail) {
	in.t.Helper()
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, content := range in.mails[to] {
		all = append(all, ParseMail(in.t, content))
	}
	delete(in.mails, to)
	return all
}

// One is Take for an address that must have exactly one.
func (in *Inbox) One(to string) Mail {
	in.t.Helper()
	all := in.Take(to)
	if len(all) != 1 {
		in.t.Fatalf("%s has %d mails, want 1", to, len(all))
	}
	return all[0]
}

// Empty removes all mails, and returns the recipient of each, in alphabetical order.
func (in *Inbox) Empty() (recipients []string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for to, mails := range in.mails {
		recipients = append(recipients, slices.Repeat([]string{to}, len(mails))...)
	}
	clear(in.mails)
	slices.Sort(recipients)
	return recipients
}

// Link returns the path and query of the last address in the mail's text, which confirms or unsubscribes.
func (m Mail) Link() string {
	links := regexp.MustCompile(`https?://[^/\s]+(\S+)`).FindAllStringSubmatch(m.Text, -1)
	if len(links) == 0 {
		return ""
	}
	return links[len(links)-1][1]
}

// Mailing is the sending of one post.
type Mailing struct {
	State, Reply                                        string
	StopReason                                          string `json:"stop_reason"`
	Recipients, Waiting, Sent, Failed, Bounced, Skipped int
}

// AddSubscribers imports addresses into the list of a seller or an admin.
func (c *Client) AddSubscribers(addresses ...string) {
	c.t.Helper()
	c.Do("POST", "/me/subscribers/import", "email\n"+strings.Join(addresses, "\n")).Want(http.StatusOK)
}

// MailPost asks for a post to be mailed to the subscribers.
func (c *Client) MailPost(p Post) Mailing {
	c.t.Helper()
	return As[Mailing](c.Do("POST", p.Path()+"/send", nil).Want(http.StatusAccepted))
}

// Mailing returns how far a post's mailing is.
func (c *Client) Mailing(p Post) Mailing {
	c.t.Helper()
	return As[Mailing](c.Get(p.Path() + "/mailing").Want(http.StatusOK))
}
