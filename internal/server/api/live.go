package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/account"
	"plaza/internal/infra/live"
	"plaza/internal/server"
)

const (
	// A client has nothing to say. Small frames are let pass, for those that send
	// keep-alives of their own.
	maxFrame           = 1024
	maxFramesPerMinute = 120

	// heartbeat is how often a socket's login and its far end are checked.
	heartbeat    = 30 * time.Second
	writeTimeout = 10 * time.Second
	// closeGrace is how long the far end has to acknowledge a close.
	closeGrace = time.Second
)

var errNotUpgrade = fault.New(fault.Malformed, "websocket_required", "This address takes only WebSocket connections.")

// Badges are my unread counts.
type Badges struct {
	Messages      int64 `json:"messages"`
	Notifications int64 `json:"notifications"`
}

type frame struct {
	Type live.Topic `json:"type"`
	Data any        `json:"data"`
}

func (a *api) liveRoute() {
	surface := &server.Surface{Identify: a.identifySocket, Fail: writeProblem}
	a.server.Handle(server.Route{Pattern: "GET " + Prefix + "/live", Who: server.Members}, surface, func(w http.ResponseWriter, r *http.Request) {
		if err := a.openSocket(w, r); err != nil {
			writeProblem(w, r, err)
		}
	})
}

// identifySocket also takes the login cookie, since a browser cannot set a
// header on a socket. Any page can make it send one, so it must be ours.
func (a *api) identifySocket(r *http.Request) (access.Viewer, error) {
	cookie, err := r.Cookie(server.LoginCookie)
	if err != nil || r.Header.Get("Authorization") != "" {
		return a.identify(r)
	}
	origin := r.Header.Get("Origin")
	if u, err := url.Parse(origin); origin != a.baseURL && (err != nil || u.Host != r.Host) {
		return access.Viewer{}, server.ErrCrossSite
	}
	return a.Accounts.ViewerOfCookie(r.Context(), cookie.Value)
}

// socket is one open connection. While idle it has one small goroutine, which reads.
type socket struct {
	*api

	viewer access.Viewer
	line   live.Connection
	ready  chan struct{} // closed once conn is set, or never will be
	conn   *websocket.Conn
	pulse  *time.Timer
}

// openSocket returns as soon as the socket is open, which frees the request's
// goroutine and its place among the requests in flight.
func (a *api) openSocket(w http.ResponseWriter, r *http.Request) error {
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		return errNotUpgrade
	}
	v := server.Viewer(r.Context())
	s := &socket{api: a, viewer: v, ready: make(chan struct{})}
	s.line = live.Connection{Member: v.ID, Login: v.Login, Deliver: s.deliver, End: s.end}
	defer close(s.ready)
	// Joining comes first, so that nothing is missed once the client is connected,
	// and a sign-out is either seen by the check or ends the connection.
	err := a.Live.Join(&s.line)
	if err == nil {
		err = a.Accounts.CheckLogin(r.Context(), v)
	}
	if err != nil {
		a.Live.Leave(&s.line)
		return err
	}
	if s.conn, err = websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err != nil { // identifySocket has checked the origin
		a.Live.Leave(&s.line)
		return nil //nolint:nilerr // Accept has answered the request
	}
	s.conn.SetReadLimit(maxFrame)
	s.pulse = time.AfterFunc(heartbeat, s.beat)
	a.Live.Tell(&s.line, live.Hint{Topic: live.Badges})
	go s.read()
	return nil
}

// read runs until the socket closes, for whatever reason, and then cleans up.
func (s *socket) read() {
	defer s.Live.Leave(&s.line)
	defer s.pulse.Stop()
	defer s.drop()
	for frames, since := 0, time.Now(); frames < maxFramesPerMinute; frames++ {
		if _, _, err := s.conn.Read(context.Background()); err != nil {
			return
		}
		if time.Since(since) > time.Minute {
			frames, since = 0, time.Now()
		}
	}
}

func (s *socket) beat() {
	<-s.ready
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	switch {
	case errors.Is(s.Accounts.CheckLogin(ctx, s.viewer), account.ErrLoginEnded):
		s.end(live.LoginEnded)
	case s.conn.Ping(ctx) != nil:
		s.drop()
	default:
		s.pulse.Reset(heartbeat)
	}
}

// deliver drops the socket on any failure: its client reconnects and catches up.
func (s *socket) deliver(hints []live.Hint) {
	if <-s.ready; s.conn == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	hints = slices.DeleteFunc(hints, func(h live.Hint) bool { return h.Topic == live.Badges })
	err := s.Accounts.CheckLogin(ctx, s.viewer)
	for _, hint := range append(hints, live.Hint{Topic: live.Badges}) {
		if err == nil {
			err = s.push(ctx, hint)
		}
	}
	if errors.Is(err, account.ErrLoginEnded) {
		s.end(live.LoginEnded)
	} else if err != nil {
		s.server.Log().Debug("dropping a socket", "member", s.viewer.ID, "error", err)
		s.drop()
	}
}

func (s *socket) push(ctx context.Context, hint live.Hint) error {
	data, err := s.load(ctx, hint)
	if errors.Is(err, fault.ErrNotFound) {
		return nil // hidden from this viewer, or gone already
	} else if err != nil {
		return err
	}
	encoded, err := json.Marshal(frame{Type: hint.Topic, Data: data})
	if err != nil {
		return err
	}
	return s.conn.Write(ctx, websocket.MessageText, encoded)
}

func (s *socket) load(ctx context.Context, hint live.Hint) (any, error) {
	switch hint.Topic {
	case live.Message:
		return bodyOf(oneOf(s.message)(s.Messages.Get(ctx, s.viewer, hint.ID)))
	case live.Notification:
		return bodyOf(oneOf(s.notification)(s.Notifications.Get(ctx, s.viewer, hint.ID)))
	case live.Conversation:
		return map[string]any{"with_id": hint.ID}, nil
	default:
		messages, notifications, err := s.Badges(ctx, s.viewer)
		return Badges{Messages: messages, Notifications: notifications}, err
	}
}

func bodyOf[T any](r *reply[T], err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return r.Body, nil
}

func (s *socket) end(why live.Ending) {
	if <-s.ready; s.conn == nil {
		return
	}
	status, reason := websocket.StatusGoingAway, "the server is restarting"
	switch why {
	case live.LoginEnded:
		status, reason = websocket.StatusPolicyViolation, "the login has ended"
	case live.TooSlow:
		status, reason = websocket.StatusTryAgainLater, "too slow"
	}
	closed := make(chan error, 1)
	go func() { closed <- s.conn.Close(status, reason) }() // it gives up by itself
	select {
	case <-closed:
	case <-time.After(closeGrace):
	}
}

func (s *socket) drop() {
	_ = s.conn.CloseNow() // it can only be closed already
}
