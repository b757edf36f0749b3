package bench

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	parallelism = 16
	maxReply    = 64 << 20
	pageSize    = 20
)

// The parts of the API's replies that the benchmark reads. They are spelled out here, not imported,
// so that the benchmark sees the server as any other program does.
type (
	object  = map[string]any
	created struct{ ID string }
	user    struct{ Username string }
	post    struct {
		ID, Title, Body, HTML string
		Tags                  []string
		Author                user
		Counts                struct{ Likes, Comments int }
		Viewer                *struct{ Liked bool }
		Highlight             struct{ Title, Snippet string }
	}
	notification struct {
		Kind       string
		ActorCount int `json:"actor_count"`
		Post, Drop created
	}
	page[T any] struct {
		Items      []T
		NextCursor string `json:"next_cursor"`
	}
)

func newClient(longest time.Duration) *http.Client {
	return &http.Client{
		Timeout:       longest + 5*time.Minute,
		Transport:     &http.Transport{MaxIdleConnsPerHost: sendsAtOnce},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// visitor is someone who is not signed in.
var visitor member

// do sends a request such as "PUT /api/v1/posts/1/like", wants a status, and returns the reply's body.
func (s *site) do(m member, route string, body any, status int) []byte {
	reply, _ := s.exchange(m, route, body, status)
	return reply
}

func (s *site) get(m member, path string) []byte { return s.do(m, "GET "+path, nil, http.StatusOK) }

// exchange is do, with the reply's header too. A body is sent as JSON unless it is a form or a file.
func (s *site) exchange(m member, route string, body any, status int) ([]byte, http.Header) {
	method, address, _ := strings.Cut(route, " ")
	if strings.HasPrefix(address, "/") {
		address = "http://" + s.addr + address
	}
	req, err := http.NewRequestWithContext(s.ctx, method, address, nil)
	check(err, route)
	maps.Copy(req.Header, m.header)
	if file, ok := body.(*io.SectionReader); ok {
		req.Body, req.ContentLength = io.NopCloser(file), file.Size()
	} else if body != nil {
		content, contentType := encode(body)
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(content)), int64(len(content))
		req.Header.Set("Content-Type", contentType)
	}
	resp, err := s.client.Do(req)
	check(err, "sending a request")
	defer resp.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	check(err, route)
	if resp.StatusCode != status {
		fatalf("%s: got %s, want %d: %.500s", route, resp.Status, status, reply)
	}
	return reply, resp.Header
}

func encode(body any) (content []byte, contentType string) {
	if form, ok := body.(url.Values); ok {
		return []byte(form.Encode()), "application/x-www-form-urlencoded"
	}
	content, err := json.Marshal(body)
	check(err, "encoding a request")
	return content, "application/json"
}

func asFile(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

func decode[T any](reply []byte) (value T) {
	if err := json.Unmarshal(reply, &value); err != nil {
		fatalf("decoding %.500s: %w", reply, err)
	}
	return value
}

// listAll reads every page of a list.
func listAll[T any](s *site, m member, path string) (all []T) {
	for query := (url.Values{"limit": {"100"}}); ; {
		next := decode[page[T]](s.get(m, path+"?"+query.Encode()))
		all = append(all, next.Items...)
		if next.NextCursor == "" {
			return all
		}
		query.Set("cursor", next.NextCursor)
	}
}
