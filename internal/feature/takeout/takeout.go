// Package takeout gives a member all that they have put on the site, as one zip.
package takeout

import (
	"archive/zip"
	"context"
	"io"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/link"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
	"plaza/internal/feature/takeout/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var exports = limit.Rule{Name: "takeout", Count: 5, Per: time.Hour}

// Service is the takeout feature.
type Service struct {
	db       *db.DB
	limits   *limit.Limiter
	accounts *account.Service
	media    *media.Service
	posts    *post.Service
	links    *link.Service
}

// New returns the service.
func New(database *db.DB, limits *limit.Limiter, accounts *account.Service, uploads *media.Service, posts *post.Service, links *link.Service) *Service {
	return &Service{db: database, limits: limits, accounts: accounts, media: uploads, posts: posts, links: links}
}

// export is one zip that is being written.
type export struct {
	*Service

	viewer access.Viewer
	q      *store.Queries
	zip    *zip.Writer
	copied map[id.ID]bool // the uploads that lie beside a post
}

// Export returns a function that streams the viewer's zip.
func (s *Service) Export(ctx context.Context, v access.Viewer) (func(io.Writer) error, error) {
	return func(w io.Writer) error {
		e := &export{Service: s, viewer: v, q: store.New(s.db), zip: zip.NewWriter(w), copied: map[id.ID]bool{}}
		for _, part := range []func(context.Context) error{e.writeRecords, e.writeLinks, e.writePosts, e.writeOtherUploads} {
			if err := part(ctx); err != nil {
				return err
			}
		}
		return e.zip.Close()
	}, s.limits.Admit(exports, v)
}

func (e *export) create(name string, method uint16) (io.Writer, error) {
	return e.zip.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: e.db.Now()})
}

func (e *export) writeLinks(ctx context.Context) error {
	w, err := e.create("links.csv", zip.Deflate)
	if err != nil {
		return err
	}
	return e.links.Export(ctx, e.viewer, w)
}
