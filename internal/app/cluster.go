package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"plaza/internal/config"
	"plaza/internal/infra/db"
	"plaza/internal/infra/redis"
)

// openRedis leaves commands without it: they reach the servers through SQL.
func (a *App) openRedis(settings config.Settings, env Env) (err error) {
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
func (s *Site) joinCluster(ctx context.Context, settings config.Settings, hasDomain bool) error {
	missing := settings.MissingForCluster()
	leave, err := s.DB.AcquireClusterLock(ctx, len(missing) > 0 || hasDomain)
	switch {
	case errors.Is(err, db.ErrClusterLocked) && hasDomain:
		return fmt.Errorf("%w, and PLAZA_DOMAIN is for a site of one server; in a cluster, have the load balancer "+
			"speak HTTPS", err)
	case errors.Is(err, db.ErrClusterLocked) && len(missing) > 0:
		return fmt.Errorf("%w, and several nodes need %s", err, strings.Join(missing, "; and "))
	case errors.Is(err, db.ErrClusterLocked):
		return fmt.Errorf(
			"%w without PLAZA_REDIS_URL or PLAZA_S3_URL, or with PLAZA_DOMAIN, so it must be the only one; "+
				"change that, or stop it", err)
	case err != nil:
		return err
	}
	s.stops = append(s.stops, func() error { leave(); return nil })
	if err := s.Redis.Start(ctx); err != nil {
		return fmt.Errorf("PLAZA_REDIS_URL: %w", err)
	}
	return nil
}
