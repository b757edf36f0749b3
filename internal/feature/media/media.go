// Package media owns uploads: taking them in, turning them into files that are
// safe to serve, deciding who may fetch those, and collecting what nothing uses.
package media

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/feature/policy"
	"plaza/internal/infra/blob"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/outbox"
	"plaza/internal/infra/picture"
	"plaza/internal/infra/video"
)

// What an upload is for.
const (
	Attachment = "attachment" // a file that a text links to
	Avatar     = "avatar"
	Image      = "image"
	Video      = "video"
)

// The states of an upload.
const (
	Pending    = "pending" // not confirmed yet
	Processing = "processing"
	Ready      = "ready"
	Failed     = "failed"
	gone       = "gone" // only its row is left, until nothing more can arrive
)

// Media is an upload. Values are shared and never modified.
type Media struct {
	ID, Owner      id.ID
	Purpose, State string
	Width, Height  int           // as displayed
	Duration       time.Duration // of a video
	Progress       int           // of processing, in percent
	Name, Type     string        // of the main file; only one that is served as a download has a name
	Size           int64
	Failure        error   // the fault that made it fail
	Tracks         []Track // a video's subtitles, by language

	files    []file // smallest first; the last is the main one, and a video's others are its cover
	audience Audience
	epoch    int64
	public   *View // the same for everyone, so made once
}

// file is one stored form of an upload. Its JSON is stored.
type file struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Size   int64  `json:"size"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Title  string `json:"title,omitempty"` // what the member called a file that is served as a download
}

// Limits are what a member may upload.
type Limits struct {
	ImageBytes, VideoBytes int64
	AttachmentBytes        int64
	VideoLength            time.Duration
	Quota                  int64 // bytes for all of a member's files
	Transcodes             bool  // videos need not be browser-ready
}

// Options are the service's tools and bounds.
type Options struct {
	Files    blob.Store
	Videos   *video.Converter
	Memory   *budget.Budget
	Scratch  string // a local folder for work under way
	Secret   []byte // signs the addresses of files that are not public
	AssetURL string // the CDN for those that are, if there is one
	Limits   Limits
	Log      *slog.Logger
}

// Service is the media feature.
type Service struct {
	opts     Options
	db       *db.DB
	outbox   *outbox.Outbox
	limits   *limit.Limiter
	policy   *policy.Service
	accounts *account.Service
	filter   *filter.Service
	pictures *picture.Processor

	cache cache.Cache[id.ID, *Media]
	wake  chan struct{} // a video is waiting
}

// New returns the service.
func New(
	d feature.Deps, site *policy.Service, accounts *account.Service, rules *filter.Service, opts Options,
) *Service {
	opts.Limits.Transcodes = opts.Videos.Installed()
	s := &Service{
		opts: opts, db: d.DB, outbox: d.Outbox, limits: d.Limits, policy: site, accounts: accounts, filter: rules,
		pictures: picture.New(opts.Memory, opts.Videos.FFmpeg()), wake: make(chan struct{}, 1),
	}
	s.cache = cache.New(d.Caches, cache.Spec[id.ID, *Media]{Name: "media", Capacity: 20_000, Load: s.load})
	d.Outbox.Every(outbox.Bulk, "collect-media", time.Minute, s.collect)

	d.Takeout.Register(s.export, "media")
	d.Erasure.Register("media.erase", s.eraseMember)
	d.Erasure.Retained("media", "owner_id", "TRUE") // the collector deletes it once no report needs it
	d.Checks.Register(s.Check)
	return s
}

func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	if err := s.Release(ctx, tx, member); err != nil {
		return 0, err
	}
	return 0, store.New(tx).ExpireAllOfOwner(ctx, store.ExpireAllOfOwnerParams{OwnerID: member, Now: tx.Now()})
}

// Limits returns what a member may upload.
func (s *Service) Limits() Limits { return s.opts.Limits }

// HasCDN reports whether public files are served through a CDN.
func (s *Service) HasCDN() bool { return s.opts.AssetURL != "" }

// UploadOrigin is where browsers send files, or empty if that is this site.
func (s *Service) UploadOrigin() string { return s.opts.Files.Origin() }

func (s *Service) load(ctx context.Context, ids []id.ID) (map[id.ID]*Media, error) {
	rows, err := store.New(s.db).Rows(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read the uploads: %w", err)
	}
	all := make(map[id.ID]*Media, len(rows))
	for _, row := range rows {
		if row.State == gone {
			continue
		}
		m, err := fromRow(row)
		if err != nil {
			return nil, err
		}
		if m.isPublic() {
			m.public = m.view(s.opts.AssetURL, "")
		}
		all[row.ID] = m
	}
	return all, s.addTracks(ctx, all)
}

func fromRow(row store.Media) (m *Media, err error) {
	m = &Media{
		ID: row.ID, Owner: row.OwnerID, Purpose: row.Purpose, State: row.State, Progress: int(row.Progress),
		Duration: time.Duration(row.Duration) * time.Millisecond, audience: Audience(row.Audience), epoch: row.Epoch,
	}
	if err := json.Unmarshal([]byte(row.Files), &m.files); err != nil {
		return nil, fmt.Errorf("files of upload %s: %w", row.ID, err)
	}
	switch m.State {
	case Ready:
		m.Width, m.Height, m.Progress = m.main().Width, m.main().Height, 100
		m.Name, m.Type, m.Size = m.main().Title, m.main().Type, m.main().Size
	case Failed:
		m.Failure = restoreFailure(row.Failure)
	}
	return m, nil
}

func (m *Media) isPublic() bool { return m.State == Ready && m.audience >= Everyone }

func (m *Media) isSVG() bool { return m.Type == picture.SVGType }

// OnlyInText reports whether the upload is an attachment or an SVG. Those are never a cover, since other sites and
// mail programs, which a cover is given to, cannot show them.
func (m *Media) OnlyInText() bool { return m.Purpose == Attachment || m.isSVG() }

func (m *Media) main() file { return m.files[len(m.files)-1] }

// prefix is where all of an upload's files lie. The shard keeps folders small.
func prefix(media id.ID) string { return fmt.Sprintf("media/%03d/%s/", media%shards, media) }

const shards = 997

// stagingKey is where the bytes are sent. Since the key is signed, so are owner and purpose.
func stagingKey(media, owner id.ID, purpose string) string {
	return prefix(media) + "upload-" + owner.String() + "-" + purpose
}
