package bench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	parallelism    = 16
	maxReply       = 64 << 20
	requestTimeout = 30 * time.Second
)

// A client makes the requests that are not measured.
type client struct {
	addr string
	http *http.Client
}

func newClient(addr string) *client {
	return &client{addr, &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: parallelism},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

type request struct {
	method, path string
	token        string
	cookie       string
	contentType  string        // of the body, if it is not JSON
	body         any           // sent as JSON, unless it is nil or bytes
	status       int           // the only one accepted
	takes        time.Duration // how long the server is meant to hold the reply back
}

func get(path string) request {
	return request{method: http.MethodGet, path: path, status: http.StatusOK}
}

func (r request) encodeBody() ([]byte, error) {
	if r.body == nil {
		return nil, nil
	}
	if file, is := r.body.([]byte); is {
		return file, nil
	}
	return json.Marshal(r.body)
}

// send returns the body of the reply.
func (c *client) send(ctx context.Context, r request) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, r.takes+requestTimeout)
	defer cancel()

	body, err := r.encodeBody()
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, r.method, "http://"+c.addr+r.path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		req.Header.Set("Content-Type", cmp.Or(r.contentType, "application/json"))
	}
	if r.token != "" {
		req.Header.Set("Authorization", "Bearer "+r.token)
	}
	if r.cookie != "" {
		req.Header.Set("Cookie", r.cookie)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()

	reply, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", r.method, r.path, err)
	}
	if resp.StatusCode != r.status {
		return nil, fmt.Errorf("%s %s: got %s, want %d: %s", r.method, r.path, resp.Status, r.status, excerpt(reply))
	}
	return reply, nil
}

// call decodes the reply into the value that into points at.
func (c *client) call(ctx context.Context, r request, into any) error {
	reply, err := c.send(ctx, r)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(reply, into); err != nil {
		return fmt.Errorf("%s %s: %w", r.method, r.path, err)
	}
	return nil
}

func excerpt(reply []byte) string { return fmt.Sprintf("%.500s", reply) }
