// Package bench measures a real Plaza server from outside, through its commands and public routes.
//
// Rates depend on the machine and vary between runs, so each is judged as a share of the floor: a
// bare net/http handler driven by the same wrk script in the same run. A rate counts only if the
// replies were right and every acknowledged write can be found afterwards.
//
// A feature adds its workload to the table in workload.go.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"time"
)

// maxDuration keeps a measurement well inside the life of an access token.
const maxDuration = 10 * time.Minute

// Config says what to measure.
type Config struct {
	Binary       string   // built from the current module if empty
	FloorCommand []string // given an address as one more argument, it calls ServeFloor
	DatabaseURL  string   // a PostgreSQL server on which to make a scratch database; SQLite if empty
	Cluster      *Cluster // the other servers, for two web nodes and a worker; one process if nil

	// Scale times single requests on a large site, instead of rates under load.
	Scale bool
	// Live holds sockets open and times messages from sending to arrival.
	Live bool
	// Media uploads one large video, and times pages while it is transcoded.
	Media bool
	// Links measures redirects, among few links and among a million.
	Links bool
	// Limits runs the costliest loads that the limits allow, each on a fresh server, and reports its peak of memory.
	Limits bool

	Posts   int
	Members int
	Likes   int // that the posts have before the workloads begin

	Only       []string // names of workloads or scenarios; all if empty
	Runs       int
	Duration   time.Duration
	ProfileDir string // no profiles are taken if empty
}

func (c Config) engine() string {
	if c.Cluster != nil {
		return "Two web nodes and a worker"
	}
	if c.DatabaseURL != "" {
		return "PostgreSQL"
	}
	return "SQLite"
}

func (c Config) validate() error {
	switch {
	case c.Posts < pageSize:
		return fmt.Errorf("at least %d posts are needed to fill a page", pageSize)
	case c.Members < 2:
		return errors.New("at least 2 members are needed")
	case c.Scale && c.Members <= modestFollowers+2:
		return fmt.Errorf("more than %d members are needed at scale", modestFollowers+2)
	case c.Live && c.Scale, c.Media && (c.Live || c.Scale), c.Links && (c.Media || c.Live || c.Scale):
		return errors.New("the live, media, links and scale measurements are separate runs")
	case c.Live && c.Members < 2*membersPerTalker:
		return fmt.Errorf("at least %d members are needed for a conversation among idle sockets", 2*membersPerTalker)
	case c.Cluster != nil && (c.Live || c.Media || c.Links || c.Scale):
		return errors.New("the live, media, links and scale measurements run on one node, not on the cluster")
	case c.Limits && (c.Cluster != nil || c.Live || c.Media || c.Links || c.Scale):
		return errors.New("the limits are a run of their own, on one node")
	case c.Runs < 1:
		return errors.New("at least 1 run is needed")
	case c.Duration < time.Second || c.Duration > maxDuration || c.Duration%time.Second != 0:
		return fmt.Errorf("the duration must be whole seconds, from 1s to %v", maxDuration)
	}
	return nil
}

// A Result is a table of figures.
type Result interface {
	io.WriterTo
	// Missed names what fell short of its target.
	Missed() []string
}

// Run starts a server, fills it and measures it. Nothing that it starts or makes outlives it,
// except the profiles.
func Run(ctx context.Context, cfg Config, log *slog.Logger) (_ Result, err error) {
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	if cfg.Limits {
		return measureLimits(ctx, cfg, log)
	}
	chosen, err := choose(cfg.Only)
	if err != nil {
		return nil, err
	}
	if _, err := exec.LookPath("wrk"); err != nil && !cfg.Live && !cfg.Media {
		return nil, fmt.Errorf("the benchmark needs wrk (on Debian: apt install wrk): %w", err)
	}
	finally := func(cleanUp func() error) { err = errors.Join(err, cleanUp()) }

	dir, err := os.MkdirTemp("", "plaza-bench-")
	if err != nil {
		return nil, err
	}
	defer finally(func() error { return os.RemoveAll(dir) })

	if cfg.Binary == "" {
		log.Info("building the server")
		if cfg.Binary, err = build(ctx, dir); err != nil {
			return nil, err
		}
	}
	roles, settings := []string{"all"}, []string(nil)
	var scratch database
	if cfg.DatabaseURL != "" {
		if scratch, err = createDatabase(ctx, cfg.DatabaseURL); err != nil {
			return nil, err
		}
		defer finally(scratch.drop)
		cfg.DatabaseURL = scratch.url
		settings = append(settings, "PLAZA_DATABASE_URL="+scratch.url)
	}
	if cfg.Cluster != nil {
		room := cfg.Cluster.newRoom()
		defer finally(room.clear)
		roles, settings = []string{"web", "web", "worker"}, append(settings, room.settings()...)
	}

	server, err := startServer(ctx, cfg.Binary, dir, roles, settings)
	if err != nil {
		return nil, err
	}
	defer finally(server.close)

	floor, err := startFloor(ctx, cfg.FloorCommand, dir)
	if err != nil {
		return nil, err
	}
	defer finally(floor.stop)

	log.Info("filling the site", "members", cfg.Members, "posts", cfg.Posts)
	site, err := fill(ctx, server.api, cfg.Members, cfg.Posts)
	if err == nil {
		err = site.awaitIndex(ctx)
	}
	if err != nil {
		return nil, server.explain(fmt.Errorf("filling the site: %w", err))
	}
	site.totals = server.totals
	r := &rig{cfg: cfg, log: log, dir: dir, server: server, database: scratch, floor: floor, site: site, spent: map[string]spent{}}
	var result Result
	switch {
	case cfg.Scale:
		result, err = r.measureScale(ctx)
	case cfg.Live:
		result, err = r.measureLive(ctx)
	case cfg.Links:
		result, err = r.measureLinks(ctx)
	case cfg.Media:
		result, err = r.measureMedia(ctx)
	case cfg.Cluster != nil:
		result, err = r.measureCluster(ctx, chosen)
	default:
		result, err = r.measureAll(ctx, chosen)
	}
	if err != nil {
		return nil, server.explain(err)
	}
	return result, nil
}
