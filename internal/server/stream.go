package server

import (
	"errors"
	"io"
	"net/http"
	"time"
)

// stall is how long a transfer may make no progress. As a whole it has no deadline,
// since a gigabyte takes a phone an hour.
const stall = time.Minute

// patient moves a connection's deadlines on as its bytes flow.
type patient struct {
	http.ResponseWriter

	body    io.ReadCloser
	control *http.ResponseController
	until   time.Time
}

func (p *patient) extend() error {
	if time.Until(p.until) > stall/2 {
		return nil
	}
	p.until = time.Now().Add(stall)
	if err := p.control.SetReadDeadline(p.until); err != nil {
		return err
	}
	return p.control.SetWriteDeadline(p.until.Add(stall))
}

func (p *patient) Write(b []byte) (int, error) {
	if err := p.extend(); err != nil {
		return 0, err
	}
	return p.ResponseWriter.Write(b)
}

func (p *patient) Read(b []byte) (int, error) {
	if err := p.extend(); err != nil {
		return 0, err
	}
	n, err := p.body.Read(b)
	if errors.Is(err, io.EOF) { // what follows may take a while, and is no stall of the client's
		p.until = time.Time{}
		if err := errors.Join(p.control.SetReadDeadline(p.until), p.control.SetWriteDeadline(p.until)); err != nil {
			return n, err
		}
	}
	return n, err
}

func (p *patient) Close() error { return p.body.Close() }

// streaming wraps the handler of a Stream route.
func streaming(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p := &patient{ResponseWriter: w, body: r.Body, control: http.NewResponseController(w)}
		r.Body = p
		handler(p, r)
	}
}
