package picture

import (
	"bytes"
	"encoding/binary"
	"image"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

// maxProfile is above a printer's profile, the largest kind.
const maxProfile = 4 << 20

// profileFor reports whether the image has an ICC profile for the colour space, such as "RGB ", that is safe to parse.
// The parser allocates whatever a few counts claim, and running out of memory is not a panic that can be recovered.
func (s *still) profileFor(space string) bool {
	p := s.profile
	if len(p) < 132 || len(p) > maxProfile || string(p[16:20]) != space {
		return false
	}
	count := uint32At(p, 128)
	if count > 100 || 132+12*count > int64(len(p)) {
		return false
	}
	for i := range count {
		start, size := uint32At(p, 136+12*i), uint32At(p, 140+12*i)
		if start < 132+12*count || start+size > int64(len(p)) || !tagIsSafe(p[start:start+size]) {
			return false
		}
	}
	return true
}

func tagIsSafe(tag []byte) bool {
	size := int64(len(tag))
	if size < 12 {
		return true
	}
	switch string(tag[:4]) {
	case "mft1", "mft2": // a table with a dimension for each channel
		return tag[8] <= 4
	case "mAB ", "mBA ": // curves, and perhaps a table with 1 or 2 bytes a value
		if table := uint32At(tag, 24); table != 0 && (table+16 >= size || tag[table+16] != 1 && tag[table+16] != 2) {
			return false
		}
	case "curv":
	default:
		return true
	}
	for found := true; found; {
		_, tag, found = bytes.Cut(tag, []byte("curv"))
		if 2*uint32At(tag, 4) > size {
			return false
		}
	}
	return true
}

// uint32At gives 0 beyond the end.
func uint32At(data []byte, at int64) int64 {
	if at+4 > int64(len(data)) {
		return 0
	}
	return int64(binary.BigEndian.Uint32(data[at:]))
}

// applyProfile converts to sRGB, perhaps in place. Like a browser, it ignores a profile that it cannot use.
func applyProfile(img image.Image, data []byte) image.Image {
	profile, err := icc.NewProfileReader(bytes.NewReader(data)).ReadProfile()
	if err != nil {
		return img
	}
	converted, err := imaging.ConvertToSRGB(profile, imaging.Relative, true, img)
	if err != nil {
		return img
	}
	return converted
}
