package bench

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const (
	startTimeout = time.Minute
	stopTimeout  = 30 * time.Second
	logTail      = 4 << 10
)

// A process is a child that serves HTTP.
type process struct {
	name    string
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
	exitErr error // set before exited is closed
	stopped bool
}

// startProcess returns once the child answers /readyz. Its output goes straight to a file, since
// reading it here would take time from the server.
func startProcess(ctx context.Context, name string, cmd *exec.Cmd, logPath string, api *client) (*process, error) {
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	p := &process{name: name, cmd: cmd, logPath: logPath, exited: make(chan struct{})}
	go func() {
		p.exitErr = cmd.Wait()
		close(p.exited)
	}()
	if err := p.awaitReady(ctx, api); err != nil {
		return nil, errors.Join(err, p.stop())
	}
	return p, nil
}

func (p *process) awaitReady(ctx context.Context, api *client) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		_, err := api.send(ctx, get("/readyz"))
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return fmt.Errorf("%s exited before it was ready", p.name)
		case <-ctx.Done():
			return fmt.Errorf("%s did not become ready: %w", p.name, err)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// stop asks the child to exit, and kills it if it does not. It reports an unclean exit, once.
func (p *process) stop() error {
	if p.stopped {
		return nil
	}
	p.stopped = true

	if err := p.signal(syscall.SIGTERM); err != nil {
		return err
	}
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		if err := p.signal(os.Kill); err != nil {
			return err
		}
		<-p.exited
	}
	if p.exitErr != nil {
		return p.explain(fmt.Errorf("%s: %w", p.name, p.exitErr))
	}
	return nil
}

func (p *process) signal(sig os.Signal) error {
	if err := p.cmd.Process.Signal(sig); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return fmt.Errorf("stopping %s: %w", p.name, err)
	}
	return nil
}

// explain adds the end of the child's log, which is about to be deleted, to an error.
func (p *process) explain(cause error) error {
	log, err := os.ReadFile(p.logPath)
	if err != nil || len(log) == 0 {
		return errors.Join(cause, err)
	}
	return fmt.Errorf("%w\nthe log of %s ends:\n%s", cause, p.name, log[max(0, len(log)-logTail):])
}

// freeAddresses returns distinct loopback addresses that were unused a moment ago.
func freeAddresses(n int) ([]string, error) {
	addrs := make([]string, n)
	for i := range addrs {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addrs[i] = listener.Addr().String()
	}
	return addrs, nil
}
