// Package isobox splits and joins the nested boxes that MP4 and HEIC files are made of.
package isobox

import (
	"encoding/binary"
	"slices"
)

// Box is a four-letter type and a body, which may hold further boxes.
type Box struct {
	Type string
	Body []byte
}

// Header reads the start of a box that has the given room up to the end of its parent. The size includes the
// header and may exceed the room. Without a whole and sensible header, length is 0.
func Header(head []byte, room int64) (kind string, length, size int64) {
	if len(head) < 8 {
		return "", 0, 0
	}
	length, size = 8, int64(binary.BigEndian.Uint32(head))
	switch {
	case size == 0:
		size = room
	case size == 1 && len(head) >= 16:
		length, size = 16, int64(binary.BigEndian.Uint64(head[8:]))
	}
	if size < length {
		return "", 0, 0
	}
	return string(head[4:8]), length, size
}

// maxBoxes is far above the children of any real box, and bounds the memory that a run of empty ones can take.
const maxBoxes = 4096

// Split returns the boxes in data, up to the first that is not whole. Their bodies share data's memory.
func Split(data []byte) (boxes []Box) {
	for len(boxes) < maxBoxes {
		kind, length, size := Header(data, int64(len(data)))
		if length == 0 || size > int64(len(data)) {
			break
		}
		boxes, data = append(boxes, Box{kind, data[length:size:size]}), data[size:]
	}
	return boxes
}

// Find follows a path of types and returns the body of the first box at its end, or nil.
func Find(data []byte, path ...string) []byte {
	for _, kind := range path {
		boxes := Split(data)
		i := slices.IndexFunc(boxes, func(b Box) bool { return b.Type == kind })
		if i < 0 {
			return nil
		}
		data = boxes[i].Body
	}
	return data
}

// Join makes a box whose body is the parts.
func Join(kind string, parts ...[]byte) []byte {
	box := slices.Concat(append([][]byte{{0, 0, 0, 0}, []byte(kind)}, parts...)...)
	binary.BigEndian.PutUint32(box, uint32(len(box)))
	return box
}

// Only returns the boxes in data that have one of the types, joined again.
func Only(data []byte, kinds ...string) (kept []byte) {
	for _, box := range Split(data) {
		if slices.Contains(kinds, box.Type) {
			kept = append(kept, Join(box.Type, box.Body)...)
		}
	}
	return kept
}

// HasBrand reports whether a file that starts with head declares one of the brands.
func HasBrand(head []byte, brands ...string) bool {
	kind, length, size := Header(head, int64(len(head)))
	if kind != "ftyp" {
		return false
	}
	for brand := range slices.Chunk(head[length:min(size, int64(len(head)))], 4) {
		if slices.Contains(brands, string(brand)) {
			return true
		}
	}
	return false
}
