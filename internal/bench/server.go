package bench

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A server is the plaza binary, serving from a scratch folder.
type server struct {
	binary  string
	dir     string
	env     []string
	api     *client
	metrics *client
	process *process // the latest one started
}

func build(ctx context.Context, dir string) (string, error) {
	binary := filepath.Join(dir, "plaza")
	cmd := exec.CommandContext(ctx, "go", "build", "-tags", "nodynamic", "-o", binary, "plaza/cmd/plaza")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOTMPDIR="+dir)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the server: %w: %s", err, output)
	}
	return binary, nil
}

func startServer(ctx context.Context, binary, dir, databaseURL string) (*server, error) {
	addrs, err := freeAddresses(2)
	if err != nil {
		return nil, err
	}
	// Inherited settings would change what is measured, or aim the writes at somebody's real site.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PLAZA_") })
	env = append(env,
		"PLAZA_DATA="+filepath.Join(dir, "data"),
		"PLAZA_LISTEN="+addrs[0],
		"PLAZA_METRICS_LISTEN="+addrs[1],
		"PLAZA_RATE_LIMITS=off",
		"PLAZA_CAPTCHA=off",
	)
	if databaseURL != "" {
		env = append(env, "PLAZA_DATABASE_URL="+databaseURL)
	}
	s := &server{binary: binary, dir: dir, env: env, api: newClient(addrs[0]), metrics: newClient(addrs[1])}
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *server) start(ctx context.Context) error {
	cmd := exec.Command(s.binary, "serve")
	cmd.Env = s.env
	p, err := startProcess(ctx, "the server", cmd, filepath.Join(s.dir, "server.log"), s.api)
	if err != nil {
		return err
	}
	s.process = p
	return nil
}

func (s *server) stop() error {
	s.api.http.CloseIdleConnections()
	s.metrics.http.CloseIdleConnections()
	return s.process.stop()
}

// check has the product compare every count with the rows behind it.
func (s *server) check(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, s.binary, "check")
	cmd.Env = s.env
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("plaza check: %w: %s", err, excerpt(output))
	}
	return nil
}

func (s *server) addSeller(ctx context.Context, username, password string) error {
	cmd := exec.CommandContext(ctx, s.binary, "user", "add", username, "--email", username+"@example.com", "--role", "seller", "--password-stdin")
	cmd.Env, cmd.Stdin = s.env, strings.NewReader(password+"\n")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("plaza user add: %w: %s", err, excerpt(output))
	}
	return nil
}
