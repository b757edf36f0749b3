package apptest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"plaza/internal/core/site"
)

// JSON is the body of a request.
type JSON = map[string]any

// Client makes requests as one member or visitor. It never changes, and reports
// failures without stopping the test, so any goroutine may use it.
type Client struct {
	ID, Name string // empty for a visitor
	Tokens   Tokens

	site   *Site
	key    string // of an unlisted post
	node   string // the address it asks, if not the site's
	t      testing.TB
	header http.Header
	jar    http.CookieJar // only a browser has one
}

// In returns a client that reports to a subtest.
func (c Client) In(t testing.TB) *Client {
	c.t = t
	return &c
}

// Via returns a client that asks another node of the site.
func (c Client) Via(address string) *Client {
	c.node = address
	return &c
}

func (c *Client) address() string { return cmp.Or(c.node, c.site.Address) }

// WithTokens returns a client that has other tokens.
func (c Client) WithTokens(tokens Tokens) *Client {
	c.Tokens = tokens
	return &c
}

// Given returns a client that was given a post's address, and sends its key, if it has one, with every request.
func (c Client) Given(p Post) *Client {
	_, c.key, _ = strings.Cut(p.URL, "?key=")
	return &c
}

// WithHeader returns a client that also sends a header.
func (c Client) WithHeader(name, value string) *Client {
	header := http.Header{}
	maps.Copy(header, c.header)
	header.Set(name, value)
	c.header = header
	return &c
}

// Get is Do for a GET request.
func (c *Client) Get(path string) *Response {
	c.t.Helper()
	return c.Do("GET", path, nil)
}

// Do sends a request and follows no redirect. The path is below /api/v1, except
// for a browser. A body of url.Values is sent as a form, a string or io.Reader
// as it is, and anything else as JSON.
func (c *Client) Do(method, path string, body any) *Response {
	c.t.Helper()
	if c.jar == nil {
		path = "/api/v1" + path
	}
	return c.At(method, path, body)
}

// At is Do for a path from the site's root, or for a URL that the site gave.
func (c *Client) At(method, path string, body any) *Response {
	c.t.Helper()
	r := &Response{t: c.t, request: fmt.Sprintf("%s %.200s as %q", method, path, c.Name)}
	if err := c.send(r, method, path, body); err != nil {
		c.t.Errorf("%s: %v", r.request, err)
	}
	return r
}

// Try is Do for a server that may be gone, which gives the status 0.
func (c *Client) Try(method, path string, body any) *Response {
	r := &Response{t: c.t, request: fmt.Sprintf("%s %.200s as %q", method, path, c.Name)}
	if err := c.send(r, method, "/api/v1"+path, body); err != nil {
		r.Status, r.Body = 0, err.Error()
	}
	return r
}

func (c *Client) send(r *Response, method, path string, body any) error {
	content, contentType, err := encode(body)
	if err != nil {
		return err
	}
	if strings.HasPrefix(path, "/") {
		path = "http://" + c.address() + path
	}
	req, err := http.NewRequest(method, site.WithKey(path, c.key), content)
	if err != nil {
		return err
	}
	if content != nil {
		req.Header.Set("Content-Type", contentType)
	}
	if c.Tokens.Access != "" {
		req.Header.Set("Authorization", "Bearer "+c.Tokens.Access)
	}
	maps.Copy(req.Header, c.header)
	req.Host = cmp.Or(c.header.Get("Host"), req.Host)

	client := http.Client{
		Transport: c.site.transport, Jar: c.jar,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	do := client.Do
	if c.jar == nil {
		do = c.site.transport.RoundTrip // a Client refuses some Locations that browsers follow
	}
	resp, err := do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	r.Status, r.Header, r.Body = resp.StatusCode, resp.Header, string(answer)
	return err
}

func encode(body any) (content io.Reader, contentType string, err error) {
	switch body := body.(type) {
	case nil:
		return nil, "", nil
	case url.Values:
		return strings.NewReader(body.Encode()), "application/x-www-form-urlencoded", nil
	case string:
		return strings.NewReader(body), "application/json", nil
	case io.Reader:
		return body, "application/json", nil
	}
	b, err := json.Marshal(body)
	return bytes.NewReader(b), "application/json", err
}

// Response is a whole answer.
type Response struct {
	Status int
	Header http.Header
	Body   string

	t       testing.TB
	request string
}

// Want reports any other status.
func (r *Response) Want(status int) *Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Errorf("%s: status %d, want %d: %.400s", r.request, r.Status, status, r.Body)
	}
	return r
}

// Problem reports anything but a problem document with this status and code.
func (r *Response) Problem(status int, code string) Problem {
	r.t.Helper()
	p := As[Problem](r)
	if r.Status != status || p.Status != status || p.Code != code || p.Detail == "" ||
		r.Header.Get("Content-Type") != "application/problem+json" {
		r.t.Errorf("%s: got %d %.400s, want the problem %d %s", r.request, r.Status, r.Body, status, code)
	}
	return p
}

// As decodes a response's JSON.
func As[T any](r *Response) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Body), &value); err != nil {
		r.t.Errorf("%s: %v in %d %.400q", r.request, err, r.Status, r.Body)
	}
	return value
}
