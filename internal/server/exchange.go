package server

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"net/http"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/infra/budget"
)

// exchange is what is known of one request and its response.
type exchange struct {
	http.ResponseWriter

	slot         slot
	waiter       *waiter // nil until it has had to wait for its client
	reply        budget.Reply
	server       *Server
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
