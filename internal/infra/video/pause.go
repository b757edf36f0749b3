package video

import (
	"encoding/binary"
	"math"

	"plaza/internal/infra/isobox"
)

// A clip from a camera or a broadcast can have a clock that starts at, say, 1:00:00. An MP4 says so with a pause at
// the start of each track's edit list, which a player would sit through.

const editsAt = 8 // after the version, the flags and the count

// dropSharedPause shortens the pauses that the tracks start with, in place, until one of them starts at once.
func dropSharedPause(moov []byte, tracks []*track) {
	shared := uint64(math.MaxUint64)
	for _, t := range tracks {
		shared = min(shared, leadingPause(t.edits()))
	}
	if shared == 0 {
		return
	}
	shortenHeader(isobox.Find(moov, "mvhd"), 16, shared)
	for _, t := range tracks {
		shortenHeader(isobox.Find(t.source, "tkhd"), 20, shared)
		list := t.edits()
		width := numberWidth(list)
		if shorten(list[editsAt:][:width], shared) == 0 {
			copy(list[editsAt:], list[editsAt+editSize(list):])
			binary.BigEndian.PutUint32(list[4:], binary.BigEndian.Uint32(list[4:])-1)
		}
	}
}

// edits returns the body of the track's edit list, without anything after its last entry, or nil.
func (t *track) edits() []byte {
	list := isobox.Find(t.source, "edts", "elst")
	if len(list) < editsAt {
		return nil
	}
	length := editsAt + int64(binary.BigEndian.Uint32(list[4:]))*int64(editSize(list))
	return list[:min(length, int64(len(list)))]
}

// numberWidth is the size of a time in a box, which depends on its version.
func numberWidth(box []byte) int {
	if box[0] == 1 {
		return 8
	}
	return 4
}

// editSize is that of one entry: a duration, a time in the track and a rate.
func editSize(list []byte) int { return 2*numberWidth(list) + 4 }

func leadingPause(list []byte) uint64 {
	if list == nil || len(list) < editsAt+2*editSize(list) {
		return 0
	}
	width := numberWidth(list)
	if list[editsAt+width]&0x80 == 0 { // a pause has a negative time
		return 0
	}
	return bigEndian(list[editsAt:][:width])
}

// shortenHeader reduces the duration in a header, given its offset in version 0.
func shortenHeader(header []byte, at int, by uint64) {
	if len(header) == 0 {
		return
	}
	width := numberWidth(header)
	at += 2 * (width - 4) // two times come before it
	if at+width <= len(header) {
		shorten(header[at:][:width], by)
	}
}

// shorten subtracts from a stored number, and returns what is left.
func shorten(field []byte, by uint64) uint64 {
	left := max(bigEndian(field), by) - by
	copy(field, binary.BigEndian.AppendUint64(nil, left)[8-len(field):])
	return left
}

func bigEndian(field []byte) (n uint64) {
	for _, b := range field {
		n = n<<8 | uint64(b)
	}
	return n
}
