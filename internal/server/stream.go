package server

import (
	"container/list"
	"errors"
	"io"
	"net/http"
	"os"
	"sync/atomic"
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

	among *transfers
	bytes int // since its last stride
	cut   atomic.Bool
	// among guards these.
	turn   *list.Element
	strode time.Time
}

func (p *patient) extend() error {
	if time.Until(p.until) > stall/2 {
		return nil
	}
	p.until = time.Now().Add(stall)
	return p.setDeadlines(p.until, p.until.Add(stall))
}

func (p *patient) setDeadlines(read, write time.Time) error {
	err := errors.Join(p.control.SetReadDeadline(read), p.control.SetWriteDeadline(write))
	if p.cut.Load() { // these may have replaced the deadlines that cut it off
		return os.ErrDeadlineExceeded
	}
	return err
}

func (p *patient) moved(bytes int) {
	if p.bytes += bytes; p.bytes >= stride {
		p.bytes = 0
		p.among.advance(p)
	}
}

func (p *patient) Write(b []byte) (int, error) {
	if err := p.extend(); err != nil {
		return 0, err
	}
	n, err := p.ResponseWriter.Write(b)
	p.moved(n)
	return n, err
}

func (p *patient) Read(b []byte) (int, error) {
	if err := p.extend(); err != nil {
		return 0, err
	}
	n, err := p.body.Read(b)
	if p.moved(n); errors.Is(err, io.EOF) { // what follows may take a while, and is no stall of the client's
		p.until = time.Time{}
		if err := p.setDeadlines(p.until, p.until); err != nil {
			return n, err
		}
	}
	return n, err
}

func (p *patient) Close() error { return p.body.Close() }
