package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

const (
	probeRequests = 300
	probeTarget   = 30 * time.Millisecond // at p95

	// publishTolerance is the noise allowed between the medians of two interleaved series.
	publishTolerance = 1.2
)

// A probe is one kind of request, timed by a single client.
type probe struct {
	name    string
	request func(n int) request
	took    []time.Duration
}

func (p *probe) percentile(q float64) time.Duration {
	return slices.Sorted(slices.Values(p.took))[int(q*float64(len(p.took)-1))]
}

// scaleReport holds the times of the probes, and of publishing with few and with many followers.
type scaleReport struct {
	cfg            Config
	reads          []*probe
	modest, famous *probe
}

// measureScale begins on a restarted server, so each probe's first request finds nothing cached.
func (r *rig) measureScale(ctx context.Context) (*scaleReport, error) {
	r.log.Info("adding likes, comments and followers")
	modest, famous, err := r.enlarge(ctx)
	if err != nil {
		return nil, err
	}
	if _, _, err := r.rest(ctx); err != nil {
		return nil, err
	}
	if err := r.site.renewTokens(ctx, 5*time.Minute); err != nil {
		return nil, err
	}

	report := &scaleReport{cfg: r.cfg, reads: r.site.readProbes()}
	for _, p := range report.reads {
		for n := range probeRequests {
			reply, err := r.time(ctx, p, n)
			if err != nil {
				return nil, err
			}
			if bytes.HasPrefix(reply, []byte(`{"items":[]`)) {
				return nil, fmt.Errorf("%s: %s found nothing", p.name, p.request(n).path)
			}
		}
	}

	corpus := newCorpus(1)
	publishing := func(name string, author *member) *probe {
		return &probe{name: name, request: func(int) request {
			return request{method: http.MethodPost, path: "/api/v1/posts", token: author.AccessToken, body: corpus.article(), status: http.StatusCreated}
		}}
	}
	report.modest = publishing(fmt.Sprintf("publish to %d followers", modestFollowers), modest)
	report.famous = publishing(fmt.Sprintf("publish to %d followers", famousFollowers), famous)
	for n := range 2 * probeRequests {
		if _, err := r.time(ctx, []*probe{report.modest, report.famous}[n%2], n); err != nil {
			return nil, err
		}
	}
	return report, r.server.check(ctx)
}

func (r *rig) time(ctx context.Context, p *probe, n int) ([]byte, error) {
	req := p.request(n)
	began := time.Now()
	reply, err := r.server.api.send(ctx, req)
	p.took = append(p.took, time.Since(began))
	return reply, err
}

// readProbes gives most requests a member of their own, whose timelines do not exist yet.
func (s *site) readProbes() []*probe {
	as := func(m member, path string) request {
		req := get("/api/v1" + path)
		req.token = m.AccessToken
		return req
	}
	anyone := func(path func(n int) string) func(int) request {
		return func(n int) request { return as(s.members[1+n%(len(s.members)-1)], path(n)) }
	}
	search := func(query func(p post) string) func(int) request {
		return anyone(func(n int) string { return "/search?q=" + url.QueryEscape(query(s.posts[n%len(s.posts)])) })
	}
	var probes []*probe
	for _, list := range [][2]string{{"following", "/feed/following"}, {"for you", "/feed/for-you"}} {
		probes = append(probes,
			&probe{name: list[0], request: anyone(func(int) string { return list[1] })},
			&probe{name: fmt.Sprintf("%s, follows %d", list[0], len(s.members)-1), request: func(int) request { return as(s.members[0], list[1]) }})
	}
	return append(probes,
		&probe{name: "hot", request: anyone(func(int) string { return "/posts?sort=hot" })},
		&probe{name: "search, a word", request: search(firstWord)},
		&probe{name: "search, a title", request: search(func(p post) string { return p.Title })},
		// One word that no post has makes it a question, which matches on its rarest terms.
		&probe{name: "search, a question", request: search(func(p post) string { return "whyever " + firstSentence(p) })})
}

// firstWord is as common as a word drawn from running text, and so mostly very common.
func firstWord(p post) string {
	if word, _, spaced := strings.Cut(p.Title, " "); spaced {
		return word
	}
	return string([]rune(p.Title)[:2])
}

func firstSentence(p post) string {
	_, text, _ := strings.Cut(p.Body, "\n\n")
	return text[:strings.IndexAny(text, ".。")]
}

func (r *scaleReport) Missed() (names []string) {
	for _, p := range r.reads {
		if p.percentile(.95) >= probeTarget {
			names = append(names, p.name)
		}
	}
	if float64(r.famous.percentile(.5)) > publishTolerance*float64(r.modest.percentile(.5)) {
		names = append(names, r.famous.name)
	}
	return names
}

func (r *scaleReport) WriteTo(w io.Writer) (int64, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s, %d posts, %d members; %d cores, one client, %d requests each\n\n",
		r.cfg.engine(), r.cfg.Posts, r.cfg.Members, runtime.NumCPU(), probeRequests)
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "request\tfirst ms\tp50 ms\tp95 ms\t")
	for _, p := range append(slices.Clone(r.reads), r.modest, r.famous) {
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.1f\t\n", p.name, millis(p.took[0]), millis(p.percentile(.5)), millis(p.percentile(.95)))
	}
	if err := table.Flush(); err != nil {
		return 0, err
	}
	return out.WriteTo(w)
}
