package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
	"plaza/internal/importer/postfile"
)

// uploader uploads the files of one import, and each content only once.
type uploader struct {
	media  *media.Service
	author id.ID
	stored map[content]id.ID
}

type content struct {
	purpose string
	sum     [sha256.Size]byte
}

// mention is an address in a post, and what the post uses it as.
type mention struct{ purpose, address string }

// entryUploads is the work on one entry's files.
type entryUploads struct {
	*uploader

	entry   postfile.Entry
	tried   map[mention]id.ID
	leftOut []error
	err     error // a failure of the site itself, which ends the work
}

// uploadAll uploads the local images and attachments of an entry, and points its content at them.
// It returns why it left some out; err is a failure of the site itself.
func (u *uploader) uploadAll(ctx context.Context, entry postfile.Entry, c *post.Content) (leftOut []error, err error) {
	e := &entryUploads{uploader: u, entry: entry, tried: map[mention]id.ID{}}
	if entry.Post.Cover != "" {
		c.CoverID = e.attach(ctx, "cover", entry.Post.Cover)
	}
	for _, address := range entry.Post.Gallery {
		if len(c.MediaIDs) == post.MaxMedia {
			e.leaveOut("image", address, media.ErrTooMany.With("max", post.MaxMedia))
			continue
		}
		image := e.attach(ctx, "image", address)
		if image != 0 {
			c.MediaIDs = append(c.MediaIDs, image)
		}
	}
	c.Body = postfile.MoveImages(c.Body, e.mover(ctx, media.Image))
	c.Body = postfile.MoveAttachments(c.Body, e.mover(ctx, media.Attachment))
	return e.leftOut, e.err
}

func (e *entryUploads) leaveOut(what, address string, reason error) {
	e.leftOut = append(e.leftOut, fmt.Errorf(`warning: the %s "%s" is left out: %w`, what, address, reason))
}

func (e *entryUploads) mover(ctx context.Context, purpose string) func(address string) string {
	return func(address string) string {
		upload := e.upload(ctx, mention{purpose, address})
		if upload == 0 {
			return ""
		}
		return site.Media(upload)
	}
}

// attach uploads an image for use outside the text, where an SVG cannot stand.
func (e *entryUploads) attach(ctx context.Context, what, address string) id.ID {
	image := e.upload(ctx, mention{media.Image, address})
	if image == 0 {
		return 0
	}
	_, err := e.media.Attachable(ctx, e.author, image, what, media.Image)
	switch {
	case err == nil:
		return image
	case isRefusal(err):
		e.leaveOut(what, address, err)
	default:
		e.err = fmt.Errorf("check the %s: %w", what, err)
	}
	return 0
}

// upload returns 0 for a file that is left out.
func (e *entryUploads) upload(ctx context.Context, m mention) id.ID {
	_, known := e.tried[m]
	if !known && e.err == nil {
		var refused error
		e.tried[m], refused, e.err = e.store(ctx, e.entry, m)
		if refused != nil {
			e.leaveOut(m.purpose, m.address, refused)
		}
	}
	return e.tried[m]
}

func (u *uploader) store(ctx context.Context, entry postfile.Entry, m mention) (upload id.ID, refused, err error) {
	file, refused := entry.Home.Open(m.address)
	if refused != nil {
		return 0, refused, nil
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	hash := sha256.New()
	size, refused := io.Copy(hash, file)
	if refused != nil {
		return 0, refused, nil
	}
	key := content{m.purpose, [sha256.Size]byte(hash.Sum(nil))}
	upload, known := u.stored[key]
	if known {
		return upload, nil, nil
	}
	name := filepath.Base(file.Name())
	name = cmp.Or(entry.Post.FileNames[name], name)
	upload, err = u.media.Import(ctx, u.author, m.purpose, name, io.NewSectionReader(file, 0, size))
	if isRefusal(err) {
		return 0, err, nil
	}
	if err != nil {
		return 0, nil, fmt.Errorf("upload %s: %w", m.address, err)
	}
	u.stored[key] = upload
	return upload, nil, nil
}

// isRefusal tells what is wrong with an entry from what is wrong with the site.
func isRefusal(err error) bool {
	kind := fault.From(err).Kind
	return err != nil && (kind == fault.Invalid || kind == fault.TooLarge)
}
