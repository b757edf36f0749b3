package doctor

import (
	"context"
	"errors"

	"plaza/internal/infra/db"
)

func (d *Doctor) checkStandbys(ctx context.Context) (found []finding) {
	if d.site.DatabaseReplicaURL == "" || !d.site.OnPostgres() { // checkSettings reports the second
		return nil
	}
	standbys, err := db.InspectStandbys(ctx, d.site.DatabaseURL, d.site.DatabaseReplicaURL)
	if err != nil {
		return problem("standby_unchecked", "", err)
	}
	for _, s := range standbys {
		switch {
		case s.Err == nil:
			found = append(found, fine("standby_ok", s.Address)...)
		case errors.Is(s.Err, db.ErrBehind):
			found = append(found, advice("standby_behind", s.Address)...)
		case errors.Is(s.Err, db.ErrNotStandby):
			found = append(found, advice("standby_primary", s.Address)...)
		case errors.Is(s.Err, db.ErrNoStatistics):
			found = append(found, problem("standby_role", s.Address, nil)...)
		default:
			found = append(found, problem("standby_failed", s.Address, s.Err)...)
		}
	}
	return found
}
