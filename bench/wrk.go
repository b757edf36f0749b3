package bench

import (
	"bytes"
	_ "embed"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

const connections = 64

//go:embed wrk.lua
var script []byte

// A plan is a numbered sequence of requests in which every member asks for every path once.
type plan struct {
	method  string
	paths   []string
	members []member
	body    func(path, member int) any // nil if the requests have none
	// crowded has all members ask for one path before any asks for the next. Only then may a body depend on the path.
	crowded bool

	status int
	accept func(path int, m member, reply []byte) bool // reports whether the reply is right
}

func (p plan) refused() bool { return p.status >= http.StatusBadRequest }

func (p plan) len() int { return len(p.paths) * len(p.members) }

// at returns the path and member of request n, by the same rule as wrk.lua. Each lap of the paths
// shifts the members by one, so neighbours differ in both and no pair comes twice.
func (p plan) at(n int) (path, member int) {
	if p.crowded {
		return n / len(p.members) % len(p.paths), n % len(p.members)
	}
	lap, path := n/len(p.paths), n%len(p.paths)
	return path, (path + lap) % len(p.members)
}

// try sends request n and checks its reply.
func (s *site) try(p plan, n int) {
	path, member := p.at(n)
	var body any
	if p.body != nil {
		body = p.body(path, member)
	}
	m, route := p.members[member], p.method+" "+p.paths[path]
	if reply := s.do(m, route, body, p.status); !p.accept(path, m, reply) {
		fatalf("%s: wrong content for %s: %.500s", route, m.username, reply)
	}
}

// end is the last part of a request: the headers that describe its body, and the body.
func (p plan) end(path, member int) string {
	if p.body == nil {
		return "\r\n"
	}
	body, contentType := encode(p.body(path, member))
	return fmt.Sprintf("Content-Type: %s\r\nContent-Length: %d\r\n\r\n%s", contentType, len(body), body)
}

// wrk returns a function that sends a plan's requests to an address for some time, from a given number on. Any failed
// request is fatal. It replaces the previous plan.
//
// wrk.lua gets each request in parts: a head for each path and a tail for each member, and for a crowded plan an end
// for each pair. Whole requests would take a kilobyte for every pair.
func (s *site) wrk(addr string, p plan) func(first int, d time.Duration) summary {
	var heads, tails, ends bytes.Buffer
	for _, path := range p.paths {
		fmt.Fprintf(&heads, "%s %s HTTP/1.1\r\nHost: %s\r\n\x00", p.method, path, addr)
	}
	for i, m := range p.members {
		check(m.header.Write(&tails), "writing headers")
		if !p.crowded {
			tails.WriteString(p.end(0, i))
		}
		tails.WriteByte(0)
	}
	for n := 0; p.crowded && n < p.len(); n++ {
		ends.WriteString(p.end(p.at(n)) + "\x00")
	}
	files := map[string][]byte{"wrk.lua": script, "heads": heads.Bytes(), "tails": tails.Bytes(), "ends": ends.Bytes()}
	for name, content := range files {
		check(os.WriteFile(filepath.Join(s.dir, name), content, 0o600), "writing wrk's input")
	}
	return func(first int, d time.Duration) summary {
		cmd := exec.CommandContext(s.ctx, "wrk", "--threads", "1", "--connections", strconv.Itoa(connections),
			"--duration", strconv.Itoa(int(d.Seconds())), "--timeout", "10", "--script", "wrk.lua", "http://"+addr,
			"--", "heads", "tails", "ends", strconv.Itoa(first))
		cmd.Dir = s.dir
		return parseSummary(output(cmd), p.refused())
	}
}

// A summary is what wrk.lua prints at the end.
type summary struct {
	Sent, Answered int
	Refused        int // with a status of 400 or more; the sampler catches a stray redirect
	Broken         int // by a socket error or a timeout

	Elapsed float64 `json:"elapsed_us"`
	P50     float64 `json:"p50_us"`
	P99     float64 `json:"p99_us"`
}

func parseSummary(printed []byte, refused bool) summary {
	_, line, found := bytes.Cut(printed, []byte("\nsummary "))
	if !found {
		fatalf("wrk printed no summary: %s", printed)
	}
	s := decode[summary](line)
	switch {
	case refused && s.Refused != s.Answered, !refused && s.Refused > 0:
		fatalf("%d of %d replies had an error status", s.Refused, s.Answered)
	case s.Broken > 0:
		fatalf("%d requests timed out or lost their connection", s.Broken)
	case s.Answered == 0:
		fatalf("no request was answered")
	}
	return s
}

func (s summary) measurement() measurement {
	return measurement{rate: 1e6 * float64(s.Answered) / s.Elapsed, p50: s.P50 / 1000, p99: s.P99 / 1000}
}
