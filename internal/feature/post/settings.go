package post

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/media"
)

// CheckSettings returns the first fault that saving c over old would meet in its title or its settings, so that an
// editor can save the text without that one. It stores nothing, and counts against no limit. old is empty for a new
// post.
func (s *Service) CheckSettings(ctx context.Context, v access.Viewer, c Content, old *Card) error {
	c.Body = ""
	p, err := s.clean(ctx, c)
	if err != nil {
		return err
	}
	if p.chosen == access.Paid && (old.Chosen != access.Paid || old.TierID != c.TierID) {
		if err := s.checkTier(ctx, v.ID, c.TierID, c.SeriesID); err != nil {
			return err
		}
	}
	if err := s.fileUnder(ctx, v.ID, p, old); err != nil {
		return err
	}
	if c.CoverID != 0 && c.CoverID != old.CoverID {
		_, err = s.media.Attachable(ctx, v.ID, c.CoverID, "cover_id", media.Image)
		if err != nil {
			return err
		}
	}
	if c.SeriesID == 0 {
		return nil
	}
	all, err := s.SeriesBy(ctx, v, v.ID)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(each *Series) bool { return each.ID == c.SeriesID })
	switch {
	case i < 0:
		return ErrUnknownSeries
	case c.SeriesID != old.SeriesID && len(all[i].Posts) >= MaxSeriesPosts:
		return errSeriesFull
	}
	return nil
}

// GoneUploads returns those of some uploads that no longer exist.
func (s *Service) GoneUploads(ctx context.Context, uploads []id.ID) ([]id.ID, error) {
	views, err := s.media.Views(ctx, uploads)
	if err != nil {
		return nil, fmt.Errorf("look for uploads: %w", err)
	}
	var gone []id.ID
	for i, view := range views {
		if view == nil {
			gone = append(gone, uploads[i])
		}
	}
	return gone, nil
}

var namedUpload = regexp.MustCompile(`<(?:img|a) [^<>]*?\b(?:src|href)="/media/([0-9]+)[#"]`)

// Uploads returns the pictures and attachments that a text shows or links to.
func (t *Text) Uploads() (uploads []id.ID) {
	for _, match := range namedUpload.FindAllStringSubmatch(t.stored, media.MaxInline) {
		uploads = append(uploads, id.OrNone(match[1]))
	}
	return uploads
}
