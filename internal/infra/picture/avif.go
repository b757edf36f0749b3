package picture

import (
	"context"
	"image"
	"slices"

	"plaza/internal/infra/isobox"
)

// The memory that the decoder's process was measured to take for a pixel of 8 bits a channel, and for a deeper one.
const (
	avifBytes     = 46
	deepAVIFBytes = 76
)

// MaxAVIFMemory bounds that process, and so an AVIF's pixels.
const MaxAVIFMemory = 640 << 20

// readAVIF takes the first frame of a sequence. The decoder gives RGB, and leaves cropping and turning to us.
func (j *job) readAVIF(ctx context.Context, data []byte) (*still, error) {
	own, all, err := readProperties(data)
	if err != nil {
		return nil, err
	}
	err = checkAVIFMemory(all)
	if err != nil {
		return nil, err
	}
	s := still{orientation: orientationOf(own)}
	img, err := decodeApart(ctx, avifFlag, data, j.reserveDecoded(ctx, data, &s))
	if err != nil {
		return nil, err
	}
	pixels, ok := img.(*image.RGBA)
	hasAlpha := slices.ContainsFunc(all, func(p isobox.Box) bool { return p.Type == "auxC" })
	if !ok || !wasDecoded(pixels, hasAlpha) {
		return nil, ErrDamaged
	}
	s.Image = pixels.SubImage(aperture(own, pixels.Rect))
	s.readColourBoxes(own)
	return &s, nil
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

func checkAVIFMemory(properties []isobox.Box) error {
	perPixel := int64(avifBytes)
	var size image.Point
	for _, p := range properties {
		const highDepth = 0x40
		if p.Type == "av1C" && len(p.Body) > 2 && p.Body[2]&highDepth != 0 {
			perPixel = deepAVIFBytes
		}
		claimed := image.Pt(int(uint32At(p.Body, 4)), int(uint32At(p.Body, 8)))
		if p.Type == "ispe" && area(claimed) > area(size) {
			size = claimed
		}
	}
	switch need := perPixel * area(size); {
	case need == 0:
		return ErrDamaged
	case need > MaxAVIFMemory:
		return ErrMemory.With("width", size.X).With("height", size.Y).With("need", need>>20+1).
			With("max", MaxAVIFMemory>>20)
	}
	return nil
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
