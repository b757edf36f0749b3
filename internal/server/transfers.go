package server

import (
	"container/list"
	"net/http"
	"sync"
	"time"
)

// A transfer crawls when a stride of so many bytes takes it so long.
const (
	stride   = 32 << 10
	crawling = 5 * time.Second
)

// transfers are the streams under way. One may crawl for as long as its place is not needed.
type transfers struct {
	mu       sync.Mutex
	byStride list.List // of *patient; the first has gone longest without one
}

// streaming wraps the handler of a Stream route.
func (t *transfers) streaming(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p := &patient{ResponseWriter: w, body: r.Body, control: http.NewResponseController(w), among: t}
		r.Body = p
		t.begin(p)
		defer t.end(p)
		handler(p, r)
	}
}

func (t *transfers) begin(p *patient) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p.turn, p.strode = t.byStride.PushBack(p), time.Now()
}

func (t *transfers) advance(p *patient) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p.strode = time.Now()
	t.byStride.MoveToBack(p.turn)
}

func (t *transfers) end(p *patient) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byStride.Remove(p.turn); p.cut.Load() {
		panic(http.ErrAbortHandler) // or its connection could be used again
	}
}

// displace cuts off the slowest transfer if it crawls, and reports whether it did.
func (t *transfers) displace() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	first := t.byStride.Front()
	if first == nil || time.Since(first.Value.(*patient).strode) < crawling {
		return false
	}
	p := t.byStride.Remove(first).(*patient)
	p.cut.Store(true)
	_ = p.setDeadlines(longAgo, longAgo) // it reports that p is cut off
	return true
}
