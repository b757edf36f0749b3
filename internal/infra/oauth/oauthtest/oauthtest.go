// Package oauthtest has stand-ins for GitHub, QQ and an OpenID Connect provider. They
// follow each service's documentation, quirks included, and listen on loopback.
package oauthtest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"

	"golang.org/x/oauth2"
)

// The site's registration with every stand-in.
const (
	ClientID     = "plaza-client"
	ClientSecret = "secret-of-the-registration"
)

// Person is whoever is signed in at a stand-in.
type Person struct {
	ID                 int64
	Login, Name, Email string
	Verified           bool // the email
}

// Quirk is a way in which a stand-in differs from its best behaviour.
type Quirk int

// The quirks.
const (
	None          Quirk = iota
	Denies              // the person says no
	OtherClient         // QQ and OIDC: the answer is meant for another site
	NoSubject           // the answer names nobody
	OldFormats          // QQ: forms and JSONP, whatever is asked for
	InfoFails           // QQ: user info fails through ret
	HangsUp             // QQ: the token request, which holds the secret, gets no answer
	OtherNonce          // OIDC: the token is from another sign-in
	Forged              // OIDC: the token has another key's signature
	OnlyUserInfo        // OIDC: the token names the subject, and UserInfo has the rest
	UserInfoDown        // OIDC: likewise, but UserInfo fails
	OtherUserInfo       // OIDC: likewise, but UserInfo is about someone else
)

// Provider is a running stand-in. It approves every sign-in at once.
type Provider struct {
	URL string

	t         testing.TB
	mux       *http.ServeMux
	mu        sync.Mutex // held for the whole of a request
	person    Person
	quirk     Quirk
	grants    map[string]url.Values // the authorization request, by its code
	tokens    map[string]Person
	secrets   []string
	exchanges int
}

func start(t testing.TB, authorizePath string) *Provider {
	p := &Provider{
		t: t, mux: http.NewServeMux(), grants: map[string]url.Values{}, tokens: map[string]Person{},
		secrets: []string{ClientSecret},
	}
	p.mux.HandleFunc("GET "+authorizePath, p.authorize)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// Be sets who is signed in, and how the stand-in behaves.
func (p *Provider) Be(person Person, quirk Quirk) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.person, p.quirk = person, quirk
}

// Secrets returns the client's secret, and every code and token that was issued.
func (p *Provider) Secrets() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.secrets)
}

// Exchanges counts the requests for a token.
func (p *Provider) Exchanges() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.exchanges
}

func (p *Provider) newSecret() string {
	p.secrets = append(p.secrets, rand.Text())
	return p.secrets[len(p.secrets)-1]
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	if asked.Get("client_id") != ClientID || asked.Get("response_type") != "code" {
		http.Error(w, "unknown client", http.StatusBadRequest)
		return
	}
	answer := url.Values{"state": asked["state"], "error": {"access_denied"}}
	if p.quirk != Denies {
		answer = url.Values{"state": asked["state"], "code": {p.newSecret()}}
		p.grants[answer.Get("code")] = asked
	}
	http.Redirect(w, r, asked.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

// exchange spends a code. The token is empty if the request is refused.
func (p *Provider) exchange(r *http.Request, client, secret string, pkce bool) (token string, grant url.Values) {
	p.exchanges++
	grant, known := p.grants[r.FormValue("code")]
	delete(p.grants, r.FormValue("code"))
	proved := grant.Get("code_challenge_method") == "S256" &&
		grant.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier"))
	if !known || client != ClientID || secret != ClientSecret ||
		r.FormValue("redirect_uri") != grant.Get("redirect_uri") || pkce && !proved {
		return "", nil
	}
	token = p.newSecret()
	p.tokens[token] = p.person
	return token, grant
}

type object = map[string]any

func (p *Provider) write(w http.ResponseWriter, contentType, body string) {
	w.Header().Set("Content-Type", contentType)
	if _, err := w.Write([]byte(body)); err != nil {
		p.t.Errorf("stand-in: %v", err)
	}
}

func (p *Provider) encode(value any) string {
	body, err := json.Marshal(value)
	if err != nil {
		p.t.Errorf("stand-in: %v", err)
	}
	return string(body)
}

func (p *Provider) writeJSON(w http.ResponseWriter, value any) {
	p.write(w, "application/json", p.encode(value))
}
