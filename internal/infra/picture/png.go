package picture

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"image/png"
	"io"
)

func (j *job) readPNG(data []byte) (*still, error) {
	var s still
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err == nil {
		if err := j.admit(config.Width, config.Height, 1); err != nil {
			return nil, err
		}
	}
	if err := s.readPNGChunks(data[len(pngSignature):]); err != nil {
		return nil, err
	}
	if err == nil {
		s.Image, err = png.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return nil, damaged(err)
	}
	s.graphic = isGraphic(len(data), config.Width*config.Height)
	return &s, nil
}

// isGraphic tells a screenshot or drawing from a photo by how well it was compressed without loss.
func isGraphic(size, pixels int) bool {
	return size < 32<<10 || size < pixels/2
}

// readPNGChunks picks up the orientation and the colours, and checks that the image reaches its last chunk.
func (s *still) readPNGChunks(data []byte) error {
	for len(data) >= 12 {
		size := int64(binary.BigEndian.Uint32(data))
		if size+12 > int64(len(data)) {
			break
		}
		switch body := data[8 : 8+size]; string(data[4:8]) {
		case "IEND":
			return nil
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
	return ErrTruncated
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
