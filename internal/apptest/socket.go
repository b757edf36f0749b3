package apptest

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// patience only turns a test that would hang into one that fails.
const patience = 30 * time.Second

// Badges are a member's unread counts.
type Badges struct {
	Messages      int `json:"messages"`
	Notifications int `json:"notifications"`
}

// Socket is a live connection. Unlike a Client, it stops the test on a failure.
type Socket struct {
	Conn *websocket.Conn
	// Heard holds every frame that has been read.
	Heard string

	t testing.TB
}

// Dial tries to open a live connection, and returns nil if that is refused.
func (c *Client) Dial() (*Socket, *Response) {
	c.t.Helper()
	header := http.Header{}
	if c.Tokens.Access != "" {
		header.Set("Authorization", "Bearer "+c.Tokens.Access)
	}
	maps.Copy(header, c.header)
	conn, resp, err := websocket.Dial(c.t.Context(), "ws://"+c.address()+"/api/v1/live", &websocket.DialOptions{
		HTTPClient: &http.Client{Transport: c.site.transport, Jar: c.jar, Timeout: patience}, HTTPHeader: header,
	})
	if resp == nil {
		c.t.Fatalf("open a socket: %v", err)
		return nil, nil
	}
	r := &Response{Status: resp.StatusCode, Header: resp.Header, t: c.t, request: "a socket of " + c.Name}
	if err != nil {
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		Equal(c.t, "reading the refusal", err, nil)
		r.Body = string(body)
		return nil, r
	}
	conn.SetReadLimit(1 << 20)
	c.t.Cleanup(func() { _ = conn.CloseNow() }) // it can only be closed already
	return &Socket{Conn: conn, t: c.t}, r
}

// Listen opens a live connection.
func (c *Client) Listen() *Socket {
	c.t.Helper()
	s, r := c.Dial()
	if r.Want(http.StatusSwitchingProtocols); s == nil {
		c.t.FailNow()
	}
	return s
}

// Next skips to the next frame of a type, and returns its data.
func Next[T any](s *Socket, frameType string) T {
	s.t.Helper()
	for {
		var frame struct {
			Type string
			Data json.RawMessage
		}
		raw, err := s.read()
		if err == nil {
			err = json.Unmarshal(raw, &frame)
		}
		if err != nil {
			s.t.Fatalf("waiting for a %s frame: %v, after %.2000s", frameType, err, s.Heard)
		}
		if frame.Type == frameType {
			return As[T](&Response{Body: string(frame.Data), t: s.t, request: frameType + " frame"})
		}
	}
}

// Say sends a frame.
func (s *Socket) Say(frame JSON) {
	s.t.Helper()
	if err := wsjson.Write(s.t.Context(), s.Conn, frame); err != nil {
		s.t.Errorf("write to the socket: %v", err)
	}
}

// AwaitBadges reads until the badges are as wanted.
func (s *Socket) AwaitBadges(want Badges) {
	s.t.Helper()
	for {
		if Next[Badges](s, "badges") == want {
			return
		}
	}
}

// Closed reads to the end, and returns the closing code, or -1 if there was none.
func (s *Socket) Closed() int {
	for {
		if _, err := s.read(); err != nil {
			return int(websocket.CloseStatus(err))
		}
	}
}

func (s *Socket) read() ([]byte, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	_, raw, err := s.Conn.Read(ctx)
	s.Heard += string(raw)
	return raw, err
}
