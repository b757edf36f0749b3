package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

const (
	hotLinks, allLinks = 10_000, 1_000_000
	importRows         = 110_000

	redirectCounter = `plaza_http_request_duration_seconds_count{route="GET /s/{code}",status="302"}`

	redirectTarget = 0.65 // of the 302 floor
	crowdedTarget  = 0.80 // of the share before the other links came
)

// A LinkReport holds the redirect rates, first with only the links in use, and then with a million.
type LinkReport struct {
	cfg          Config
	floor, links [2][]measurement
	recorded     int
}

// measureLinks has visitors with several browsers and referrers open each of 10,000 links in turn.
func (r *rig) measureLinks(ctx context.Context) (*LinkReport, error) {
	codes, err := r.site.importLinks(ctx, r.site.members[0], hotLinks)
	if err != nil {
		return nil, err
	}
	p := plan{method: http.MethodGet, members: make([]member, 61), status: http.StatusFound, headers: visitorHeaders}
	for _, code := range codes {
		p.paths = append(p.paths, "/s/"+code)
	}
	report := &LinkReport{cfg: r.cfg}
	for size := range report.links {
		for made := hotLinks; size > 0 && made < allLinks; made += importRows {
			r.log.Info("importing links", "so_far", made)
			if _, err := r.site.importLinks(ctx, r.site.members[1], importRows); err != nil {
				return nil, err
			}
		}
		for range r.cfg.Runs {
			floor, err := r.redirects(ctx, r.floor.addr, p, "floor")
			if err != nil {
				return nil, err
			}
			m, err := r.redirects(ctx, r.server.api.addr, p, "redirect")
			if err != nil {
				return nil, err
			}
			m.share = m.rate / floor.rate
			report.floor[size], report.links[size] = append(report.floor[size], floor), append(report.links[size], m)
			if report.recorded, err = r.awaitClicks(ctx); err != nil {
				return nil, err
			}
		}
	}
	if err := r.site.checkTargets(ctx, codes); err != nil {
		return nil, err
	}
	return report, r.server.check(ctx)
}

func visitorHeaders(visitor int) string {
	systems := []string{"Windows NT 10.0; Win64; x64", "iPhone; CPU iPhone OS 17_4 like Mac OS X", "Linux; Android 14; Pixel 8"}
	return fmt.Sprintf("User-Agent: Mozilla/5.0 (%s) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Safari/537.36\r\nReferer: https://site%d.example/page\r\n",
		systems[visitor%len(systems)], 100+visitor, visitor%7)
}

func (r *rig) redirects(ctx context.Context, addr string, p plan, name string) (measurement, error) {
	wrk, err := newWrk(r.dir, addr, p)
	if err != nil {
		return measurement{}, err
	}
	if _, err := wrk.run(ctx, 0, warmUp); err != nil {
		return measurement{}, err
	}
	profiled := make(chan error, 1)
	go func() {
		if r.cfg.ProfileDir == "" || addr == r.floor.addr {
			profiled <- nil
			return
		}
		profiled <- r.server.profile(ctx, filepath.Join(r.cfg.ProfileDir, name+".pprof"), r.cfg.Duration)
	}()
	got, err := wrk.run(ctx, 0, r.cfg.Duration)
	r.log.Info("measured", "workload", name, "per_second", int(got.measurement().rate))
	return got.measurement(), errors.Join(err, <-profiled)
}

func targetOf(code string) string {
	return "https://example.com/articles/" + code + "?utm_source=plaza"
}

func (s *site) importLinks(ctx context.Context, as member, n int) (codes []string, err error) {
	file := []byte("code,url\n")
	for range n {
		code := rand.Text()[:12]
		codes, file = append(codes, code), fmt.Appendf(file, "%s,%s\n", code, targetOf(code))
	}
	var report struct{ Imported int }
	err = s.api.call(ctx, request{method: http.MethodPost, path: "/api/v1/links/import", token: as.AccessToken, body: file, status: http.StatusOK, takes: 5 * time.Minute}, &report)
	if err == nil && report.Imported != n {
		err = fmt.Errorf("%d of %d links were imported", report.Imported, n)
	}
	return codes, err
}

// checkTargets follows some of the links.
func (s *site) checkTargets(ctx context.Context, codes []string) error {
	for some := range slices.Chunk(codes, 100) {
		req, err := http.NewRequestWithContext(ctx, http.MethodHead, "http://"+s.api.addr+"/s/"+some[0], nil)
		if err != nil {
			return err
		}
		resp, err := s.api.http.Do(req)
		if err != nil {
			return err
		}
		if err := resp.Body.Close(); err != nil || resp.Header.Get("Location") != targetOf(some[0]) {
			return errors.Join(err, fmt.Errorf("%s leads to %q", some[0], resp.Header.Get("Location")))
		}
	}
	return nil
}

// awaitClicks fails unless the links' totals come to equal the redirects that the server has served.
func (r *rig) awaitClicks(ctx context.Context) (recorded int, err error) {
	for try := 0; ; try++ {
		if err := sleep(ctx, 2*time.Second); err != nil {
			return 0, err
		}
		totals, err := r.server.totals(ctx, redirectCounter)
		if err != nil {
			return 0, err
		}
		served := int(totals[0])
		if recorded, err = r.site.clicks(ctx); err != nil || recorded == served && served > 0 {
			return recorded, err
		} else if try == 10 {
			return 0, fmt.Errorf("%d clicks are recorded of %d redirects", recorded, served)
		}
	}
}

func (s *site) clicks(ctx context.Context) (total int, err error) {
	req := get("/api/v1/links/export")
	req.token = s.members[0].AccessToken
	file, err := s.api.send(ctx, req)
	if err != nil {
		return 0, err
	}
	rows, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	for i := 1; i < len(rows) && err == nil; i++ {
		var clicks int
		clicks, err = strconv.Atoi(rows[i][slices.Index(rows[0], "clicks")])
		total += clicks
	}
	return total, err
}

// Missed implements Result.
func (r *LinkReport) Missed() (names []string) {
	few, many := medians(r.links[0]).share, medians(r.links[1]).share
	if few < redirectTarget {
		names = append(names, "redirect")
	}
	if many < crowdedTarget*few {
		names = append(names, "redirect among a million links")
	}
	return names
}

// WriteTo implements Result.
func (r *LinkReport) WriteTo(w io.Writer) (int64, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s; redirects over %d links; median of %d × %v\n\n", r.cfg.engine(), hotLinks, r.cfg.Runs, r.cfg.Duration)
	for size, links := range []int{hotLinks, allLinks} {
		m := medians(r.links[size])
		fmt.Fprintf(&out, "Among %7d links: %.0f a second, %.1f%% of the 302 floor of %.0f; p50 %.1f ms, p99 %.1f ms\n",
			links, m.rate, 100*m.share, medians(r.floor[size]).rate, millis(m.p50), millis(m.p99))
	}
	fmt.Fprintf(&out, "\nTargets: %.0f%%, and %.0f%% of the first among a million. All %d redirects are recorded.\n", 100*redirectTarget, 100*crowdedTarget, r.recorded)
	return out.WriteTo(w)
}
