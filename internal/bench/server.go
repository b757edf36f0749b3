package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A server is the plaza binary, serving from scratch folders as one process or as several.
type server struct {
	binary   string
	nodes    []*node   // profiles and memory figures are those of the first
	balancer *balancer // nil if there is one node
	api      *client
}

// A node is one process of a server.
type node struct {
	name, logPath string
	env           []string
	api, metrics  *client
	process       *process // the latest one started
}

func build(ctx context.Context, dir string) (string, error) {
	binary := filepath.Join(dir, "plaza")
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-tags", "nodynamic", "-o", binary, "plaza/cmd/plaza")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOTMPDIR="+dir)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the server: %w: %s", err, output)
	}
	return binary, nil
}

// startServer starts a node for each role, and gives them all the settings.
func startServer(ctx context.Context, binary, dir string, roles, settings []string) (*server, error) {
	addrs, err := freeAddresses(2 * len(roles))
	if err != nil {
		return nil, err
	}
	// Inherited settings would change what is measured, or aim the writes at somebody's real site.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PLAZA_") })
	env = slices.Concat(env, settings, []string{"PLAZA_RATE_LIMITS=off", "PLAZA_CAPTCHA=off"})

	s := &server{binary: binary}
	var web []string
	for i, role := range roles {
		data, listen, metrics := dataFolder(dir, i), addrs[2*i], addrs[2*i+1]
		s.nodes = append(s.nodes, &node{
			name: fmt.Sprintf("node %d (%s)", i+1, role), logPath: data + ".log", api: newClient(listen), metrics: newClient(metrics),
			env: slices.Concat(env, []string{"PLAZA_ROLE=" + role, "PLAZA_DATA=" + data, "PLAZA_LISTEN=" + listen, "PLAZA_METRICS_LISTEN=" + metrics}),
		})
		if role != "worker" {
			web = append(web, listen)
		}
	}
	if s.api = s.nodes[0].api; len(web) > 1 {
		if s.balancer, err = startBalancer(ctx, web); err != nil {
			return nil, err
		}
		s.api = newClient(s.balancer.addr)
		for _, n := range s.nodes {
			n.env = append(n.env, "PLAZA_BASE_URL=http://"+s.api.addr)
		}
	}
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func dataFolder(dir string, node int) string { return filepath.Join(dir, fmt.Sprint("node", node+1)) }

func (s *server) start(ctx context.Context) (err error) {
	for _, n := range s.nodes {
		cmd := exec.Command(s.binary, "serve")
		cmd.Env = n.env
		if n.process, err = startProcess(ctx, n.name, cmd, n.logPath, n.api); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) stop() (err error) {
	s.api.http.CloseIdleConnections()
	for _, n := range s.nodes {
		n.api.http.CloseIdleConnections()
		n.metrics.http.CloseIdleConnections()
		if n.process != nil {
			err = errors.Join(err, n.process.stop())
		}
	}
	return err
}

// close stops the server for good.
func (s *server) close() error {
	if s.balancer != nil {
		defer s.balancer.stop()
	}
	return s.stop()
}

// explain adds the end of each node's log to an error.
func (s *server) explain(err error) error {
	for _, n := range s.nodes {
		if n.process != nil {
			err = n.process.explain(err)
		}
	}
	return err
}

// check has the product compare every count with the rows behind it.
func (s *server) check(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, s.binary, "check")
	cmd.Env = s.nodes[0].env
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("plaza check: %w: %s", err, excerpt(output))
	}
	return nil
}

func (s *server) addSeller(ctx context.Context, username, password string) error {
	cmd := exec.CommandContext(ctx, s.binary, "user", "add", username, "--email", username+"@example.com", "--role", "seller", "--password-stdin")
	cmd.Env, cmd.Stdin = s.nodes[0].env, strings.NewReader(password+"\n")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("plaza user add: %w: %s", err, excerpt(output))
	}
	return nil
}
