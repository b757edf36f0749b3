package picture

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"image"
	"image/png"
	"io"
)

func (j *job) readPNG(ctx context.Context, data []byte) (*still, error) {
	var s still
	config, unreadable := png.DecodeConfig(bytes.NewReader(data))
	if unreadable == nil {
		err := checkSize(config.Width, config.Height, 1)
		if err != nil {
			return nil, err
		}
	}
	keyed, err := s.readPNGChunks(data[len(pngSignature):])
	if err != nil {
		return nil, err
	}
	if unreadable != nil {
		return nil, damaged(unreadable)
	}
	if !bytes.HasPrefix(data[len(pngSignature)+4:], []byte("IHDR")) {
		return nil, ErrDamaged
	}
	err = j.reserve(ctx, pngFootprint(data, image.Pt(config.Width, config.Height), keyed), &s)
	if err != nil {
		return nil, err
	}
	s.Image, err = png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err)
	}
	s.graphic = isGraphic(len(data), config.Width*config.Height)
	return &s, nil
}

// pngFootprint reads the header of a file that the decoder has accepted. keyed says that a colour is transparent.
func pngFootprint(data []byte, size image.Point, keyed bool) footprint {
	const grey, rgb, paletted = 0, 2, 3
	header := data[len(pngSignature)+8:]
	depth, colour, interlaced := header[8], header[9], header[12] != 0
	perPixel := int64(4)
	if colour == paletted || colour == grey && !keyed {
		perPixel = 1
	}
	if depth == 16 {
		perPixel *= 2
	}
	f := footprint{size: size, decoded: perPixel * area(size), working: int64(len(data))}
	f.opaque = !keyed && (colour == grey || colour == rgb || colour == paletted)
	if interlaced { // each pass is decoded apart, and then merged
		f.working += f.decoded
	}
	return f
}

// isGraphic tells a screenshot or drawing from a photo by how well it was compressed without loss.
func isGraphic(size, pixels int) bool {
	return size < 32<<10 || size < pixels/2
}

// readPNGChunks picks up the orientation and the colours, and checks that the image reaches its last chunk.
func (s *still) readPNGChunks(data []byte) (keyed bool, err error) {
	for len(data) >= 12 {
		size := int64(binary.BigEndian.Uint32(data))
		if size+12 > int64(len(data)) {
			break
		}
		switch body := data[8 : 8+size]; string(data[4:8]) {
		case "IEND":
			return keyed, nil
		case "tRNS":
			keyed = true
		case "eXIf":
			s.orientation = exifOrientation(body)
		case "cICP":
			s.displayP3 = size == 4 && body[0] == primariesP3
		case "iCCP":
			if _, packed, ok := bytes.Cut(body, []byte{0, 0}); ok && s.profile == nil {
				s.profile = inflateProfile(packed)
			}
		}
		data = data[size+12:]
	}
	return false, ErrTruncated
}

// inflateProfile returns an empty profile for a broken one, which browsers ignore too.
func inflateProfile(packed []byte) []byte {
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return []byte{}
	}
	profile, err := io.ReadAll(io.LimitReader(r, maxProfile))
	if err != nil {
		return []byte{}
	}
	return profile
}
