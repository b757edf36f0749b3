// Package oauth asks GitHub, QQ and OpenID Connect providers who someone is.
package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
)

const maxAnswer = 1 << 20

// Provider is a service that vouches for people.
type Provider interface {
	// Address is where to send the browser.
	Address(ctx context.Context, a Attempt) (string, error)
	// Identify trades the code that the browser has brought back.
	Identify(ctx context.Context, a Attempt, code string) (Identity, error)
}

// Attempt is one sign-in, from leaving the site to coming back. Its JSON is sealed into a cookie.
type Attempt struct {
	ReturnURL string `json:"return_url"`
	State     string `json:"state"`
	Verifier  string `json:"verifier"` // for PKCE
}

// Identity is someone as a provider knows them.
type Identity struct {
	Subject     string // never changes
	Login, Name string
	Email       string // only if the provider has verified it
	// ProfileErr says why the names and the address could not be asked for. The subject is certain all the same.
	ProfileErr error
}

// Client is the site's registration with a provider.
type Client struct {
	ID, Secret string
	URL        string // the issuer; for GitHub and QQ, empty unless it is not the public service
}

// withClient gives the libraries an HTTP client that cannot hang.
func withClient(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, newClient())
}

func newClient() *http.Client {
	return &http.Client{
		Timeout:   10 * time.Second,
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
	}
}

// get names no query in its errors, since a secret may travel there.
func get(ctx context.Context, address string, query url.Values, token string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := newClient().Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %d", address, response.StatusCode)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxAnswer))
}

func getJSON(ctx context.Context, address, token string, into any) error {
	body, err := get(ctx, address, nil, token)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}
