package api

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/infra/live"
	"plaza/internal/server"
)

const (
	// A client can only say which drop it watches. Other small frames are let pass,
	// for those that send keep-alives of their own.
	maxFrame         = 1024
	maxFramesPerBeat = 60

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

func (a *API) liveRoute() {
	described := forMembers("open-live", "GET /live",
		"Open a WebSocket of my messages, notifications and badges").describe()
	described.Responses = map[string]*huma.Response{"101": {
		Description: "Text frames of {type, data}, where type is message, notification, conversation, order, " +
			"stock or badges",
	}}
	a.huma.OpenAPI().AddOperation(&described)
	surface := &server.Surface{Identify: a.identifySocket, Fail: writeProblem}
	a.server.Handle(server.Route{Pattern: "GET " + Prefix + "/live", Who: server.Members}, surface,
		withProblems(a.openSocket))
}

// identifySocket also takes the login cookie, since a browser cannot set a
// header on a socket. Any page can make it send one, so it must be ours.
func (a *API) identifySocket(r *http.Request) (access.Viewer, error) {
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
	*API

	viewer         access.Viewer
	connection     live.Connection
	ready          chan struct{} // closed once conn is set, or never will be
	conn           *websocket.Conn
	heartbeatTimer *time.Timer
	frames         atomic.Int32 // from the client since the last heartbeat
}

// openSocket returns as soon as the socket is open, which frees the request's
// goroutine and its place among the requests in flight.
func (a *API) openSocket(w http.ResponseWriter, r *http.Request) error {
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		return errNotUpgrade
	}
	v := server.Viewer(r.Context())
	s := &socket{API: a, viewer: v, ready: make(chan struct{})}
	s.connection = live.Connection{Member: v.ID, Login: v.Login, Deliver: s.deliver, End: s.end}
	defer close(s.ready)
	// Joining comes first, so that nothing is missed once the client is connected,
	// and a sign-out is either seen by the check or ends the connection.
	err := a.Live.Join(&s.connection)
	if err == nil {
		err = a.Accounts.CheckLogin(r.Context(), v)
	}
	if err != nil {
		a.Live.Leave(&s.connection)
		return err
	}
	s.conn, err = websocket.Accept(smallBuffers{w}, r, &websocket.AcceptOptions{
		InsecureSkipVerify: true, // identifySocket has checked the origin
		OnPingReceived:     func(context.Context, []byte) bool { return s.admitFrame() },
		OnPongReceived:     func(context.Context, []byte) { s.admitFrame() },
	})
	if err != nil {
		a.Live.Leave(&s.connection)
		return nil // Accept has answered the request
	}
	s.conn.SetReadLimit(maxFrame)
	s.heartbeatTimer = time.AfterFunc(heartbeat, s.checkAlive)
	a.Live.SendTo(&s.connection, live.Hint{Topic: live.Badges})
	go s.read()
	return nil
}

// read runs until the socket closes, for whatever reason, and then cleans up.
func (s *socket) read() {
	defer s.Live.Leave(&s.connection)
	defer s.heartbeatTimer.Stop()
	defer s.drop()
	for {
		_, data, err := s.conn.Read(context.Background())
		if err != nil {
			return
		}
		if s.admitFrame() {
			s.watch(data)
		}
	}
}

// watch answers {"type": "watch", "drop_id": ID} with that drop's status, now and as it changes.
func (s *socket) watch(data []byte) {
	var request struct {
		Type   string `json:"type"`
		DropID string `json:"drop_id"`
	}
	if json.Unmarshal(data, &request) == nil && request.Type == "watch" {
		s.Live.Watch(&s.connection, id.OrNone(request.DropID))
		s.Live.SendTo(&s.connection, live.Hint{Topic: live.Stock, ID: id.OrNone(request.DropID)})
	}
}

// admitFrame counts control frames too, since each costs as much to read.
func (s *socket) admitFrame() bool {
	n := s.frames.Add(1)
	if n == maxFramesPerBeat+1 {
		go s.close(websocket.StatusTryAgainLater, "too many frames")
	}
	return n <= maxFramesPerBeat
}

func (s *socket) checkAlive() {
	<-s.ready
	s.frames.Store(0)
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	switch {
	case errors.Is(s.Accounts.CheckLogin(ctx, s.viewer), account.ErrLoginEnded):
		s.end(live.LoginEnded)
	case s.conn.Ping(ctx) != nil:
		s.drop()
	default:
		s.heartbeatTimer.Reset(heartbeat)
	}
}

// deliver drops the socket on any failure: its client reconnects and catches up.
func (s *socket) deliver(hints []live.Hint) {
	<-s.ready
	if s.conn == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	err := s.Accounts.CheckLogin(ctx, s.viewer)
	if err == nil {
		err = s.pushAll(ctx, hints)
	}
	if errors.Is(err, account.ErrLoginEnded) {
		s.end(live.LoginEnded)
	} else if err != nil {
		s.server.Log().Debug("dropping a socket", "member", s.viewer.ID, "error", err)
		s.drop()
	}
}

// pushAll ends with the badges, unless all it had were stock and the viewer's own
// messages, which change none.
func (s *socket) pushAll(ctx context.Context, hints []live.Hint) error {
	recount := false
	for _, hint := range hints {
		data, err := s.load(ctx, hint)
		if m, is := data.(Message); hint.Topic != live.Stock && (!is || m.Sender.ID != s.viewer.ID) {
			recount = true
		}
		if data != nil {
			err = s.push(ctx, frame{Type: hint.Topic, Data: data})
		}
		if err != nil && !errors.Is(err, fault.ErrNotFound) { // which is hidden from this viewer, or gone already
			return err
		}
	}
	if !recount {
		return nil
	}
	messages, err := s.Messages.Unread(ctx, s.viewer)
	if err != nil {
		return err
	}
	notifications, err := s.Notifications.Unread(ctx, s.viewer)
	if err != nil {
		return err
	}
	return s.push(ctx, frame{Type: live.Badges, Data: Badges{Messages: messages, Notifications: notifications}})
}

func (s *socket) push(ctx context.Context, f frame) error {
	encoded, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return s.conn.Write(ctx, websocket.MessageText, encoded)
}

// load returns nil for a hint that has no frame of its own.
func (s *socket) load(ctx context.Context, hint live.Hint) (any, error) {
	switch hint.Topic {
	case live.Message:
		return bodyOf(oneOf(s.message)(s.Messages.Pushed(ctx, s.viewer, hint.ID)))
	case live.Notification:
		return bodyOf(oneOf(s.notification)(s.Notifications.Get(ctx, s.viewer, hint.ID)))
	case live.Order:
		return bodyOf(oneOf(s.order)(s.Drops.Order(ctx, s.viewer, hint.ID)))
	case live.Subscription:
		return bodyOf(oneOf(s.subscription)(s.Subscriptions.Get(ctx, s.viewer, hint.ID)))
	case live.Stock:
		return bodyOf(oneOf(statusOf)(s.Drops.Peek(ctx, s.viewer, hint.ID)))
	case live.Conversation:
		return map[string]any{"with_id": hint.ID}, nil
	default:
		return nil, nil
	}
}

func (s *socket) end(why live.CloseReason) {
	<-s.ready
	if s.conn == nil {
		return
	}
	status, reason := websocket.StatusGoingAway, "the server is restarting"
	switch why {
	case live.LoginEnded:
		status, reason = websocket.StatusPolicyViolation, "the login has ended"
	case live.TooSlow:
		status, reason = websocket.StatusTryAgainLater, "too slow"
	case live.Missed:
		status, reason = websocket.StatusTryAgainLater, "updates were missed"
	}
	s.close(status, reason)
}

func (s *socket) close(status websocket.StatusCode, reason string) {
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

// smallBuffers hands a connection over without the server's two 4 KB buffers,
// which would be most of what an idle socket costs.
type smallBuffers struct{ http.ResponseWriter }

// Hijack implements http.Hijacker.
func (w smallBuffers) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil || buffers.Reader.Buffered() > 0 {
		return conn, buffers, err
	}
	// A client sends little but pongs, and a short message fits in one write.
	return conn, bufio.NewReadWriter(bufio.NewReaderSize(conn, 128), bufio.NewWriterSize(conn, 1536)), buffers.Flush()
}
