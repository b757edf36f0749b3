package picture

import (
	"context"
	"errors"
	"image"
	"slices"

	"plaza/internal/infra/isobox"
)

// readAVIF takes the first frame of a sequence. The decoders leave cropping and turning to us.
func (j *job) readAVIF(ctx context.Context, data []byte) (*still, error) {
	own, all, err := readProperties(data)
	if err != nil {
		return nil, err
	}
	s := still{orientation: orientationOf(own)}
	s.Image, err = j.decodeAVIF(ctx, data, own, all, &s)
	if err != nil {
		return nil, err
	}
	s.readColourBoxes(own, true)
	whole, ok := s.Image.(interface {
		SubImage(part image.Rectangle) image.Image
	})
	if ok {
		s.Image = whole.SubImage(aperture(own, s.Bounds()))
	}
	return &s, nil
}

// decodeAVIF prefers ffmpeg, which needs a third of the memory. What that cannot read goes to the built-in decoder.
func (j *job) decodeAVIF(ctx context.Context, data []byte, own, all []isobox.Box, s *still) (image.Image, error) {
	hasAlpha := slices.ContainsFunc(all, func(p isobox.Box) bool { return p.Type == "auxC" })
	if j.ffmpeg != "" && canLimitMemory && !hasAlpha {
		img, err := j.decodeWithFFmpeg(ctx, data, own, all, s)
		if !errors.Is(err, errNotForFFmpeg) {
			return img, err
		}
	}
	img, err := j.decodeApart(ctx, avifFlag, data, all, s)
	if err != nil {
		return nil, err
	}
	pixels, ok := img.(*image.RGBA)
	if !ok || !wasDecoded(pixels, hasAlpha) {
		return nil, ErrDamaged
	}
	return img, nil
}

// wasDecoded tells a picture from the unused memory that the decoder returns, without an error, for a frame that it
// cannot read. A picture shows something, and has no channel above its alpha.
func wasDecoded(img *image.RGBA, hasAlpha bool) bool {
	if !hasAlpha {
		return img.Opaque()
	}
	visible := false
	for p := range slices.Chunk(img.Pix, 4) {
		if max(p[0], p[1], p[2]) > p[3] {
			return false
		}
		visible = visible || p[3] > 0
	}
	return visible
}

// orientationOf returns the EXIF orientation for a file's quarter turns anticlockwise, and then its mirror.
func orientationOf(properties []isobox.Box) int {
	turns, mirror := 0, 0
	for _, p := range properties {
		switch {
		case len(p.Body) == 0:
		case p.Type == "irot":
			turns = int(p.Body[0] & 3)
		case p.Type == "imir":
			mirror = 1 + int(p.Body[0]&1)
		}
	}
	return [3][4]int{
		{1, 8, 3, 6},
		{4, 5, 2, 7}, // top and bottom change places
		{2, 7, 4, 5}, // left and right do
	}[mirror][turns]
}

// aperture returns the part of an image that its file says to show, so that what was cropped away is not served.
func aperture(properties []isobox.Box, whole image.Rectangle) image.Rectangle {
	for _, p := range properties {
		if p.Type != "clap" || len(p.Body) < 32 {
			continue
		}
		// Four fractions: the width, the height, and how far its centre is from the image's.
		var values [4]float64
		for i := range int64(len(values)) {
			values[i] = float64(int32(uint32At(p.Body, 8*i))) / float64(max(1, uint32At(p.Body, 8*i+4)))
		}
		x := int(values[2] + (float64(whole.Dx())-values[0])/2)
		y := int(values[3] + (float64(whole.Dy())-values[1])/2)
		part := image.Rect(x, y, x+int(values[0]), y+int(values[1])).Intersect(whole)
		if !part.Empty() {
			return part
		}
	}
	return whole
}
