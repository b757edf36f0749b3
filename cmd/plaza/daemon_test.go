//go:build unix && e2e

package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// daemon is a server on loopback that belongs to one test, which may break it.
type daemon struct {
	url string

	t         *testing.T
	dir, port string
	command   []string
	answers   func() bool
	cmd       *exec.Cmd // nil while it is down
}

// nobody runs the daemons for root, whom PostgreSQL refuses.
const nobody = 65534

func newDaemon(t *testing.T, variable string) (d *daemon, program string) {
	t.Helper()
	program = os.Getenv(variable)
	if program == "" {
		t.Skipf("this test needs %s; see scripts/services", variable)
	}
	dir, err := os.MkdirTemp("", "plaza-daemon-") //nolint:usetesting // only its owner may enter a test's folder
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	if os.Geteuid() == 0 {
		must(t, os.Chown(dir, nobody, nobody))
	}
	// A port below those that the kernel hands out stays free while the daemon is down.
	for port := 10000 + os.Getpid()%5000; ; port++ {
		if _, taken := ports.LoadOrStore(port, true); taken {
			continue
		}
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			must(t, listener.Close())
			return &daemon{t: t, dir: dir, port: strconv.Itoa(port)}, program
		}
	}
}

var ports sync.Map

func startValkey(t *testing.T) *daemon {
	t.Helper()
	d, program := newDaemon(t, "PLAZA_TEST_VALKEY")
	d.url, d.command = "redis://127.0.0.1:"+
		d.port, []string{program, "--bind", "127.0.0.1", "--port", d.port, "--save", ""}
	d.answers = func() bool { return d.ask("ping") == "PONG" }
	d.start()
	t.Cleanup(func() { d.stop(syscall.SIGKILL) })
	return d
}

// ask sends Valkey a command, and returns its answer or the failure.
func (d *daemon) ask(command ...string) string {
	cli := filepath.Join(filepath.Dir(d.command[0]), "valkey-cli")
	out, err := exec.Command(cli, append([]string{"-h", "127.0.0.1", "-p", d.port}, command...)...).Output()
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(string(out))
}

func startPostgres(t *testing.T) *daemon {
	t.Helper()
	d, bin := newDaemon(t, "PLAZA_TEST_POSTGRES")
	out, err := d.prepare(filepath.Join(bin, "initdb"), "-D", "cluster", "-U", "plaza", "-A", "trust", "-E", "UTF8",
		"--locale=C.UTF-8", "--no-sync").CombinedOutput()
	if err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	d.runPostgres(bin)
	return d
}

// runPostgres serves the files in the folder "cluster".
func (d *daemon) runPostgres(bin string) {
	t := d.t
	t.Helper()
	d.url = "postgres://plaza@127.0.0.1:" + d.port + "/postgres?sslmode=disable"
	// Without a sync of the files that initdb made, recovery takes no time worth waiting for.
	d.command = []string{
		filepath.Join(bin, "postgres"), "-D", "cluster", "-h", "127.0.0.1", "-p", d.port, "-k", "", "-c", "fsync=off",
	}
	d.answers = func() bool {
		conn, err := pgx.Connect(t.Context(), d.url)
		return err == nil && conn.Close(t.Context()) == nil
	}
	d.start()
	t.Cleanup(func() { d.stop(syscall.SIGQUIT) })
}

func (d *daemon) prepare(command ...string) *exec.Cmd {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = d.dir
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

func (d *daemon) start() {
	d.t.Helper()
	d.cmd = d.prepare(d.command...)
	must(d.t, d.cmd.Start())
	eventually(d.t, filepath.Base(d.command[0])+" to answer", d.answers)
}

func (d *daemon) signal(signal syscall.Signal) {
	d.t.Helper()
	must(d.t, d.cmd.Process.Signal(signal))
}

func (d *daemon) stop(signal syscall.Signal) {
	d.t.Helper()
	if d.cmd != nil {
		d.signal(signal)
		_ = d.cmd.Wait() // it reports the signal
		d.cmd = nil
	}
}
