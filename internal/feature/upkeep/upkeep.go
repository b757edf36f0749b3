// Package upkeep owns what keeps a site running without its operator: the schedule and the history of backups, the
// doctor's findings, and telling the admins when a backup or a certificate fails.
package upkeep

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"plaza/internal/core/lang"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/notify"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// The admins' pages.
const (
	BackupsPath = "/admin/backups"
	DoctorPath  = "/admin/doctor"
)

// Options are what only a server has. A command leaves them out.
type Options struct {
	Plans    []Plan
	Archiver Archiver
	Doctor   Doctor
}

// Service takes the backups, and answers the admins' pages.
type Service struct {
	db         *db.DB
	limits     *limit.Limiter
	accounts   *account.Service
	notify     *notify.Service
	moderation *moderation.Service
	strings    *lang.Catalog
	log        *slog.Logger
	opts       Options

	wake    chan struct{}
	working sync.Mutex
}

// New returns a service without backups or a doctor.
func New(
	d feature.Deps, accounts *account.Service, notifications *notify.Service, staff *moderation.Service,
	log *slog.Logger,
) *Service {
	s := &Service{
		db: d.DB, limits: d.Limits, accounts: accounts, notify: notifications, moderation: staff, log: log,
		strings: d.Strings, wake: make(chan struct{}, 1),
	}
	s.registerAlerts()
	return s
}

// Configure is called before the server takes requests.
func (s *Service) Configure(opts Options) { s.opts = opts }

// Readiness is what a new site still has to set up.
type Readiness struct {
	SendsMail bool
	// TakesBackups is false on PostgreSQL, which its own tools back up.
	TakesBackups bool
	// LastArchive is when PLAZA_BACKUP_TO last got a good archive, if ever.
	LastArchive time.Time
}

// Readiness costs one small query, and calls no other server.
func (s *Service) Readiness(ctx context.Context) (r Readiness, err error) {
	r.SendsMail, _ = s.accounts.Sends()
	r.TakesBackups = len(s.opts.Plans) > 0
	statuses, err := s.Statuses(ctx)
	for _, status := range statuses {
		if status.Kind == Archive && status.Good != nil {
			r.LastArchive = status.Good.At
		}
	}
	return r, err
}
