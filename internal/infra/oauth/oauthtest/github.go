package oauthtest

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// GitHub answers token requests with status 200 even when it refuses them, and as a
// form unless JSON is asked for. Its profiles have no email, and it takes only S256.
func GitHub(t testing.TB) *Provider {
	p := start(t, "/login/oauth/authorize")
	p.mux.HandleFunc("POST /login/oauth/access_token", func(w http.ResponseWriter, r *http.Request) {
		answer := map[string]string{"error": "bad_verification_code"}
		if token, _ := p.exchange(r, r.FormValue("client_id"), r.FormValue("client_secret"), true); token != "" {
			answer = map[string]string{"access_token": token, "token_type": "bearer"}
		}
		if r.Header.Get("Accept") == "application/json" {
			p.writeJSON(w, answer)
			return
		}
		form := url.Values{}
		for name, value := range answer {
			form.Set(name, value)
		}
		p.write(w, "application/x-www-form-urlencoded; charset=utf-8", form.Encode())
	})
	api := func(path string, answer func(Person) any) {
		p.mux.HandleFunc("GET /api/v3"+path, func(w http.ResponseWriter, r *http.Request) {
			if who, known := p.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]; known {
				p.writeJSON(w, answer(who))
			} else {
				http.Error(w, `{"message":"Bad credentials"}`, http.StatusUnauthorized)
			}
		})
	}
	api("/user", func(who Person) any {
		if p.quirk == NoSubject {
			return object{}
		}
		return object{"id": who.ID, "login": who.Login, "name": who.Name, "email": nil}
	})
	api("/user/emails", func(who Person) any {
		return []object{
			{"email": who.Email, "primary": true, "verified": who.Verified},
			{"email": who.Login + "@users.noreply.example", "primary": false, "verified": true},
		}
	})
	return p
}
