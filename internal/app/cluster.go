package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"plaza/internal/infra/db"
	"plaza/internal/infra/redis"
)

// ClusterSettings each move one concern to a server of its own.
type ClusterSettings struct {
	RedisURL          string `env:"PLAZA_REDIS_URL" placeholder:"URL" help:"Share caches, limits and live updates between nodes through this Redis or Valkey."`
	RedisURLFile      string `env:"PLAZA_REDIS_URL_FILE" placeholder:"FILE" help:"Read the Redis URL from a file."`
	NATSURL           string `name:"nats-url" env:"PLAZA_NATS_URL" placeholder:"URL" help:"Carry events over this NATS server's JetStream."`
	NATSURLFile       string `name:"nats-url-file" env:"PLAZA_NATS_URL_FILE" placeholder:"FILE" help:"Read the NATS URL from a file."`
	OpenSearchURL     string `name:"opensearch-url" env:"PLAZA_OPENSEARCH_URL" placeholder:"URL" help:"Search with this OpenSearch, and with PostgreSQL while it is down."`
	OpenSearchURLFile string `name:"opensearch-url-file" env:"PLAZA_OPENSEARCH_URL_FILE" placeholder:"FILE" help:"Read the OpenSearch URL from a file."`
}

// missingForCluster names what this server would keep to itself, each with its reason.
func (s Settings) missingForCluster() (reasons []string) {
	if !s.onPostgres() {
		reasons = append(reasons, "PLAZA_DATABASE_URL, since a SQLite file serves one server")
	}
	if s.RedisURL == "" && s.RedisURLFile == "" {
		reasons = append(reasons,
			"PLAZA_REDIS_URL, or a node would not hear of the others' changes, limits and messages")
	}
	if s.S3URL == "" && s.S3URLFile == "" {
		reasons = append(reasons, "PLAZA_S3_URL, or a file would be on one node only")
	}
	return reasons
}

// checkRole refuses half of a server whose other half could not work with it.
func checkRole(settings Settings, role string) error {
	if missing := settings.missingForCluster(); (role == "web" || role == "worker") && len(missing) > 0 {
		return fmt.Errorf("--role %s is one of several nodes, and those need %s", role, strings.Join(missing, "; and "))
	}
	return nil
}

// openRedis leaves commands without it: they reach the servers through SQL.
func (a *App) openRedis(settings Settings, env Env) (err error) {
	if settings.RedisURL == "" || !env.serving {
		return nil
	}
	a.Redis, err = redis.New(settings.RedisURL, a.DB, env.Log)
	if err != nil {
		return fmt.Errorf("PLAZA_REDIS_URL: %w", err)
	}
	return nil
}

// joinCluster takes this server's place among the others, if there may be any.
func (s *Site) joinCluster(ctx context.Context, settings Settings) error {
	missing := settings.missingForCluster()
	leave, err := s.DB.AcquireClusterLock(ctx, len(missing) > 0)
	switch {
	case errors.Is(err, db.ErrClusterLocked) && len(missing) > 0:
		return fmt.Errorf("%w, and several nodes need %s", err, strings.Join(missing, "; and "))
	case errors.Is(err, db.ErrClusterLocked):
		return fmt.Errorf(
			"%w without PLAZA_REDIS_URL or PLAZA_S3_URL, so it must be the only one; give it both, or stop it", err)
	case err != nil:
		return err
	}
	s.stops = append(s.stops, func() error { leave(); return nil })
	if err := s.Redis.Start(ctx); err != nil {
		return fmt.Errorf("PLAZA_REDIS_URL: %w", err)
	}
	return nil
}
