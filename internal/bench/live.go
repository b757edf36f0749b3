package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	socketsEach      = 10 // on average
	membersPerTalker = 5
	messageRate      = 1000 // a second
	sendsAtOnce      = 256

	liveLatencyTarget = 50 * time.Millisecond // at p99
	liveMemoryTarget  = 400e6                 // bytes
)

type liveReport struct {
	cfg              Config
	talkers          int
	sockets, talking int
	messages         int
	sendingTook      time.Duration
	arrivals         probe
	idle, peak       int64 // bytes
}

// spread gives the first members, who talk in pairs, one or two sockets, and the others the rest.
func spread(members int) (talkers int, sockets []int) {
	talkers, sockets = members/membersPerTalker/2*2, make([]int, members)
	left := socketsEach * members
	for i := range sockets {
		if sockets[i] = left / (members - i); i < talkers {
			sockets[i] = 1 + i%2
		}
		left -= sockets[i]
	}
	return talkers, sockets
}

// Message n goes from talker n to the other of that pair.
func talkersOf(n, talkers int) (from, to int) { return n % talkers, (n % talkers) ^ 1 }

// due is when message n should be sent, after the start.
func due(n int) time.Duration { return time.Duration(n) * time.Second / messageRate }

func (r *rig) measureLive(ctx context.Context) (*liveReport, error) {
	talkers, sockets := spread(r.cfg.Members)
	report := &liveReport{cfg: r.cfg, talkers: talkers, messages: int(r.cfg.Duration.Seconds()) * messageRate}
	err := inParallel(ctx, talkers, parallelism, func(ctx context.Context, i int) error {
		_, other := talkersOf(i, talkers)
		return r.site.follow(ctx, i, []int{(other - i - 1 + r.cfg.Members) % r.cfg.Members})
	})
	if err != nil {
		return nil, err
	}
	if _, _, err := r.rest(ctx); err != nil {
		return nil, err
	}
	if err := r.site.renewTokens(ctx, r.cfg.Duration+2*time.Minute); err != nil {
		return nil, err
	}

	r.log.Info("opening sockets", "count", socketsEach*r.cfg.Members)
	all, err := r.openTabs(ctx, sockets)
	defer all.close()
	if err != nil {
		return nil, err
	}
	if report.idle, err = r.server.memory("VmRSS"); err != nil {
		return nil, err
	}

	r.log.Info("sending messages", "count", report.messages)
	// Collecting the clients' garbage would count as the server's delay, so it is made rare.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	runtime.GC()
	began := time.Now()
	if err := r.talk(ctx, began, report); err != nil {
		return nil, err
	}
	report.sendingTook = time.Since(began)
	for _, t := range all {
		if report.sockets++; t.member >= talkers {
			continue
		}
		report.talking++
		for n := range report.messages {
			from, to := talkersOf(n, talkers)
			if t.member != from && t.member != to {
				continue
			}
			at, err := t.await(ctx, n)
			if err != nil {
				return nil, err
			}
			if t.member == to {
				// From when it was due, so that a stalled sender cannot hide a delay.
				report.arrivals.took = append(report.arrivals.took, at.Sub(began)-due(n))
			}
		}
	}
	if report.peak, err = r.server.memory("VmHWM"); err != nil {
		return nil, err
	}
	if err := all.check(); err != nil {
		return nil, err
	}
	return report, r.server.check(ctx)
}

// talk sends by the clock, whether or not earlier messages have been answered.
func (r *rig) talk(ctx context.Context, began time.Time, report *liveReport) error {
	api := &client{r.server.api.addr, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: sendsAtOnce}}}
	defer api.http.CloseIdleConnections()
	group, sending := errgroup.WithContext(ctx)
	group.SetLimit(sendsAtOnce)
	if r.cfg.ProfileDir != "" {
		group.Go(func() error {
			return r.server.profile(sending, filepath.Join(r.cfg.ProfileDir, "live.pprof"), r.cfg.Duration)
		})
	}
	for n := 0; n < report.messages && sleep(sending, time.Until(began.Add(due(n)))) == nil; n++ {
		from, to := talkersOf(n, report.talkers)
		sender := &r.site.members[from]
		group.Go(func() error {
			_, err := api.send(sending, request{
				method: http.MethodPost, path: "/api/v1/conversations/" + r.site.members[to].username + "/messages",
				token: sender.AccessToken, status: http.StatusCreated,
				body: map[string]string{"body": fmt.Sprint(n, " ", sender.remark), "client_key": fmt.Sprint(n)},
			})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (r *liveReport) Missed() (names []string) {
	if r.arrivals.percentile(.99) >= liveLatencyTarget {
		names = append(names, "send to receive")
	}
	if r.peak >= liveMemoryTarget {
		names = append(names, "memory")
	}
	return names
}

func (r *liveReport) WriteTo(w io.Writer) (int64, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s, %d members; %d cores, shared with the clients\n\n", r.cfg.engine(), r.cfg.Members, runtime.NumCPU())
	fmt.Fprintf(&out, "%d sockets: %d of %d members who talk in pairs (one or two each), and %d of %d who are idle.\n",
		r.sockets, r.talking, r.talkers, r.sockets-r.talking, r.cfg.Members-r.talkers)
	fmt.Fprintf(&out, "%d messages in %.1f s; each arrived once on every socket of its two people.\n", r.messages, r.sendingTook.Seconds())
	fmt.Fprintf(&out, "Send to receive: p50 %.1f ms, p99 %.1f ms (target: under %.0f).\n",
		millis(r.arrivals.percentile(.5)), millis(r.arrivals.percentile(.99)), millis(liveLatencyTarget))
	fmt.Fprintf(&out, "Resident memory: %.0f MB with the sockets open, %.0f MB at the peak (target: under %.0f).\n",
		float64(r.idle)/1e6, float64(r.peak)/1e6, liveMemoryTarget/1e6)
	return out.WriteTo(w)
}
