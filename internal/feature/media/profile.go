package media

import (
	"context"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/infra/db"
)

// SetAvatar makes an upload the viewer's picture or, with 0, takes theirs off.
func (s *Service) SetAvatar(ctx context.Context, v access.Viewer, media id.ID) error {
	err := s.checkProfilePicture(ctx, v, media, "avatar", Avatar)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.setAvatar(ctx, tx, v.ID, media) })
}

// SetBanner puts an image at the top of the viewer's profile or, with 0, takes theirs off.
func (s *Service) SetBanner(ctx context.Context, v access.Viewer, media id.ID) error {
	err := s.checkProfilePicture(ctx, v, media, "banner_id", Image)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		return s.setProfilePictures(ctx, tx, v.ID, account.PictureChange{Banner: &media})
	})
}

func (s *Service) checkProfilePicture(ctx context.Context, v access.Viewer, media id.ID, field, purpose string) error {
	err := s.limits.Admit(newImages, v)
	if err != nil || media == 0 {
		return err
	}
	err = v.May(access.Publish)
	if err != nil {
		return err
	}
	_, err = s.Attachable(ctx, v.ID, media, field, purpose)
	return err
}

func (s *Service) setAvatar(ctx context.Context, tx *db.Tx, member, media id.ID) error {
	return s.setProfilePictures(ctx, tx, member, account.PictureChange{Avatar: &media})
}

// setProfilePictures makes the member the holder of both their pictures.
func (s *Service) setProfilePictures(ctx context.Context, tx *db.Tx, member id.ID, change account.PictureChange) error {
	pictures, shown, err := s.accounts.SetPictures(ctx, tx, member, change)
	if err != nil {
		return err
	}
	pictures = slices.DeleteFunc(pictures, func(picture id.ID) bool { return picture == 0 })
	return s.use(ctx, tx, member, member, pictures, EveryoneIf(shown), 0)
}
