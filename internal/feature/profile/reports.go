package profile

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/profile/internal/store"
	"plaza/internal/infra/db"
)

// targetType lets members report a name, a bio and a picture. A profile has its member's id.
func (p profiles) targetType() moderation.TargetType {
	return moderation.TargetType{
		Name: access.UserTarget, Find: p.findReported, SetModeration: p.setModeration,
		Load: func(ctx context.Context, q db.Querier, member id.ID) (moderation.Target, error) {
			row, err := store.New(q).Reported(ctx, member)
			if err != nil {
				return moderation.Target{}, fmt.Errorf("read the reported profile: %w", err)
			}
			return moderation.Target{
				Author: member, Moderation: row.Moderation, Title: row.DisplayName, Lead: row.Bio,
			}, nil
		},
		// A spammer's profile is removed with the ban.
		ByAuthor: func(context.Context, *db.Tx, id.ID) ([]id.ID, error) { return nil, nil },
		Path: func(_ id.ID, author *account.Member) string {
			if author == nil || author.Deleted {
				return ""
			}
			return site.Profile(author.Username)
		},
	}
}

// findReported takes an id or a username.
func (p profiles) findReported(ctx context.Context, _ access.Viewer, name string) (id.ID, error) {
	member, err := p.accounts.Member(ctx, id.OrNone(name))
	if errors.Is(err, fault.ErrNotFound) {
		member, err = p.accounts.Find(ctx, name)
	}
	if err != nil {
		return 0, err
	}
	return member.ID, nil
}

// setModeration withholds a member's name and bio together with their picture's files, or shows them again.
func (p profiles) setModeration(ctx context.Context, tx *db.Tx, member id.ID, to access.Moderation) error {
	if err := p.accounts.SetModeration(ctx, tx, member, to); err != nil {
		return err
	}
	return p.media.Show(ctx, tx, member, member, media.EveryoneIf(to == ""))
}
