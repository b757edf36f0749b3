// Package bench measures a real Plaza server from outside, through its commands and public routes.
//
// Rates depend on the machine and vary between runs, so each is judged as a share of the floor: a
// bare net/http handler driven by the same wrk script in the same run. A rate counts only if the
// replies were right and every acknowledged write can be found afterwards.
//
// A feature adds a row to the table in workloads.go or limits.go. The code reads like a test: check and fatalf end
// the run at once, as t.Fatal does, and Run returns their error.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// maxDuration keeps a measurement well inside the life of an access token.
const maxDuration = 10 * time.Minute

// Flags say what to measure.
type Flags struct {
	Binary   string `help:"The plaza binary to measure (default: a fresh build)." type:"existingfile" placeholder:"FILE"`
	Postgres bool   `help:"Keep the data in a scratch database on the server that PLAZA_DATABASE_URL names."`

	Cluster bool `xor:"mode" help:"Run two web nodes and a worker on the servers of scripts/services, and count SQL."`
	Scale   bool `xor:"mode" help:"Time one client's requests on a large site, instead of rates under load."`
	Live    bool `xor:"mode" help:"Hold ten sockets a member open, and time 1,000 messages a second to their arrival."`
	Media   bool `xor:"mode" help:"Upload a video of 500 MB, and measure memory, and pages during its transcode."`
	Links   bool `xor:"mode" help:"Measure redirects over 10,000 short links, alone and among a million."`
	Mail    bool `xor:"mode" help:"Send a newsletter to Mailpit beside a bare SMTP client, and again to ten times the list."`
	Import  bool `xor:"mode" help:"Import a WordPress export and a tenth of it, and measure memory and members' writes."`
	Limits  bool `xor:"mode" help:"Run the costliest loads that the limits allow, and report each one's peak of memory."`

	Likes   int `placeholder:"N" help:"Likes for the posts to begin with, up to 1000 each."`
	Posts   int `placeholder:"N" help:"Posts to publish first (default: 10000; --scale 100000; other modes 20)."`
	Members int `placeholder:"N" help:"Members to sign in (default: 250; --scale 2001; --live 1000; other modes 20)."`

	Subscribers int `placeholder:"N" default:"2000" help:"The smaller list of --mail."`
	Megabytes   int `placeholder:"N" default:"500" help:"The size of the export of --import."`

	Only     []string      `placeholder:"NAME" help:"Workloads to run, of: ${workloads}. With --limits: ${scenarios}."`
	Runs     int           `default:"1" help:"Runs to take the median of."`
	Duration time.Duration `help:"Length of each measurement, in whole seconds (default: 5s; 10s with --live)."`
	Profile  string        `type:"path" placeholder:"DIR" help:"Save a CPU profile of each workload in this folder."`

	// The benchmark starts itself with this flag, to give the floor a process of its own.
	ServeFloor string `hidden:""`
}

// HelpVariables returns the values that the help of Flags refers to.
func HelpVariables() map[string]string {
	return map[string]string{"workloads": names(workloads()), "scenarios": names(scenarios())}
}

// A mode is one kind of run, with its defaults.
type mode struct {
	chosen                     bool
	posts, members, minMembers int
	duration                   time.Duration
	measure                    func(*site, *report)
}

func (f Flags) mode() mode {
	modes := []mode{
		{f.Scale, 100_000, 2001, modestFollowers + 3, 5 * time.Second, measureScale},
		{f.Live, 20, 1000, 2 * membersPerTalker, 10 * time.Second, measureLive},
		{f.Media, 20, 20, 2, 5 * time.Second, measureMedia},
		{f.Links, 20, 20, 2, 5 * time.Second, measureLinks},
		{f.Mail, 20, 2, 2, 5 * time.Second, measureMail},
		{f.Import, 20, 3, 3, 5 * time.Second, measureImport},
		{true, 10_000, 250, 2, 5 * time.Second, measureWorkloads},
	}
	return modes[slices.IndexFunc(modes, func(m mode) bool { return m.chosen })]
}

// Run starts a server, fills it, measures it and prints the figures. It fails if a target is missed. Nothing that it
// starts or makes outlives it, except the profiles.
func Run(ctx context.Context, f Flags, out io.Writer) error {
	if f.ServeFloor != "" {
		return serveFloor(ctx, f.ServeFloor)
	}
	m := f.mode()
	f.Posts, f.Members = cmp.Or(f.Posts, m.posts), cmp.Or(f.Members, m.members)
	f.Duration = cmp.Or(f.Duration, m.duration)
	switch {
	case f.Posts < pageSize || f.Members < m.minMembers || f.Runs < 1:
		return fmt.Errorf("this needs at least %d posts, %d members and 1 run", pageSize, m.minMembers)
	case f.Duration < time.Second || f.Duration > maxDuration || f.Duration%time.Second != 0:
		return fmt.Errorf("the duration must be whole seconds, from 1s to %v", maxDuration)
	}
	return catch(func() {
		if f.Limits { // a wrong name or a missing program fails before the slow steps
			choose(scenarios(), f.Only)
		} else if !f.Live && !f.Media && !f.Mail && !f.Import && !f.Scale {
			choose(workloads(), f.Only)
			_, err := exec.LookPath("wrk")
			check(err, "looking for wrk (on Debian: apt install wrk)")
		}
		dir, err := os.MkdirTemp("", "plaza-bench-")
		check(err, "making a scratch folder")
		defer os.RemoveAll(dir) //nolint:errcheck // what is left lies in TMPDIR
		if f.Binary == "" {
			f.Binary = build(ctx, dir)
		}

		r := new(report)
		r.printf("%s; %d cores, shared with the clients\n", f.engine(), runtime.NumCPU())
		if f.Limits {
			measureLimits(ctx, f, dir, r)
		} else {
			r.printf("%d posts, %d members\n", f.Posts, f.Members)
			withSite(ctx, f, dir, func(s *site) {
				s.awaitIndex()
				m.measure(s, r)
				s.command("", "check") // the tallies read counts, and this ties those counts to rows
			})
		}
		r.finish(out)
	})
}

func (f Flags) engine() string {
	switch {
	case f.Cluster:
		return "Two web nodes and a worker"
	case f.Postgres:
		return "PostgreSQL"
	}
	return "SQLite"
}

func build(ctx context.Context, dir string) (binary string) {
	slog.Info("building the server")
	binary = filepath.Join(dir, "plaza")
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-tags", "nodynamic", "-o", binary, "plaza/cmd/plaza")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOTMPDIR="+dir)
	output(cmd)
	return binary
}

// choose returns the rows of a table that are named, or all of them.
func choose[T fmt.Stringer](table []T, only []string) []T {
	for _, name := range only {
		if !slices.ContainsFunc(table, func(row T) bool { return row.String() == name }) {
			fatalf("there is no %q; choose from %s", name, names(table))
		}
	}
	return slices.DeleteFunc(table, func(row T) bool { return len(only) > 0 && !slices.Contains(only, row.String()) })
}

func names[T fmt.Stringer](table []T) string {
	var all []string
	for _, row := range table {
		all = append(all, row.String())
	}
	return strings.Join(all, ", ")
}
