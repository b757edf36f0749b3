package id

import (
	"encoding/binary"
	"slices"
)

// Set is a packed set of ids: their differences in ascending order, as varints.
type Set []byte

// NewSet packs ids.
func NewSet(ids []ID) (set Set) {
	var last ID
	for _, each := range slices.Sorted(slices.Values(ids)) {
		set, last = binary.AppendUvarint(set, uint64(each-last)), each
	}
	return set
}

// Has reports whether the set holds an id.
func (s Set) Has(wanted ID) bool {
	for at := ID(0); at < wanted; {
		step, size := binary.Uvarint(s)
		if size <= 0 {
			break
		}
		if at, s = at+ID(step), s[size:]; at == wanted {
			return true
		}
	}
	return false
}
