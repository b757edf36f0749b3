package link

import (
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/page"
	"plaza/internal/core/sheet"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/feature/takeout"
)

// Export writes all of the viewer's links as CSV that Import reads back.
func (s *Service) Export(ctx context.Context, v access.Viewer, w io.Writer) error {
	header := []string{
		"code", "short_url", "url", "title", "tags", "created_at", "clicks", "expires_at", "max_clicks",
		"forward_query", "status", "password_hash",
	}
	return sheet.WriteList(w, header,
		func(req page.Request) (page.List[*store.Link], error) { return s.list(ctx, v, Filter{}, req) },
		func(row *store.Link) []string { return s.cellsOf(*row) })
}

func (s *Service) cellsOf(row store.Link) []string {
	l := s.present(row)
	var expiry, most string
	if !l.ExpiresAt.IsZero() {
		expiry = l.ExpiresAt.Format(time.RFC3339Nano)
	}
	if l.MaxClicks > 0 {
		// the statistics may lag behind the cap
		most, l.Clicks = strconv.FormatInt(l.MaxClicks, 10), max(l.Clicks, row.Spent)
	}
	return []string{
		l.Code, l.ShortURL, l.URL, l.Title, strings.Join(l.Tags, ", "), l.CreatedAt.Format(time.RFC3339Nano),
		strconv.FormatInt(l.Clicks, 10),
		expiry, most, strconv.FormatBool(l.ForwardQuery), row.State, row.PasswordHash,
	}
}

func (s *Service) exportLinks(ctx context.Context, a *takeout.Archive) error {
	w, err := a.Create("links.csv")
	if err != nil {
		return err
	}
	return s.Export(ctx, a.Viewer, w)
}
