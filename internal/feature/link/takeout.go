package link

import (
	"context"

	"plaza/internal/feature/takeout"
)

func (s *Service) exportLinks(ctx context.Context, a *takeout.Archive) error {
	w, err := a.Create("links.csv")
	if err != nil {
		return err
	}
	return s.Export(ctx, a.Viewer, w)
}
