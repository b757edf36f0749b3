package importer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
	"plaza/internal/importer/postfile"
	"plaza/internal/infra/picture"
)

// imageUploader uploads the images of one import, and each content only once.
type imageUploader struct {
	media  *media.Service
	author id.ID
	stored map[[sha256.Size]byte]id.ID
}

// uploadAll uploads the local images of an entry, and points its content at them.
// It returns why it left some out; err is a failure of the site itself.
func (i *imageUploader) uploadAll(
	ctx context.Context, entry postfile.Entry, c *post.Content,
) (leftOut []error, err error) {
	tried := map[string]id.ID{}
	upload := func(address string) id.ID {
		if _, known := tried[address]; !known && err == nil {
			var refused error
			tried[address], refused, err = i.upload(ctx, entry.Home, address)
			if refused != nil {
				leftOut = append(leftOut, fmt.Errorf(`warning: the image "%s" is left out: %w`, address, refused))
			}
		}
		return tried[address]
	}
	if entry.Post.Cover != "" {
		c.CoverID = upload(entry.Post.Cover)
	}
	if c.CoverID != 0 {
		_, unfit := i.media.Attachable(ctx, i.author, c.CoverID, "cover_id", media.Image)
		if errors.Is(unfit, picture.ErrSVG) {
			c.CoverID = 0
			leftOut = append(leftOut, fmt.Errorf(`warning: the cover "%s" is left out: %w`, entry.Post.Cover, unfit))
		}
	}
	c.Body = postfile.MoveImages(c.Body, func(address string) string {
		if image := upload(address); image != 0 {
			return site.Media(image)
		}
		return ""
	})
	return leftOut, err
}

func (i *imageUploader) upload(
	ctx context.Context, home postfile.Home, address string,
) (image id.ID, refused, err error) {
	file, refused := home.OpenImage(address)
	if refused != nil {
		return 0, refused, nil
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	hash := sha256.New()
	size, refused := io.Copy(hash, file)
	if refused != nil {
		return 0, refused, nil
	}
	sum := [sha256.Size]byte(hash.Sum(nil))
	if image, known := i.stored[sum]; known {
		return image, nil, nil
	}
	image, err = i.media.Import(ctx, i.author, media.Image, io.NewSectionReader(file, 0, size))
	if err == nil {
		i.stored[sum] = image
	} else if kind := fault.From(err).Kind; kind == fault.Invalid || kind == fault.TooLarge {
		return 0, err, nil
	}
	return image, nil, err
}
