package admin

import (
	"context"
	"strconv"

	"plaza/internal/core/access"
	"plaza/internal/infra/outbox"
)

// Jobs lists the first 200 background jobs that are failing or parked.
func (s *Service) Jobs(ctx context.Context, v access.Viewer) ([]outbox.Failure, error) {
	if err := v.RequireAdmin(); err != nil {
		return nil, err
	}
	return s.outbox.Failures(ctx, 200)
}

// RetryJobs gives the parked jobs a fresh set of attempts, and says how many there were.
func (s *Service) RetryJobs(ctx context.Context, v access.Viewer) (int64, error) {
	if err := v.RequireAdmin(); err != nil {
		return 0, err
	}
	n, err := s.outbox.Unpark(ctx)
	if err != nil {
		return 0, err
	}
	return n, s.of.Moderation.Record(ctx, v, entry{Action: RetryJobs, Detail: strconv.FormatInt(n, 10)})
}
