package bench

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A node is one process of the server.
type node struct {
	addr, metrics string
	env           []string
	pid           int
	stop          func()
}

// configure chooses the nodes' addresses and settings.
func (s *site) configure() {
	// Inherited settings would change what is measured, or aim the writes at somebody's real site.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PLAZA_") })
	env = append(env, "PLAZA_RATE_LIMITS=off", "PLAZA_CAPTCHA=off")
	if s.Postgres || s.Cluster {
		s.createDatabase()
		env = append(env, "PLAZA_DATABASE_URL="+s.databaseURL)
	}
	addrs, roles := freeAddresses(7), []string{"all"}
	s.addr, s.floorAddr = addrs[0], addrs[6]
	if s.Cluster {
		s.addr, roles = s.startBalancer(addrs[0], addrs[2]), []string{"web", "web", "worker"}
		env = append(env, append(s.clusterSettings(), "PLAZA_BASE_URL=http://"+s.addr)...)
	}
	for i, role := range roles {
		n := &node{addr: addrs[2*i], metrics: addrs[2*i+1]}
		n.env = append(slices.Clone(env), "PLAZA_ROLE="+role, "PLAZA_DATA="+filepath.Join(s.dir, fmt.Sprint("node", i)),
			"PLAZA_LISTEN="+n.addr, "PLAZA_METRICS_LISTEN="+n.metrics)
		s.nodes = append(s.nodes, n)
	}
}

// freeAddresses returns distinct loopback addresses that were unused a moment ago.
func freeAddresses(n int) (addrs []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(err, "finding a free port")
		defer listener.Close()
		addrs = append(addrs, listener.Addr().String())
	}
	return addrs
}

// spawn returns once a program answers /readyz. Its output goes straight to a file, since reading it here would take
// time from the server.
func (s *site) spawn(n *node, program string, args ...string) {
	log, err := os.OpenFile(filepath.Join(s.dir, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	check(err, "opening the log")
	defer log.Close()
	ctx, terminate := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = n.env, log, log, 30*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	exited := make(chan error, 1)
	stop := func() {
		if ctx.Err() != nil || cmd.Process == nil {
			return
		}
		s.client.CloseIdleConnections()
		terminate()
		if err := <-exited; !cmd.ProcessState.Success() {
			fatalf("%s: %w", cmd, err)
		}
	}
	s.cleanup(stop)
	check(cmd.Start(), "starting "+program)
	go func() { exited <- cmd.Wait() }()
	n.pid, n.stop = cmd.Process.Pid, stop
	s.await(program+" to be ready", time.Minute, 5*time.Millisecond, func() bool {
		if len(exited) > 0 {
			fatalf("%s exited before it was ready", cmd)
		}
		return catch(func() { s.get(visitor, "http://"+n.addr+"/readyz") }) == nil
	})
}

func (s *site) start() {
	for _, n := range s.nodes {
		s.spawn(n, s.Binary, "serve")
	}
}

// restart starts the nodes again, with any more settings, and returns how many seconds they took to be ready. Their
// caches and their peaks of memory start afresh.
func (s *site) restart(settings ...string) float64 {
	for _, n := range s.nodes {
		n.stop()
		n.env = append(n.env, settings...)
	}
	return seconds(s.start)
}

// rest restarts the filled server, so that the figures describe serving and not filling.
func (s *site) rest() (startSeconds float64) {
	s.drain()
	startSeconds = s.restart()
	s.sleep(time.Second)
	return startSeconds
}

// command runs plaza with the first node's settings.
func (s *site) command(stdin string, args ...string) {
	cmd := exec.CommandContext(s.ctx, s.Binary, args...)
	cmd.Env, cmd.Stdin = s.nodes[0].env, strings.NewReader(stdin)
	output(cmd)
}

func (s *site) startFloor() {
	self, err := os.Executable()
	check(err, "finding this program")
	s.spawn(&node{addr: s.floorAddr}, self, "--serve-floor", s.floorAddr)
}

// serveFloor answers every request with the same 4 KB, or a short link with the same 302, until
// the context ends. No server built on net/http can do less for such a reply.
func serveFloor(ctx context.Context, addr string) error {
	body, location := bytes.Repeat([]byte("x"), 4<<10), targetOf("FIXED")
	length := strconv.Itoa(len(body))
	server := &http.Server{Addr: addr, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/s/") {
			w.Header().Set("Location", location)
			w.WriteHeader(http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("Content-Length", length)
		_, _ = w.Write(body) // wrk hangs up on the requests in flight when its time is over
	})}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Close()
	}
}

// numberAfter reads the number on the line that starts with a name, as in Prometheus's metrics or a file of /proc.
func numberAfter(text []byte, name string) (n float64, found bool) {
	_, rest, _ := strings.Cut("\n"+strings.ReplaceAll(string(text), "\t", " "), "\n"+name+" ")
	_, err := fmt.Sscan(rest, &n)
	return n, err == nil
}

// counter adds up a series over the nodes. One that a node has yet to count is absent, and so 0.
func (s *site) counter(series string) (total float64) {
	for _, n := range s.nodes {
		count, _ := numberAfter(s.get(visitor, "http://"+n.metrics+"/metrics"), series)
		total += count
	}
	return total
}

// replies counts those with a status on a route.
func (s *site) replies(route string, status int) int {
	return int(s.counter(fmt.Sprintf(`plaza_http_request_duration_seconds_count{route=%q,status="%d"}`, route, status)))
}

// drain waits until the outbox is empty. A server that defers its work shows a high rate and a long drain, so the one
// means little without the other.
func (s *site) drain() {
	for lowest := 1e18; lowest > 0; {
		s.await("the outbox to shrink", 30*time.Second, 50*time.Millisecond, func() bool {
			metrics := s.get(visitor, "http://"+s.nodes[0].metrics+"/metrics")
			pending, found := numberAfter(metrics, "plaza_outbox_pending")
			if !found {
				fatalf("the server's metrics lack plaza_outbox_pending")
			}
			shrunk := pending < lowest
			lowest = min(lowest, pending)
			return shrunk
		})
		if lowest > 0 {
			s.sleep(50 * time.Millisecond)
		}
	}
}

// megabytes returns one of the sizes that Linux keeps for the first node's process.
func (s *site) megabytes(field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.nodes[0].pid))
	check(err, "reading the server's memory use, which needs Linux")
	kibibytes, found := numberAfter(status, field+":")
	if !found {
		fatalf("the server's status lacks %s", field)
	}
	return kibibytes * 1024 / 1e6
}

// profiled runs work, and with --profile records the first node's use of the CPU meanwhile.
func (s *site) profiled(name string, work func()) {
	s.together(work, func() {
		if s.Profile == "" {
			return
		}
		address := fmt.Sprintf("http://%s/debug/pprof/profile?seconds=%.0f", s.nodes[0].metrics, s.Duration.Seconds())
		profile := s.get(visitor, address)
		check(os.MkdirAll(s.Profile, 0o755), "making the folder for profiles")
		check(os.WriteFile(filepath.Join(s.Profile, name+".pprof"), profile, 0o644), "saving a profile")
	})
}
