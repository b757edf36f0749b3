package https

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Redirect is the handler of plain HTTP. It answers the authority, and leads everyone else to HTTPS. origins holds the
// public address of each name, in the order of Options.Names.
func (m *Manager) Redirect(origins []string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if answer, asked := m.httpAnswers.Load(r.URL.Path); asked {
			w.Header().Set("Content-Type", "text/plain")
			fmt.Fprint(w, answer)
			return
		}
		d := m.find(strings.ToLower((&url.URL{Host: r.Host}).Hostname()))
		if d.certificate.Load() == nil {
			http.Error(w, "This site has no certificate yet. If it is yours, `plaza doctor` and the log say why.",
				http.StatusServiceUnavailable)
			return
		}
		path := r.URL.RequestURI()
		if !strings.HasPrefix(path, "/") {
			path = "/"
		}
		status := http.StatusMovedPermanently
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			status = http.StatusPermanentRedirect // or the client would turn it into a GET
		}
		http.Redirect(w, r, origins[slices.Index(m.domains, d)]+path, status)
	})
}

// WithHSTS has browsers keep to HTTPS for a year. It leaves subdomains out, which may be other people's servers.
func WithHSTS(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Strict-Transport-Security"] = []string{"max-age=31536000"}
		next.ServeHTTP(w, r)
	})
}
