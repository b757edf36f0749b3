package media

import (
	"context"
	"encoding/json"
	"fmt"
	"mime"
	"path"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/infra/blob"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

const (
	// uploadURLLife is the time to start sending. The transfer itself may take longer.
	uploadURLLife = 15 * time.Minute
	// keepUnused is how long an upload may lie unconfirmed or unused.
	keepUnused = 24 * time.Hour
	maxType    = 255 // characters
	maxName    = 255
)

// ErrNoVideos refuses a video on a site that has them switched off.
var ErrNoVideos = fault.New(fault.Forbidden, "videos_off", "This site has no videos.")

var (
	errEmpty  = fault.New(fault.Invalid, "empty_upload", "The file is empty. Choose another.").On("size")
	errTooBig = fault.New(fault.TooLarge, "file_too_large", "The file is larger than {max}. Choose a smaller one.").
			On("size")
	errNoSpace = fault.New(fault.TooLarge, "quota_exceeded",
		"Your uploads would take more than the {max} that each member has. Delete posts that you no longer need.").
		On("size")

	newImages = limit.Rule{Name: "upload-image", Count: 600, Per: time.Hour}
	newVideos = limit.Rule{Name: "upload-video", Count: 60, Per: time.Hour}
)

// Request announces a file. Its content type is signed, but not trusted.
type Request struct {
	Purpose, ContentType string
	Size                 int64
	Name                 string // of an attachment or an SVG, which is saved under it
}

// Upload tells a client how to send its file.
type Upload struct {
	blob.SignedUpload

	ID id.ID
}

// Begin reserves room for a file of the viewer's.
func (s *Service) Begin(ctx context.Context, v access.Viewer, r Request) (*Upload, error) {
	err := mayUpload(v, r.Purpose)
	if err != nil {
		return nil, err
	}
	rule := newImages
	if r.Purpose == Video {
		rule = newVideos
		site, err := s.policy.Site(ctx)
		if err != nil || !site.Has(access.Videos) {
			return nil, ErrNoVideos.On("purpose").Unless(err)
		}
	}
	if err := s.limits.Admit(rule, v); err != nil {
		return nil, err
	}
	if err := text.Check("content_type", r.ContentType, maxType); err != nil {
		return nil, err
	}
	r.Name, err = text.Line("name", r.Name, maxName)
	if err != nil {
		return nil, err
	}
	media, err := s.reserve(ctx, v.ID, r)
	if err != nil {
		return nil, err
	}
	signed, err := s.opts.Files.SignUpload(ctx, stagingKey(media, v.ID, r.Purpose), headerSafe(r.ContentType),
		r.Size, uploadURLLife)
	return &Upload{ID: media, SignedUpload: signed}, err
}

func (s *Service) reserve(ctx context.Context, owner id.ID, r Request) (media id.ID, err error) {
	bounds, purpose, size := s.opts.Limits, r.Purpose, r.Size
	most, known := map[string]int64{
		Avatar: bounds.ImageBytes, Image: bounds.ImageBytes, Video: bounds.VideoBytes,
		Attachment: bounds.AttachmentBytes,
	}[purpose]
	switch {
	case !known:
		return 0, fault.ErrChoice.On("purpose").With("choices", "avatar, image, video, attachment")
	case size <= 0:
		return 0, errEmpty
	case size > most:
		return 0, errTooBig.With("max", FormatSize(most))
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		if err := s.accounts.Lock(ctx, tx, owner); err != nil {
			return err
		}
		q := store.New(tx)
		if stored, err := q.Stored(ctx, owner); err != nil || stored+size > bounds.Quota {
			return errNoSpace.With("max", FormatSize(bounds.Quota)).Unless(err)
		}
		media = tx.NewID()
		// Until it is confirmed, an upload's one file is what is being sent.
		files, err := json.Marshal([]file{{Name: path.Base(stagingKey(media, owner, purpose)), Title: r.Name}})
		if err != nil {
			return fmt.Errorf("describe the upload: %w", err)
		}
		if err := q.Insert(ctx, store.InsertParams{
			ID: media, OwnerID: owner, Purpose: purpose, Bytes: size, Files: string(files), CreatedAt: tx.Now(),
			KeepUntil: tx.Now() + keepUnused.Milliseconds(),
		}); err != nil {
			return fmt.Errorf("store the upload: %w", err)
		}
		return nil
	})
	return media, err
}

// FormatSize writes a number of bytes for people, such as 1 GB for 2^30.
func FormatSize(bytes int64) string {
	return strings.NewReplacer(".0 ", " ", "iB", "B").Replace(humanize.IBytes(uint64(max(bytes, 0))))
}

// headerSafe returns a type that every client sends back unchanged. Browsers
// know none for some files, such as HEIC, so any text is accepted.
func headerSafe(declared string) string {
	name, _, err := mime.ParseMediaType(declared)
	if err != nil || !strings.Contains(name, "/") {
		return "application/octet-stream"
	}
	return name
}
