package server

import (
	"errors"
	"io"
	"net/http"
	"sync/atomic"

	"plaza/internal/core/fault"
)

// smallReply is not worth a turn in the lobby: a socket's buffer takes it whole.
const smallReply = 32 << 10

// place is a request's share of the server. It counts as being worked on only while it
// does not wait for its client, so slow clients cannot use up the places of the others.
type place struct {
	http.ResponseWriter

	lobby  *lobby
	active *atomic.Int64 // the count that it is part of, or nil
	stream bool          // it keeps its place, since moving bytes is its work
	stay   stay
	source int // bytes that the handler holds while their compressed form is sent
}

// take returns how many places are taken, with this one.
func (p *place) take(active *atomic.Int64) int64 {
	p.active = active
	return active.Add(1)
}

func (p *place) yield() {
	if p.active != nil {
		p.active.Add(-1)
		p.active = nil
	}
}

func (p *place) leave() {
	p.yield()
	p.lobby.release(&p.stay)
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
	body, err := x.place.receive(http.MaxBytesReader(w, r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, errTooLarge.With("max", limit)
	}
	if err != nil && !errors.Is(err, fault.ErrBusy) {
		return nil, ErrUnreadable
	}
	if err == nil {
		x.body = body
	}
	return body, err
}

// receive reads a whole body, and then asks for a place again.
func (p *place) receive(body io.Reader) ([]byte, error) {
	active := p.active
	if !p.stream {
		p.yield()
	}
	p.lobby.enter(&p.stay, http.NewResponseController(p.ResponseWriter).SetReadDeadline, 0)
	content, err := io.ReadAll(&arriving{body, p})
	if !p.lobby.exit(&p.stay) {
		p.Header().Set("Connection", "close")
		return nil, fault.ErrBusy
	}
	if err == nil && !p.stream && active != nil && p.take(active) > maxInFlight {
		return nil, fault.ErrBusy
	}
	return content, err
}

// arriving counts the bytes that have come, and not those that were only announced.
type arriving struct {
	io.Reader

	place *place
}

func (a *arriving) Read(b []byte) (int, error) {
	n, err := a.Reader.Read(b)
	if !a.place.lobby.grow(&a.place.stay, n) {
		return 0, fault.ErrBusy
	}
	return n, err
}

func (p *place) Write(b []byte) (int, error) {
	if p.stream {
		return p.ResponseWriter.Write(b)
	}
	if p.yield(); len(b) > smallReply {
		p.lobby.enter(&p.stay, http.NewResponseController(p.ResponseWriter).SetWriteDeadline, len(b)+p.source)
		defer p.lobby.exit(&p.stay)
	}
	return p.ResponseWriter.Write(b)
}

// Unwrap serves http.ResponseController.
func (p *place) Unwrap() http.ResponseWriter { return p.ResponseWriter }
