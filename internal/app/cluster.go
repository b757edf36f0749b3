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
func (s *Site) joinCluster(ctx context.Context, settings config.Settings) error {
	missing := settings.MissingForCluster()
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
