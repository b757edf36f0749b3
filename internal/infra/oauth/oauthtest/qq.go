package oauthtest

import (
	"fmt"
	"net/http"
	"testing"
)

// QQ takes the secret in a query, gives errors as JSONP with status 200, and knows no
// email and no PKCE.
func QQ(t testing.TB) *Provider {
	p := start(t, "/oauth2.0/authorize")
	jsonp := func(w http.ResponseWriter, value object) {
		p.write(w, "text/html", "callback( "+p.encode(value)+" );\n")
	}
	modern := func(r *http.Request) bool { return r.FormValue("fmt") == "json" && p.quirk != OldFormats }
	openID := func(who Person) string { return fmt.Sprintf("%032X", who.ID) }

	p.mux.HandleFunc("GET /oauth2.0/token", func(w http.ResponseWriter, r *http.Request) {
		switch token, _ := p.exchange(r, r.FormValue("client_id"), r.FormValue("client_secret"), false); {
		case p.quirk == HangsUp:
			panic(http.ErrAbortHandler)
		case token == "":
			jsonp(w, object{"error": 100019, "error_description": "code to access token error"})
		case modern(r):
			p.writeJSON(w, object{"access_token": token, "expires_in": "7776000"})
		default:
			p.write(w, "text/html", "access_token="+token+"&expires_in=7776000")
		}
	})
	p.mux.HandleFunc("GET /oauth2.0/me", func(w http.ResponseWriter, r *http.Request) {
		who, known := p.tokens[r.FormValue("access_token")]
		answer := object{"client_id": ClientID, "openid": openID(who)}
		switch {
		case !known:
			answer = object{"error": 100016}
		case p.quirk == OtherClient:
			answer["client_id"] = "another"
		case p.quirk == NoSubject:
			answer["openid"] = ""
		}
		if known && modern(r) {
			p.writeJSON(w, answer)
		} else {
			jsonp(w, answer)
		}
	})
	p.mux.HandleFunc("GET /user/get_user_info", func(w http.ResponseWriter, r *http.Request) {
		who, known := p.tokens[r.FormValue("access_token")]
		if !known || p.quirk == InfoFails || r.FormValue("oauth_consumer_key") != ClientID ||
			r.FormValue("openid") != openID(who) && p.quirk != NoSubject {
			p.writeJSON(w, object{"ret": -1, "msg": "client request's parameters are invalid"})
			return
		}
		p.writeJSON(w, object{"ret": 0, "msg": "", "nickname": who.Name})
	})
	return p
}
