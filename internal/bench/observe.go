package bench

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	pendingGauge = "plaza_outbox_pending"
	drainPoll    = 50 * time.Millisecond
	drainStall   = 30 * time.Second
)

// drain waits until the outbox is empty, and returns how long that took. A server that defers its
// work shows a high rate and a long drain, so the one means little without the other.
func (s *server) drain(ctx context.Context) (time.Duration, error) {
	began := time.Now()
	lowest, lowestAt := math.Inf(1), began
	for {
		metrics, err := s.nodes[0].metrics.send(ctx, get("/metrics"))
		if err != nil {
			return 0, err
		}
		pending, err := parseGauge(string(metrics), pendingGauge)
		switch {
		case err != nil:
			return 0, err
		case pending == 0:
			return time.Since(began), nil
		case pending < lowest:
			lowest, lowestAt = pending, time.Now()
		case time.Since(lowestAt) > drainStall:
			return 0, fmt.Errorf("the outbox still holds %.0f events and has not shrunk for %v", pending, drainStall)
		}
		if err := sleep(ctx, drainPoll); err != nil {
			return 0, err
		}
	}
}

// parseGauge reads a gauge without labels from Prometheus's text format.
func parseGauge(metrics, name string) (float64, error) {
	for line := range strings.Lines(metrics) {
		if fields := strings.Fields(line); len(fields) >= 2 && fields[0] == name {
			return strconv.ParseFloat(fields[1], 64)
		}
	}
	return 0, fmt.Errorf("the server's metrics lack %s", name)
}

// totals adds up each series over the nodes. One that a node has yet to count is absent, and so 0.
func (s *server) totals(ctx context.Context, series ...string) ([]float64, error) {
	totals := make([]float64, len(series))
	for _, n := range s.nodes {
		metrics, err := n.metrics.send(ctx, get("/metrics"))
		if err != nil {
			return totals, err
		}
		for i, name := range series {
			totals[i] += parseCounter(string(metrics), name)
		}
	}
	return totals, nil
}

func parseCounter(metrics, series string) float64 {
	_, rest, _ := strings.Cut("\n"+metrics, "\n"+series+" ")
	value, _, _ := strings.Cut(rest, "\n")
	count, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return 0
	}
	return count
}

// profile records the server's use of the CPU for the given time.
func (s *server) profile(ctx context.Context, path string, d time.Duration) error {
	req := get(fmt.Sprint("/debug/pprof/profile?seconds=", int(d.Seconds())))
	req.takes = d
	profile, err := s.nodes[0].metrics.send(ctx, req)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, profile, 0o644)
}

// memory returns, in bytes, one of the sizes that Linux keeps for the server's process.
func (s *server) memory(field string) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.nodes[0].process.cmd.Process.Pid))
	if err != nil {
		return 0, fmt.Errorf("reading the server's memory use, which needs Linux: %w", err)
	}
	return parseMemory(string(status), field)
}

func parseMemory(status, field string) (int64, error) {
	for line := range strings.Lines(status) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] == field+":" {
			kilobytes, err := strconv.ParseInt(fields[1], 10, 64)
			return kilobytes << 10, err
		}
	}
	return 0, fmt.Errorf("the server's status lacks %s", field)
}
