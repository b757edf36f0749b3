package account

import (
	"context"
	"fmt"

	"plaza/internal/feature/account/internal/store"
	"plaza/internal/feature/takeout"
)

func (s *Service) exportProfile(ctx context.Context, a *takeout.Archive) error {
	p, err := s.Profile(ctx, a.Viewer)
	if err != nil {
		return err
	}
	return a.WriteJSON("profile.json", takeout.Record{
		"id": p.ID, "username": p.Username, "display_name": p.DisplayName, "bio": p.Bio, "avatar_id": p.Avatar,
		"banner_id": p.Banner, "links": p.Links,
		"email": p.Email, "phone": p.Phone, "language": p.Language, "created_at": p.JoinedAt,
	})
}

func (s *Service) exportProviders(ctx context.Context, a *takeout.Archive) error {
	identities, err := store.New(s.db).Identities(ctx, a.Viewer.ID)
	if err != nil {
		return fmt.Errorf("list the member's providers: %w", err)
	}
	records := make([]takeout.Record, len(identities))
	for i, each := range identities {
		records[i] = takeout.Record{"provider": each.Provider, "name": each.Label}
	}
	return a.WriteJSON("providers.json", records)
}
