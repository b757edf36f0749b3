package bench

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

const connections = 64

//go:embed wrk.lua
var script []byte

// A wrk drives one address with one plan, whose requests lie ready in a folder.
type wrk struct {
	dir, addr string
	refused   bool // every reply should have an error status
}

// newWrk writes each request in parts: a head for each path and a tail for each member, and for a
// crowded plan an end with the body of each pair. Whole requests would take a kilobyte for every
// pair. It replaces the folder's previous plan.
func newWrk(dir, addr string, p plan) (wrk, error) {
	var heads, tails, ends []byte
	var err error
	for _, path := range p.paths {
		heads = fmt.Appendf(heads, "%s %s HTTP/1.1\r\nHost: %s\r\n\x00", p.method, path, addr)
	}
	for member, m := range p.members {
		headers := "Authorization: Bearer " + m.AccessToken + "\r\n"
		if p.browser {
			headers = "Cookie: " + m.cookie + "\r\n"
		}
		if p.headers != nil {
			headers = p.headers(member)
		}
		if tails = append(tails, headers...); !p.crowded {
			if tails, err = appendEnd(tails, p.request(0, member)); err != nil {
				return wrk{}, err
			}
		}
		tails = append(tails, 0)
	}
	for n := 0; p.crowded && n < p.len(); n++ {
		if ends, err = appendEnd(ends, p.request(p.at(n))); err != nil {
			return wrk{}, err
		}
		ends = append(ends, 0)
	}
	return wrk{dir, addr, p.refused()}, errors.Join(
		os.WriteFile(filepath.Join(dir, "wrk.lua"), script, 0o600),
		os.WriteFile(filepath.Join(dir, "heads"), heads, 0o600),
		os.WriteFile(filepath.Join(dir, "tails"), tails, 0o600),
		os.WriteFile(filepath.Join(dir, "ends"), ends, 0o600),
	)
}

// appendEnd finishes a request's headers, and adds its body.
func appendEnd(b []byte, req request) ([]byte, error) {
	body, err := req.encodeBody()
	if body != nil {
		b = fmt.Appendf(b, "Content-Type: application/json\r\nContent-Length: %d\r\n", len(body))
	}
	return fmt.Appendf(b, "\r\n%s", body), err
}

// run sends the plan's requests, starting at the given number. Any failed request is an error.
func (w wrk) run(ctx context.Context, first int, d time.Duration) (summary, error) {
	cmd := exec.CommandContext(ctx, "wrk",
		"--threads", "1", "--connections", strconv.Itoa(connections),
		"--duration", strconv.Itoa(int(d.Seconds())), "--timeout", "10",
		"--script", "wrk.lua", "http://"+w.addr, "--", "heads", "tails", "ends", strconv.Itoa(first))
	cmd.Dir = w.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		return summary{}, fmt.Errorf("wrk: %w: %s", err, output)
	}
	return parseSummary(output, w.refused)
}

// A summary is what wrk.lua prints at the end.
type summary struct {
	Sent     int `json:"sent"`
	Answered int `json:"answered"`
	Refused  int `json:"refused"` // with a status of 400 or more; the sampler catches a stray redirect
	Broken   int `json:"broken"`  // by a socket error or a timeout

	ElapsedMicros int64 `json:"elapsed_us"`
	P50Micros     int64 `json:"p50_us"`
	P99Micros     int64 `json:"p99_us"`

	onlooker time.Duration // timed beside wrk
}

func parseSummary(output []byte, refused bool) (summary, error) {
	_, line, found := bytes.Cut(output, []byte("\nsummary "))
	if !found {
		return summary{}, fmt.Errorf("wrk printed no summary: %s", output)
	}
	var s summary
	if err := json.Unmarshal(line, &s); err != nil {
		return summary{}, fmt.Errorf("reading wrk's summary: %w", err)
	}
	switch {
	case refused && s.Refused != s.Answered, !refused && s.Refused > 0:
		return s, fmt.Errorf("%d of %d replies had an error status", s.Refused, s.Answered)
	case s.Broken > 0:
		return s, fmt.Errorf("%d requests timed out or lost their connection", s.Broken)
	case s.Answered == 0:
		return s, errors.New("no request was answered")
	}
	return s, nil
}

func (s summary) measurement() measurement {
	return measurement{
		rate: float64(s.Answered) / (time.Duration(s.ElapsedMicros) * time.Microsecond).Seconds(),
		p50:  time.Duration(s.P50Micros) * time.Microsecond,
		p99:  time.Duration(s.P99Micros) * time.Microsecond,

		onlooker: s.onlooker,
	}
}
