package picture

import (
	"image"
	"slices"

	"plaza/internal/infra/isobox"
)

func number(bigEndian []byte) (n int) {
	for _, digit := range bigEndian {
		n = n<<8 | int(digit)
	}
	return n
}

func claimedSize(ispe isobox.Box) image.Point {
	return image.Pt(int(uint32At(ispe.Body, 4)), int(uint32At(ispe.Body, 8)))
}

// fields reads the numbers of a box in turn. Past its end they are 0, and short is set.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) next(size int) int {
	if size > len(f.rest) {
		f.rest, f.short = nil, true
		return 0
	}
	n := number(f.rest[:size])
	f.rest = f.rest[size:]
	return n
}

// tiles are the coded frames of a photo, row by row. A phone stores many, and most other programs one.
type tiles struct {
	frames        [][]byte
	columns, rows int
}

// isTiled reports whether a file's photo is a grid of other images.
func isTiled(data []byte) bool {
	meta := isobox.Find(data, "meta")[4:]
	pitm := isobox.Find(meta, "pitm")
	return len(pitm) >= 6 && itemType(meta, number(pitm[4:])) == "grid"
}

// readTiles finds the frames of an AVIF's photo. It gives up on any layout but the usual ones.
func readTiles(data []byte) (t tiles, ok bool) {
	meta := isobox.Find(data, "meta")[4:]
	pitm := isobox.Find(meta, "pitm")
	if len(pitm) != 6 {
		return t, false
	}
	primary, items := number(pitm[4:]), readItems(data, meta)
	switch itemType(meta, primary) {
	case "av01":
		t = tiles{frames: [][]byte{items[primary]}, columns: 1, rows: 1}
	case "grid":
		grid := fields{rest: items[primary]}
		grid.next(2) // version and flags
		t.rows = 1 + grid.next(1)
		t.columns = 1 + grid.next(1)
		for _, item := range derivedFrom(meta, primary) {
			t.frames = append(t.frames, items[item])
		}
	default:
		return t, false
	}
	missing := slices.ContainsFunc(t.frames, func(frame []byte) bool { return len(frame) == 0 })
	return t, !missing && len(t.frames) == t.rows*t.columns
}

// readItems returns, by their ids, the content of the items that lie in one piece.
func readItems(data, meta []byte) map[int][]byte {
	f := fields{rest: isobox.Find(meta, "iloc")}
	version := f.next(4) >> 24
	sizes := f.next(2)
	offsetSize, lengthSize, baseSize, indexSize := sizes>>12, sizes>>8&15, sizes>>4&15, sizes&15
	if version > 1 || version == 1 && indexSize != 0 || lengthSize == 0 {
		return nil
	}
	items, inMeta := map[int][]byte{}, isobox.Find(meta, "idat")
	for range f.next(2) {
		item, source := f.next(2), data
		if version == 1 && f.next(2) == 1 {
			source = inMeta
		}
		f.next(2) // the file that it is in
		base := f.next(baseSize)
		pieces := f.next(2)
		for range pieces {
			start := base + f.next(offsetSize)
			length := f.next(lengthSize)
			if f.short {
				return nil
			}
			if pieces == 1 && start >= 0 && length >= 0 && length <= len(source)-start {
				items[item] = source[start : start+length]
			}
		}
	}
	return items
}

func itemType(meta []byte, item int) string {
	list := isobox.Find(meta, "iinf")
	for _, entry := range isobox.Split(list[min(6, len(list)):]) {
		if len(entry.Body) >= 12 && entry.Body[0] == 2 && number(entry.Body[4:6]) == item {
			return string(entry.Body[8:12])
		}
	}
	return ""
}

// derivedFrom returns the items that one is made of, in order.
func derivedFrom(meta []byte, item int) (parts []int) {
	list := isobox.Find(meta, "iref")
	for _, reference := range isobox.Split(list[min(4, len(list)):]) {
		if reference.Type == "dimg" && len(reference.Body) > 4 && number(reference.Body[:2]) == item {
			for part := range slices.Chunk(reference.Body[4:], 2) {
				parts = append(parts, number(part))
			}
		}
	}
	return parts
}
