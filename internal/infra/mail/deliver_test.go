package mail_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-msgauth/dkim"

	"plaza/internal/apptest"
	"plaza/internal/config"
	"plaza/internal/infra/mail"
	"plaza/internal/infra/mail/smtptest"
)

var news = mail.Email{
	ID: "1", FromName: "Amy", To: "li@example.com", Subject: "News", Text: "Hello\n.\n", HTML: "<p>Hello</p>",
	List: "7", Unsubscribe: "https://plaza.example/unsubscribe?token=T",
}

func open(t *testing.T, address string, opts mail.Options) *mail.SMTP {
	t.Helper()
	server, err := mail.ParseServer(address)
	if err != nil {
		t.Fatal(err)
	}
	opts.From = cmp.Or(opts.From, "noreply@example.com")
	smtp := mail.NewSMTP(server, opts)
	t.Cleanup(smtp.Close)
	return smtp
}

// recorder is a server that remembers what it was told.
type recorder struct {
	url string

	mu       sync.Mutex
	lines    []string
	contents [][]byte
}

// record starts a server. reply may be nil, and is given "." for the end of a mail's content.
func record(t *testing.T, reply func(line string) string) *recorder {
	t.Helper()
	r := new(recorder)
	answer := func(line string) string {
		if reply == nil {
			return ""
		}
		return reply(line)
	}
	server, err := smtptest.Script{
		Command: func(_ context.Context, line string) string {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.lines = append(r.lines, line)
			return answer(line)
		},
		Content: func(_ context.Context, _ string, content []byte) string {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.contents = append(r.contents, content)
			return cmp.Or(answer("."), smtptest.Accept)
		},
	}.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { apptest.Equal(t, "closing the server", server.Close(), nil) })
	r.url = server.URL
	return r
}

func (r *recorder) told(prefix string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.lines), func(line string) bool { return !strings.HasPrefix(line, prefix) })
}

func (r *recorder) received() [][]byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.contents)
}

func TestARefusalIsBlamedOnWhatCausedIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		at, reply string
		want      mail.Cause
	}{
		{"MAIL", "501 Mail from address must be same as authorization user", mail.Setup},
		{"MAIL", "451 4.3.0 Try later", mail.Setup},
		{"RCPT", "553 5.7.1 <a@example.com>: Not owned by user", mail.Setup},
		{"RCPT", "550 relay not permitted", mail.Setup},
		{"RCPT", "550 5.1.0 <a@example.com>: Sender address rejected: User unknown", mail.Setup},
		{"RCPT", "553 5.1.8 Domain does not exist", mail.Setup},
		{"RCPT", "530 Log in", mail.Setup},
		{"RCPT", "421 Closing", mail.Setup},
		{"RCPT", "450 4.2.0 Greylisted", mail.Transient},
		{"RCPT", "550 5.1.1 <relay@sender.example>: User unknown", mail.BadRecipient},
		{"RCPT", "550 5.1.1 <li@example.com>: User unknown in relay recipient table", mail.BadRecipient},
		{"RCPT", "550-5.2.1 The account\r\n550 5.2.1 is disabled", mail.BadRecipient},
		{"RCPT", "552 5.2.2 Mailbox full", mail.Rejected},
		{"RCPT", "550 No", mail.Rejected},
		{".", "550 Mail content denied", mail.Rejected},
		{".", "550 5.1.1 Too late to say", mail.Rejected},
		{".", "550 5.4.5 Come back tomorrow", mail.Setup},
		{".", "554 Message rejected: Email address is not verified", mail.Setup},
		{".", "451 4.3.0 Try later", mail.Transient},
	} {
		server := record(t, func(line string) string {
			if strings.HasPrefix(line, c.at) {
				return c.reply
			}
			return ""
		})
		err := open(t, server.url, mail.Options{}).Deliver(t.Context(), news)
		failure, refused := errors.AsType[*mail.SendError](err)
		if !refused || failure.Cause != c.want || failure.Reply[:3] != c.reply[:3] {
			t.Errorf("%q to %s: got %+v, want the cause %d", c.reply, c.at, err, c.want)
		}
	}
}

func TestASlowVerdictIsAwaitedAfterTheCallersTimeIsUp(t *testing.T) {
	t.Parallel()
	ctx, timeUp := context.WithCancel(t.Context())
	server := record(t, func(line string) string {
		if line == "." {
			timeUp()
			time.Sleep(50 * time.Millisecond) // room for a client that gives up to do so
		}
		return ""
	})
	apptest.Equal(t, "error", open(t, server.url, mail.Options{}).Deliver(ctx, news), nil)
	apptest.Equal(t, "mails", len(server.received()), 1)
}

func TestAConnectionIsReusedUntilTheServerEndsIt(t *testing.T) {
	t.Parallel()
	mails := 0
	server := record(t, func(line string) string {
		switch {
		case line == "RCPT TO:<gone@example.com>":
			return "550 5.1.1 No such user"
		case strings.HasPrefix(line, "MAIL"):
			mails++
			if mails == 5 {
				return "421 Too many mails on this connection"
			}
		}
		return ""
	})
	smtp, gone := open(t, server.url, mail.Options{}), news
	gone.To = "gone@example.com"
	apptest.Equal(t, "a bad address is refused", smtp.Deliver(t.Context(), gone) != nil, true)
	for range 6 {
		apptest.Equal(t, "error", smtp.Deliver(t.Context(), news), nil)
	}
	apptest.Equal(t, "mails", len(server.received()), 6)
	apptest.Equal(t, "connections", len(server.told("EHLO")), 2)
}

func TestTheDefaultsSuitAStrictServer(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ login, baseURL, hello, from string }{
		{"", "https://bücher.example:8443", "xn--bcher-kva.example", "noreply@xn--bcher-kva.example"},
		{"", "http://localhost:8080", "[127.0.0.1]", "noreply@localhost"},
		{"123%40qq.com:secret@", "http://192.0.2.1", "qq.com", "123@qq.com"},
		{"apikey:secret@", "https://plaza.example", "plaza.example", "noreply@plaza.example"},
	} {
		server := record(t, func(line string) string {
			command, _, _ := strings.Cut(line, " ")
			return map[string]string{"EHLO": "250-localhost\r\n250 AUTH PLAIN", "AUTH": "235 OK"}[command]
		})
		var settings config.Settings
		settings.SMTPURL = strings.Replace(server.url, "//", "//"+c.login, 1)
		mailers, err := settings.Mailers(c.baseURL)
		if err != nil {
			t.Fatal(err)
		}
		apptest.Equal(t, "error", mailers.Bulk.Deliver(t.Context(), news), nil)
		mailers.Close()
		apptest.Are(t, "greetings", server.told("EHLO"), "EHLO "+c.hello)
		apptest.Are(t, "senders", server.told("MAIL"), "MAIL FROM:<"+c.from+">")
	}
}

func TestAnotherWayToLogInIsTriedAndRemembered(t *testing.T) {
	t.Parallel()
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	server := record(t, func(line string) string {
		switch {
		case strings.HasPrefix(line, "EHLO"):
			return "250-localhost\r\n250 AUTH XOAUTH2 PLAIN LOGIN"
		case strings.HasPrefix(line, "AUTH PLAIN"):
			return "535 5.7.8 Not for this account"
		}
		return map[string]string{
			"AUTH LOGIN": "334 " + encode("Username:"), encode("amy"): "334 " + encode("Password:"),
			encode("secret"): "235 OK", ".": "421 One mail for each connection",
		}[line]
	})
	smtp := open(t, strings.Replace(server.url, "//", "//amy:secret@", 1), mail.Options{})
	for range 2 {
		apptest.Contains(t, smtp.Deliver(t.Context(), news).Error(), "One mail for each connection", true)
	}
	apptest.Equal(t, "tries of PLAIN", len(server.told("AUTH PLAIN")), 1)
	apptest.Equal(t, "tries of LOGIN", len(server.told("AUTH LOGIN")), 2)
}

func TestTheSignatureCoversTheUnsubscribeHeaders(t *testing.T) {
	t.Parallel()
	rsaKey, err := rsa.GenerateKey(rand.Reader, 1024)
	apptest.Equal(t, "making an RSA key", err, nil)
	rsaPublic, err := x509.MarshalPKIXPublicKey(&rsaKey.PublicKey)
	apptest.Equal(t, "writing its public half", err, nil)
	checkSignature(t, "RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey), "rsa", rsaPublic)

	edPublic, edKey, err := ed25519.GenerateKey(nil)
	apptest.Equal(t, "making an Ed25519 key", err, nil)
	edPrivate, err := x509.MarshalPKCS8PrivateKey(edKey)
	apptest.Equal(t, "writing it", err, nil)
	checkSignature(t, "PRIVATE KEY", edPrivate, "ed25519", edPublic)
}

func checkSignature(t *testing.T, pemType string, private []byte, algorithm string, public []byte) {
	t.Helper()
	signer, err := mail.NewDKIM("plaza", pem.EncodeToMemory(&pem.Block{Type: pemType, Bytes: private}))
	apptest.Equal(t, "reading the key", err, nil)
	server := record(t, nil)
	apptest.Equal(t, "error", open(t, server.url, mail.Options{DKIM: signer}).Deliver(t.Context(), news), nil)

	verifies := func(content []byte) bool {
		results, err := dkim.VerifyWithOptions(bytes.NewReader(content), &dkim.VerifyOptions{
			LookupTXT: func(name string) ([]string, error) {
				apptest.Equal(t, "the record", name, "plaza._domainkey.example.com")
				return []string{"v=DKIM1; k=" + algorithm + "; p=" + base64.StdEncoding.EncodeToString(public)}, nil
			},
		})
		return err == nil && len(results) == 1 && results[0].Err == nil
	}
	sent := bytes.ReplaceAll(server.received()[0], []byte("\n"), []byte("\r\n"))
	apptest.Equal(t, "the mail verifies", verifies(sent), true)
	for _, part := range []string{"token=T", "One-Click", "<p>Hello"} {
		changed := bytes.Replace(sent, []byte(part), []byte("x"), 1)
		apptest.Equal(t, "it verifies without "+part, verifies(changed), false)
	}
}

func TestAnyTextSurvivesInShortLinesAndAddsNoHeader(t *testing.T) {
	t.Parallel()
	server := record(t, nil)
	e := news
	e.FromName, e.Subject = "李, \"伟\"\r\nBcc: x@example.com", strings.Repeat("广场", 150)+"\r\nBcc: x@example.com"
	e.HTML = strings.Repeat("很长的一行", 4000)
	apptest.Equal(t, "error", open(t, server.url, mail.Options{}).Deliver(t.Context(), e), nil)

	sent := server.received()[0]
	got := apptest.ParseMail(t, sent)
	from, err := got.Header.AddressList("From")
	if err != nil || from[0].Name != e.FromName {
		t.Errorf("the sender is %v, %v", from, err)
	}
	apptest.Equal(t, "the mail", []string{got.Subject, got.Text, got.HTML, got.Header.Get("Bcc")},
		[]string{e.Subject, e.Text, e.HTML, ""})
	apptest.Equal(t, "it grew by less than half", len(sent) < len(e.HTML)*3/2, true)
	for line := range bytes.Lines(sent) {
		apptest.Equal(t, "a line fits SMTP", len(line) <= 998, true)
	}
}

func TestRatesAreReadOrRefused(t *testing.T) {
	t.Parallel()
	for rate, want := range map[string]time.Duration{
		"10/s": 100 * time.Millisecond, "120 / m": 500 * time.Millisecond, "24/d": time.Hour, "off": 0,
		"10": -1, "0/s": -1, "-1/s": -1, "1.5/s": -1, "10/week": -1,
	} {
		got, err := mail.ParseRate(rate)
		if (err != nil) != (want < 0) || got != max(want, 0) {
			t.Errorf("%q: got %v, %v", rate, got, err)
		}
	}
}
