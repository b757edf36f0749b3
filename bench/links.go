package bench

import (
	"bytes"
	"crypto/rand"
	"encoding/csv"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	hotLinks, allLinks = 10_000, 1_000_000
	importRows         = 110_000

	redirectTarget  = 0.65 // of the 302 floor
	manyLinksTarget = 0.80 // of the share before the other links came
)

// measureLinks has visitors with several browsers and referrers open each of 10,000 links in turn.
func measureLinks(s *site, r *report) {
	s.startFloor()
	codes := s.importLinks(s.members[0], hotLinks)
	p := plan{method: http.MethodGet, status: http.StatusFound}
	for _, code := range codes {
		p.paths = append(p.paths, "/s/"+code)
	}
	systems := []string{
		"Windows NT 10.0; Win64; x64", "iPhone; CPU iPhone OS 17_4 like Mac OS X", "Linux; Android 14; Pixel 8",
	}
	const browser = "Mozilla/5.0 (%s) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Safari/537.36"
	for i := range 61 {
		p.members = append(p.members, member{header: http.Header{
			"User-Agent": {fmt.Sprintf(browser, systems[i%len(systems)], 100+i)},
			"Referer":    {fmt.Sprintf("https://site%d.example/page", i%7)},
		}})
	}

	r.printf("redirects, median of %d × %v\tper second\tfloor\tof floor\ttarget\tp50 ms\tp99 ms\t", s.Runs, s.Duration)
	made, target := hotLinks, redirectTarget
	for _, links := range []int{hotLinks, allLinks} {
		for ; made < links; made += importRows {
			slog.Info("importing links", "so_far", made)
			s.importLinks(s.members[1], importRows)
		}
		var floors, runs []measurement
		for range s.Runs {
			wrk := s.wrk(s.floorAddr, p)
			wrk(0, warmUp)
			floor := wrk(0, s.Duration).measurement()
			wrk = s.wrk(s.addr, p)
			wrk(0, warmUp)
			var m measurement
			s.profiled("redirect", func() { m = wrk(0, s.Duration).measurement() })
			m[share] = m[rate] / floor[rate]
			floors, runs = append(floors, floor), append(runs, m)
			s.await("the recorded clicks to equal the redirects", 30*time.Second, 2*time.Second, func() bool {
				served := s.replies("GET /s/{code}", http.StatusFound)
				return served > 0 && s.clicks() == served
			})
		}
		m := medians(runs)
		r.row(fmt.Sprintf("among %d links", links), m[share] < target, "\t%.0f\t%.0f\t%.1f%%\t%.1f%%\t%.1f\t%.1f\t",
			m[rate], medians(floors)[rate], 100*m[share], 100*target, m[p50], m[p99])
		target = manyLinksTarget * m[share]
	}
	r.printf("\nAll %d redirects are recorded.", s.clicks())

	for some := range slices.Chunk(codes, 100) {
		_, header := s.exchange(visitor, "HEAD /s/"+some[0], nil, http.StatusFound)
		if header.Get("Location") != targetOf(some[0]) {
			fatalf("%s leads to %q", some[0], header.Get("Location"))
		}
	}
}

func targetOf(code string) string {
	return "https://example.com/articles/" + code + "?utm_source=plaza"
}

func (s *site) importLinks(m member, n int) (codes []string) {
	file := []byte("code,url\n")
	for range n {
		code := rand.Text()[:12]
		codes, file = append(codes, code), fmt.Appendf(file, "%s,%s\n", code, targetOf(code))
	}
	got := decode[struct{ Imported int }](s.do(m, "POST /api/v1/links/import", asFile(file), http.StatusOK))
	if got.Imported != n {
		fatalf("%d of %d links were imported", got.Imported, n)
	}
	return codes
}

// clicks adds up those of the first member's links.
func (s *site) clicks() (total int) {
	rows, err := csv.NewReader(bytes.NewReader(s.get(s.members[0], "/api/v1/links/export"))).ReadAll()
	check(err, "reading the export of links")
	for _, row := range rows[1:] {
		clicks, err := strconv.Atoi(row[slices.Index(rows[0], "clicks")])
		check(err, "reading a link's clicks")
		total += clicks
	}
	return total
}
