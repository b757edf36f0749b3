package account

import (
	"context"

	"plaza/internal/feature/account/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
)

func (s *Service) exportProfile(ctx context.Context, a *takeout.Archive) error {
	p, err := s.Profile(ctx, a.Viewer)
	if err != nil {
		return err
	}
	return a.WriteJSON("profile.json", takeout.Record{
		"id": p.ID, "username": p.Username, "display_name": p.DisplayName, "bio": p.Bio, "avatar_id": p.Avatar,
		"email": p.Email, "phone": p.Phone, "language": p.Language, "created_at": p.JoinedAt,
	})
}

func (s *Service) exportSecurityLog(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "security-log.json",
		func(last store.ExportSecurityEventsRow) ([]store.ExportSecurityEventsRow, error) {
			return store.New(s.db).ExportSecurityEvents(ctx, store.ExportSecurityEventsParams{
				MemberID: a.Viewer.ID, After: last.ID,
			})
		}, func(r store.ExportSecurityEventsRow) takeout.Record {
			return takeout.Record{
				"kind": r.Kind, "detail": r.Detail, "device": r.Device, "address": r.Address, "at": db.Time(r.At),
			}
		})
}

func (s *Service) exportProviders(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "providers.json",
		func(last store.ExportIdentitiesRow) ([]store.ExportIdentitiesRow, error) {
			return store.New(s.db).ExportIdentities(ctx, store.ExportIdentitiesParams{
				MemberID: a.Viewer.ID, After: last.Provider,
			})
		}, func(r store.ExportIdentitiesRow) takeout.Record {
			return takeout.Record{"provider": r.Provider, "name": r.Label}
		})
}
