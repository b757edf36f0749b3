// Package picture turns an uploaded image into the files that are served: upright, in sRGB, without metadata and in
// a few widths. It ignores a file's name and declared type.
package picture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"plaza/internal/core/fault"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/isobox"
)

// The limits, all checked before any pixel is decoded.
const (
	MaxBytes           = 100 << 20
	MaxPixels          = 65_000_000 // admits the photos of a 64-megapixel phone
	MaxSide            = 65_500
	MaxFrames          = 2000
	MaxAnimationPixels = 200_000_000 // frames × width × height
)

// The reasons for refusing a file.
var (
	ErrEmpty = fault.New(fault.Invalid, "image_empty", "This file is empty. Choose the image again.")
	ErrSVG   = fault.New(fault.Invalid, "image_svg",
		"An SVG image cannot be used here. Export it as PNG and upload that.")
	ErrVideo = fault.New(fault.Invalid, "image_is_video",
		"This file looks like a video, not an image. Post it as a video instead.")
	ErrFormat = fault.New(fault.Invalid, "image_format",
		"This file is not a JPEG, PNG, WebP, GIF, HEIC, AVIF or SVG image. Save it in one of these formats.")
	ErrTruncated = fault.New(fault.Invalid, "image_truncated",
		"This image is cut off before its end. Upload the complete file.")
	ErrDamaged = fault.New(fault.Invalid, "image_damaged",
		"This image is damaged and cannot be read. Save it again and upload the new file.")
	ErrTinyHEIC = fault.New(fault.Invalid, "image_tiny_heic",
		"A HEIC image must be at least {min} pixels on each side. Save this one as PNG.").With("min", minHEICSide)
	ErrTooSlow = fault.New(fault.TooLarge, "image_too_slow",
		"This image took too long to read. Save it as JPEG and upload that.")
	ErrBytes = fault.New(fault.TooLarge, "image_too_many_bytes",
		"An image may have at most {max} MB. Save it at a smaller size.").With("max", MaxBytes>>20)
	ErrPixels = fault.New(fault.TooLarge, "image_too_many_pixels",
		"This image is {width} × {height} pixels; the limit is {max} megapixels and {side} pixels a side. "+
			"Scale it down.").With("max", MaxPixels/1_000_000).With("side", MaxSide)
	ErrAnimation = fault.New(fault.TooLarge, "image_animation_too_large",
		"An animation may have at most {frames} frames and {max} megapixels in all its frames together. Shorten it, "+
			"or post it as a video.").With("frames", MaxFrames).With("max", MaxAnimationPixels/1_000_000)
)

// Shape says what an image is for.
type Shape int

// The shapes.
const (
	Whole  Shape = iota // all of the image, in a few widths
	Square              // an avatar: one still, cropped to the centre
)

// File is one rendition.
type File struct {
	Path, Type, Ext string // such as "image/jpeg" and "jpg"
	Width, Height   int
}

// Processor decodes one image at a time, because a single photo can take hundreds of megabytes.
type Processor struct {
	turn   chan struct{}
	memory *budget.Budget
	ffmpeg string
}

// New returns a Processor. A program needs only one. ffmpeg is that program's path, or empty.
func New(memory *budget.Budget, ffmpeg string) *Processor {
	return &Processor{turn: make(chan struct{}, 1), memory: memory, ffmpeg: ffmpeg}
}

// Process writes renditions of src into dir, narrowest first; the last is the main one. A *fault.Error says that the
// file will never do, and any other error may pass. After an error nothing is left in dir.
func (p *Processor) Process(ctx context.Context, src, dir string, shape Shape) ([]File, error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	j := job{dir: dir, shape: shape, memory: p.memory, ffmpeg: p.ffmpeg}
	err := j.run(ctx, src)
	j.collect() // an idle server would otherwise hold the pixels for minutes
	if j.release != nil {
		j.release()
	}
	if err != nil {
		for _, file := range j.files {
			if failed := os.Remove(file.Path); failed != nil {
				err = errors.Join(err, failed)
			}
		}
		return nil, err
	}
	return j.files, nil
}

// job is the processing of one file.
type job struct {
	dir   string
	shape Shape
	files []File // written so far
	large bool   // it has used enough memory to be worth a collection

	ffmpeg  string
	memory  *budget.Budget
	release func() // nil until memory is reserved
}

func (j *job) run(ctx context.Context, src string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(fmt.Errorf("decoder panicked: %v", cause))
		}
	}()
	info, err := os.Stat(src)
	if err != nil {
		return err
	}
	if info.Size() > MaxBytes {
		return ErrBytes
	}
	data, err := os.ReadFile(src)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	j.large = len(data) > 4<<20
	read, err := sniff(data)
	if err != nil {
		return err
	}
	decoded, err := read(j, ctx, data)
	if err != nil || decoded == nil {
		return err
	}
	return j.render(ctx, decoded)
}

// checkSize checks the size that a file claims against the limits.
func checkSize(width, height, frames int) error {
	pixels := int64(width) * int64(height)
	switch {
	case width < 1 || height < 1 || frames < 1:
		return ErrDamaged
	case width > MaxSide || height > MaxSide || pixels > MaxPixels:
		return ErrPixels.With("width", width).With("height", height)
	case frames > MaxFrames || pixels*int64(frames) > MaxAnimationPixels:
		return ErrAnimation
	}
	return nil
}

// damaged keeps a decoder's error for the log, behind the fault that a member reads.
func damaged(cause error) error {
	return fmt.Errorf("%w (%w)", ErrDamaged, cause)
}

// reader decodes one format. It returns no still for an animation or an SVG, which it writes as it reads.
type reader func(*job, context.Context, []byte) (*still, error)

const pngSignature = "\x89PNG\r\n\x1a\n"

// sniff returns the reader for a file's format, or says what else the file seems to be.
func sniff(data []byte) (reader, error) {
	head := data[:min(len(data), 4096)]
	at := func(offset int, magic string) bool {
		return len(head) >= offset && bytes.HasPrefix(head[offset:], []byte(magic))
	}
	switch {
	case len(head) == 0:
		return nil, ErrEmpty
	case at(0, "\xff\xd8\xff"):
		return (*job).readJPEG, nil
	case at(0, pngSignature):
		return (*job).readPNG, nil
	case at(0, "GIF87a"), at(0, "GIF89a"):
		return (*job).readGIF, nil
	case at(0, "RIFF") && at(8, "WEBP"):
		return (*job).readWebP, nil
	case isobox.HasBrand(head, "heic", "heix"):
		return (*job).readHEIC, nil
	case isobox.HasBrand(head, "avif", "avis"):
		return (*job).readAVIF, nil
	case isobox.HasBrand(head, "mif1", "msf1", "crx ", "M4A "):
		return nil, ErrFormat
	case at(4, "ftyp"), at(4, "moov"), at(4, "mdat"), at(0, "\x1a\x45\xdf\xa3"), at(0, "RIFF") && at(8, "AVI "),
		at(0, "FLV\x01"):
		return nil, ErrVideo
	case bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("<")) && bytes.Contains(data, []byte("svg")):
		return (*job).readSVG, nil
	}
	return nil, ErrFormat
}
