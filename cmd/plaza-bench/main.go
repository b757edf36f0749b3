// Command plaza-bench measures a real Plaza server against a bare HTTP handler.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"plaza/internal/bench"
)

const description = `Measures a real Plaza server with wrk, as a share of the floor: a bare HTTP handler on the same machine.

The server's data goes below TMPDIR, which should be on a disk for fsync to cost what it does in use.
The exit status is 1 if a reply is wrong, a write is lost or a target is missed.`

type flags struct {
	Binary   string        `help:"The plaza binary to measure. Without it, one is built from this module." type:"existingfile" placeholder:"FILE"`
	Postgres bool          `help:"Keep the data in a scratch database on the server that PLAZA_DATABASE_URL names."`
	Cluster  bool          `help:"Run two web nodes and a worker on the servers that scripts/services names, and count SQL statements."`
	Scale    bool          `help:"Time one client's requests on a large site, instead of rates under load."`
	Live     bool          `help:"Hold ten sockets a member open, and time 1,000 messages a second from sending to arrival."`
	Media    bool          `help:"Upload a video of 500 MB, and measure memory, and pages during its transcode."`
	Links    bool          `help:"Measure redirects over 10,000 short links, alone and among a million."`
	Limits   bool          `help:"Run the costliest loads that the limits allow, and report the peak of memory under each."`
	Likes    int           `help:"Likes for the posts to begin with, up to 1000 each." placeholder:"N"`
	Posts    int           `help:"Posts to publish first (default: 10000; 100000 with --scale, 20 with --live, --media or --links)." placeholder:"N"`
	Members  int           `help:"Members to sign in (default: 250; 2001 with --scale, 1000 with --live, 20 with --media or --links)." placeholder:"N"`
	Only     []string      `help:"Workloads to run, of: ${workloads}. With --limits, of: ${scenarios}." placeholder:"NAME"`
	Runs     int           `help:"Runs to take the median of." default:"1"`
	Duration time.Duration `help:"Length of each measurement, in whole seconds (default: 5s; 10s with --live)."`
	Profile  string        `help:"Save the server's CPU profile of each workload in this folder." type:"path" placeholder:"DIR"`

	// The benchmark starts itself with this flag to give the floor a process of its own.
	ServeFloor string `hidden:""`
}

func main() {
	var f flags
	cli := kong.Parse(&f, kong.Description(description),
		kong.Vars{"workloads": strings.Join(bench.Workloads(), ", "), "scenarios": strings.Join(bench.Scenarios(), ", ")})
	cli.FatalIfErrorf(run(f))
}

func run(f flags) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	if f.ServeFloor != "" {
		return bench.ServeFloor(ctx, f.ServeFloor)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	posts, members, duration := 10_000, 250, 5*time.Second
	switch {
	case f.Scale:
		posts, members = 100_000, 2001
	case f.Live:
		posts, members, duration = 20, 1000, 10*time.Second
	case f.Media, f.Links:
		posts, members = 20, 20
	}
	cfg := bench.Config{
		Binary:       f.Binary,
		FloorCommand: []string{self, "--serve-floor"},
		Scale:        f.Scale,
		Live:         f.Live,
		Media:        f.Media,
		Links:        f.Links,
		Limits:       f.Limits,
		Posts:        cmp.Or(f.Posts, posts),
		Likes:        f.Likes,
		Members:      cmp.Or(f.Members, members),
		Only:         f.Only,
		Runs:         f.Runs,
		Duration:     cmp.Or(f.Duration, duration),
		ProfileDir:   f.Profile,
	}
	if err := findServers(f, &cfg); err != nil {
		return err
	}

	report, err := bench.Run(ctx, cfg, slog.Default())
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		return err
	}
	if _, err := report.WriteTo(os.Stdout); err != nil {
		return err
	}
	if missed := report.Missed(); len(missed) > 0 {
		return fmt.Errorf("below target: %s", strings.Join(missed, ", "))
	}
	return nil
}

// findServers takes the addresses that the flags call for from the environment.
func findServers(f flags, cfg *bench.Config) error {
	var missing []string
	need := func(variable string) string {
		if os.Getenv(variable) == "" {
			missing = append(missing, variable)
		}
		return os.Getenv(variable)
	}
	if f.Postgres || f.Cluster {
		cfg.DatabaseURL = need("PLAZA_DATABASE_URL")
	}
	if f.Cluster {
		cfg.Cluster = &bench.Cluster{
			Redis: need("PLAZA_REDIS_URL"), NATS: need("PLAZA_NATS_URL"), OpenSearch: need("PLAZA_OPENSEARCH_URL"), S3: need("PLAZA_S3_URL"),
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf(`this run needs %s; try: eval "$(scripts/services up)"`, strings.Join(missing, ", "))
	}
	return nil
}
