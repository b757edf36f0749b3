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
	g := grid{brand: "avif", codec: "av01", columns: 2, tile: tiles[0].Bounds().Size(), size: size}
	for _, tile := range tiles {
		var frame []byte
		frame, g.config = encodeAV1(t, tile, pixelFormat)
		g.frames = append(g.frames, frame)
	}
	return g.file()
}

// GridHEIC repeats one tile until it covers a size. It skips the test without ffmpeg.
func GridHEIC(t testing.TB, tile image.Image, size image.Point) []byte {
	t.Helper()
	g := grid{brand: "heic", codec: "hvc1", tile: tile.Bounds().Size(), size: size}
	g.columns = (size.X + g.tile.X - 1) / g.tile.X
	frame, config := encodeHEVC(t, tile)
	g.frames, g.config = slices.Repeat([][]byte{frame}, g.columns*((size.Y+g.tile.Y-1)/g.tile.Y)), config
	return g.file()
}

// grid is a picture in tiles, row by row.
type grid struct {
	brand, codec string
	tile, size   image.Point
	columns      int
	config       []byte
	frames       [][]byte
}

func (g grid) file() []byte {
	box, full := isobox.Join, make([]byte, 4)
	short := func(n int) []byte { return binary.BigEndian.AppendUint16(nil, uint16(n)) }
	long := func(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }

	layout := []byte{0, 0, byte(len(g.frames)/g.columns - 1), byte(g.columns - 1)}
	items := append([][]byte{slices.Concat(layout, short(g.size.X), short(g.size.Y))}, g.frames...)
	parts := slices.Concat(short(1), short(len(g.frames)))
	for i := range g.frames {
		parts = append(parts, short(i+2)...)
	}
	head := func(at int) []byte {
		var places, types, links []byte
		for i, item := range items {
			kind, properties := g.codec, []byte{3, 0x81, 2, 4}
			if i == 0 {
				kind, properties = "grid", []byte{2, 3, 4}
			}
			places = slices.Concat(places, short(i+1), short(0), short(1), long(at), long(len(item)))
			types = append(types, box("infe", []byte{2, 0, 0, 0}, short(i+1), short(0), []byte(kind+"\x00"))...)
			links = slices.Concat(links, short(i+1), properties)
			at += len(item)
		}
		return slices.Concat(box("ftyp", []byte(g.brand+"\x00\x00\x00\x00mif1"+g.brand)), box("meta", full,
			box("hdlr", full, full, []byte("pict"), make([]byte, 13)),
			box("pitm", full, short(1)),
			box("iloc", full, []byte{0x44, 0}, short(len(items)), places),
			box("iinf", full, short(len(items)), types),
			box("iref", full, box("dimg", parts)),
			box("iprp",
				box("ipco", g.config, box("ispe", full, long(g.tile.X), long(g.tile.Y)),
					box("ispe", full, long(g.size.X), long(g.size.Y)),
					box("colr", []byte("nclx\x00\x01\x00\x0d\x00\x01\x00"))),
				box("ipma", full, long(len(items)), links))))
	}
	return append(head(len(head(0))+8), box("mdat", items...)...)
}
