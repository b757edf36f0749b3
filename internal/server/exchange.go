package server

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/onewrite"
)

// exchange is what is known of one request and its response.
type exchange struct {
	http.ResponseWriter

	slot         slot
	waiter       *waiter // nil until it has had to wait for its client
	reply        budget.Reply
	server       *Server
	conn         *onewrite.Conn // nil unless the request is a GET
	id           string
	viewer       access.Viewer
	header       http.Header // the request's
	body         []byte      // the request's, once it has been read
	uncompressed int         // bytes that the handler holds while their compressed form is sent
	status       int
	err          error // an unexpected failure, for the log
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// Viewer returns who is making the request.
func Viewer(ctx context.Context) access.Viewer { return exchangeOf(ctx).viewer }

// UserAgent returns what the client says it is.
func UserAgent(ctx context.Context) string { return exchangeOf(ctx).header.Get("User-Agent") }

// RequestID returns the id that the request's log line and response carry.
func RequestID(ctx context.Context) string { return exchangeOf(ctx).id }

func (x *exchange) WriteHeader(status int) {
	if x.status == 0 {
		x.status = status
	}
	x.reply.End() // from here on, its bytes count against bufferBudget
	x.ResponseWriter.WriteHeader(status)
}

func (x *exchange) Write(b []byte) (int, error) {
	if x.status == 0 {
		x.status = http.StatusOK
	}
	if !x.slot.stream {
		x.slot.release()
		if len(b) > smallReply {
			x.wait(http.NewResponseController(x.ResponseWriter).SetWriteDeadline, len(b)+x.uncompressed)
			defer x.server.buffered.remove(x.waiter)
		}
		if x.Header()["Content-Length"] != nil {
			return x.conn.WriteBody(x.ResponseWriter, b)
		}
	}
	return x.ResponseWriter.Write(b)
}

// Unwrap serves http.ResponseController.
func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

// requestID keeps the id that a proxy or client gave, if it is harmless.
func requestID(r *http.Request) string {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if given := r.Header.Get("X-Request-Id"); given != "" && len(given) <= 64 && strings.Trim(given, allowed) == "" {
		return given
	}
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, rand.Uint64()))
}

// A smallReply fits a socket's buffer, so writing it never waits for the client.
const smallReply = 32 << 10

// slot is a request's share of a counting semaphore. The request gives it up while it waits for its client, so
// slow clients cannot use up the slots. They are bounded by bufferBudget instead.
type slot struct {
	semaphore *atomic.Int64 // nil while the slot is given up
	stream    bool          // a stream keeps its slot, since moving bytes is its work
}

// acquire returns how many slots are in use, with this one.
func (s *slot) acquire(semaphore *atomic.Int64) int64 {
	s.semaphore = semaphore
	return semaphore.Add(1)
}

func (s *slot) release() {
	if s.semaphore != nil {
		s.semaphore.Add(-1)
		s.semaphore = nil
	}
}

// ReadBody reads a request's whole body, of at most limit bytes. It can be called again.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	x := exchangeOf(r.Context())
	if r.ContentLength > limit || int64(len(x.body)) > limit {
		return nil, errTooLarge.With("max", limit)
	}
	if x.body != nil {
		return x.body, nil
	}
	semaphore := x.slot.semaphore
	if !x.slot.stream {
		x.slot.release()
	}
	x.wait(http.NewResponseController(x.ResponseWriter).SetReadDeadline, 0)
	body, err := io.ReadAll(budgetReader{http.MaxBytesReader(w, r.Body, limit), x})
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case !x.server.buffered.remove(x.waiter):
		x.Header().Set("Connection", "close")
		return nil, fault.ErrBusy
	case tooLarge:
		return nil, errTooLarge.With("max", limit)
	case err != nil:
		return nil, ErrUnreadable
	case !x.slot.stream && semaphore != nil && x.slot.acquire(semaphore) > maxInFlight:
		return nil, fault.ErrBusy
	}
	x.body = body
	return body, nil
}

// budgetReader counts the bytes that have arrived against bufferBudget, and not those that were only announced.
type budgetReader struct {
	body io.Reader
	x    *exchange
}

func (r budgetReader) Read(b []byte) (int, error) {
	n, err := r.body.Read(b)
	if !r.x.server.buffered.grow(r.x.waiter, n) {
		return 0, fault.ErrBusy
	}
	return n, err
}

// wait puts the request on the list of those that hold a buffer while they wait for their clients.
func (x *exchange) wait(setDeadline func(time.Time) error, bytes int) {
	if x.waiter == nil {
		x.waiter = new(waiter)
	}
	x.server.buffered.add(x.waiter, setDeadline, requestOverhead+bytes)
}

// finish gives back all that the request holds.
func (x *exchange) finish() {
	x.slot.release()
	if x.waiter != nil {
		x.server.buffered.release(x.waiter)
	}
}
