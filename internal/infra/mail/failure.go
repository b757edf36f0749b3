package mail

import (
	"errors"
	"fmt"
	"net/textproto"
	"regexp"
	"strings"

	"plaza/internal/core/text"
)

// Cause says what kept a mail from being taken, and so what to do about it.
type Cause int

const (
	// Setup is a server that cannot be reached, or that refuses the login, the sender or relaying. It concerns
	// every mail, and all of them can go once it is mended.
	Setup Cause = iota
	// Transient may pass, so this mail is worth trying again.
	Transient
	// Rejected is final for this mail, and says nothing of the next one to the same address.
	Rejected
	// BadRecipient is an address that takes no mail.
	BadRecipient
)

// step is a part of an SMTP conversation.
type step string

const (
	connecting    step = "connect"
	loggingIn     step = "log in"
	namingSender  step = "name the sender"
	namingAddress step = "name the recipient"
	sendingData   step = "send the content"
)

const maxReply = 300

var (
	// badMailbox is the enhanced status codes of an address (RFC 3463), without those of the sender's address
	// (5.1.7, 5.1.8), a full mailbox (5.2.2) and a mail that is too large (5.2.3).
	badMailbox = regexp.MustCompile(`^5\.(1\.([0-6]|10)|2\.[01])\b`)
	// aboutSender finds the refusals of the sender, of relaying and of a spent quota, which servers also give in
	// reply to a recipient or to the content. Many give no enhanced code, so their words count too.
	aboutSender = regexp.MustCompile(`(?i)^5\.(7\.\d+|1\.[78]|4\.5)\b|` +
		`\b(sender|relaying|relay (access|not|denied)|to relay|authenticat\w+|not verified|` +
		`(sending|daily|hourly|rate) (quota|limit))\b`)
	// quoted is an address or a link in a reply. "sender@example.com" says nothing about the sender.
	quoted = regexp.MustCompile(`\S*(@|://)\S*`)
)

// SendError is why a mail server did not take a mail.
type SendError struct {
	Cause Cause
	// Reply is the server's own words on one line, such as "550 5.1.1 No such user". It is empty if there were none.
	Reply string

	step step
	code int
	err  error
}

func (f *SendError) Error() string { return fmt.Sprintf("%s: %v", f.step, f.err) }
func (f *SendError) Unwrap() error { return f.err }

// failed classifies an error at one step.
func failed(at step, err error) *SendError {
	f := &SendError{Cause: Setup, step: at, err: err}
	var words string
	if reply, replied := errors.AsType[*textproto.Error](err); replied {
		words = text.Excerpt(strings.ToValidUTF8(reply.Msg, "?"), maxReply)
		f.code, f.Reply = reply.Code, fmt.Sprintf("%d %s", reply.Code, words)
	}
	switch {
	case at != namingAddress && at != sendingData, f.code == 421, f.code == 530: // closing; log in first
	case f.code < 500:
		f.Cause = Transient
	case aboutSender.MatchString(quoted.ReplaceAllString(words, "")):
	case at == namingAddress && badMailbox.MatchString(words):
		f.Cause = BadRecipient
	default:
		f.Cause = Rejected
	}
	return f
}

// final reports whether one mail by itself should be given up. Content that was refused is never sent again. A
// refused recipient is, unless the server has said clearly that the address is at fault.
func (f *SendError) final() bool {
	return f.Cause == BadRecipient || f.step == sendingData && f.code >= 500 || errors.Is(f.err, errNoUTF8)
}

// stale reports whether a connection that was used before may itself be at fault: servers drop idle ones, and allow
// only so many mails on one. No content has been sent, so the mail can go at once on a new connection.
func (f *SendError) stale() bool {
	return f.step == namingSender || f.step == namingAddress && (f.code == 421 || f.Reply == "")
}
