package picturetest

import (
	"encoding/binary"
	"image"
	"slices"
	"testing"

	"plaza/internal/infra/isobox"
)

// GridAVIF stores four tiles of one size as a phone does: in two rows, cut to a size at the right and the bottom.
// It skips the test without ffmpeg.
func GridAVIF(t testing.TB, tiles [4]image.Image, size image.Point, pixelFormat string) []byte {
	t.Helper()
	box, full := isobox.Join, make([]byte, 4)
	short := func(n int) []byte { return binary.BigEndian.AppendUint16(nil, uint16(n)) }
	long := func(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }

	items := [][]byte{slices.Concat([]byte{0, 0, 1, 1}, short(size.X), short(size.Y))}
	var config []byte
	for _, tile := range tiles {
		var frame []byte
		frame, config = encodeAV1(t, tile, pixelFormat)
		items = append(items, frame)
	}
	head := func(at int) []byte {
		var places, types, links []byte
		for i, item := range items {
			kind, properties := "av01", []byte{3, 0x81, 2, 4}
			if i == 0 {
				kind, properties = "grid", []byte{2, 3, 4}
			}
			places = slices.Concat(places, short(i+1), short(0), short(1), long(at), long(len(item)))
			types = append(types, box("infe", []byte{2, 0, 0, 0}, short(i+1), short(0), []byte(kind+"\x00"))...)
			links = slices.Concat(links, short(i+1), properties)
			at += len(item)
		}
		tile := tiles[0].Bounds().Size()
		return slices.Concat(box("ftyp", []byte("avif\x00\x00\x00\x00mif1avif")), box("meta", full,
			box("hdlr", full, full, []byte("pict"), make([]byte, 13)),
			box("pitm", full, short(1)),
			box("iloc", full, []byte{0x44, 0}, short(len(items)), places),
			box("iinf", full, short(len(items)), types),
			box("iref", full, box("dimg", []byte{0, 1, 0, 4, 0, 2, 0, 3, 0, 4, 0, 5})),
			box("iprp",
				box("ipco", config, box("ispe", full, long(tile.X), long(tile.Y)),
					box("ispe", full, long(size.X), long(size.Y)),
					box("colr", []byte("nclx\x00\x01\x00\x0d\x00\x01\x00"))),
				box("ipma", full, long(len(items)), links))))
	}
	return append(head(len(head(0))+8), box("mdat", items...)...)
}
