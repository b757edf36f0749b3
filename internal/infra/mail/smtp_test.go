package mail_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plaza/internal/apptest/mailpit"
	"plaza/internal/infra/mail"
)

// Case A6 is the first.
func TestMailGoesOverTLSOnlyToAServerThatIsTrusted(t *testing.T) {
	t.Parallel()
	authority, serveTLS := mailpit.Certificate(t)
	passwords := filepath.Join(t.TempDir(), "passwords")
	if err := os.WriteFile(passwords, []byte("plaza:p@ss\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	guarded := func(flag string) *mailpit.Server {
		return mailpit.Start(t, append([]string{flag, "--smtp-auth-file", passwords}, serveTLS...)...)
	}
	implicit, upgrading, plain := guarded("--smtp-require-tls"), guarded("--smtp-require-starttls"), mailpit.Start(t)
	for _, c := range []struct {
		name, before, after string
		server              *mailpit.Server
		delivered           int
	}{
		{"implicit TLS", "smtps://plaza:p%40ss@", "?ca=" + authority, implicit, 1},
		{"STARTTLS", "smtp://plaza:p%40ss@", "?ca=" + authority, upgrading, 1},
		{"a relay on this machine that signed its own certificate", "smtp://plaza:p%40ss@", "", upgrading, 1},
		{"an unknown authority", "smtps://plaza:p%40ss@", "", implicit, 0},
		{"a wrong password", "smtps://plaza:guess@", "?ca=" + authority, implicit, 0},
		{"no STARTTLS where it is expected", "smtp://", "?ca=" + authority, plain, 0},
	} {
		carrier := open(t, c.before+c.server.Address+c.after, mail.Options{})
		before := c.server.Count()
		err := carrier.Send(t.Context(), 1, mail.Message{
			To: "li@example.com", Site: "广场", Subject: "激活 " + c.name, Lines: []string{"<b>你好</b>"},
		})
		if got := c.server.Count() - before; got != c.delivered || (err == nil) != (got == 1) {
			t.Errorf("%s: %d delivered, with the error %v", c.name, got, err)
		} else if got == 1 {
			m := c.server.Latest()
			if m.Subject != "激活 "+c.name || !strings.Contains(m.Text, "<b>你好</b>") ||
				!strings.Contains(m.HTML, "&lt;b&gt;你好") {
				t.Errorf("%s: got %+v", c.name, m)
			}
		}
	}
}

func TestARedirectedTextMessageIsNotTakenForSent(t *testing.T) {
	t.Parallel()
	moved := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/old" {
			http.Redirect(w, r, "/new", http.StatusMovedPermanently)
		}
	}))
	defer moved.Close()
	for path, sent := range map[string]bool{"/old": false, "/new": true} {
		webhook, err := mail.NewWebhook(moved.URL + path)
		if err != nil {
			t.Fatal(err)
		}
		err = webhook.Send(t.Context(), 1, mail.Message{To: "+8613800138000"})
		if (err == nil) != sent {
			t.Errorf("%s: got %v, want sent to be %t", path, err, sent)
		}
	}
}
