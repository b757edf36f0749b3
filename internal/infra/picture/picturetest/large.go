package picturetest

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"slices"
)

// JPEGLayout says how a JPEG's pixels are stored.
type JPEGLayout struct {
	Progressive bool
	Subsampled  bool // 4:2:0, and otherwise 4:4:4
}

// LargeJPEG writes a grey image in colour planes, without holding its pixels. It is small, and yet costs a decoder as
// much memory as a photo of its size.
func LargeJPEG(width, height int, layout JPEGLayout) []byte {
	segment := func(marker byte, body ...byte) []byte {
		return append(binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(body)+2)), body...)
	}
	// Each table has one code, the bit 0, which says that nothing differs. So a scan is a run of zeros.
	table := func(class byte) []byte { return segment(0xc4, append([]byte{class << 4, 1}, make([]byte, 16)...)...) }
	frame, side, sampling := byte(0xc0), 8, byte(0x11)
	if layout.Subsampled {
		side, sampling = 16, 0x22
	}
	blocks := ((width + side - 1) / side) * ((height + side - 1) / side) * (side*side/64 + 2)
	all := []byte{3, 1, 0, 2, 0, 3, 0}
	scans := append(segment(0xda, append(all, 0, 63, 0)...), make([]byte, blocks/4+1)...)
	if layout.Progressive {
		frame = 0xc2
		scans = append(segment(0xda, append(all, 0, 0, 0)...), make([]byte, blocks/8+1)...)
		for component := range byte(3) {
			scans = slices.Concat(scans, segment(0xda, 1, component+1, 0, 1, 63, 0), make([]byte, blocks/8+1))
		}
	}
	size := binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(nil, uint16(height)), uint16(width))
	return slices.Concat(
		[]byte{0xff, 0xd8}, segment(0xdb, append([]byte{0}, bytes.Repeat([]byte{1}, 64)...)...),
		segment(frame, slices.Concat([]byte{8}, size, []byte{3, 1, sampling, 0, 2, 0x11, 0, 3, 0x11, 0})...),
		table(0), table(1), scans, []byte{0xff, 0xd9})
}

// LargePNG writes a transparent image of 8 or 16 bits a channel, without holding its pixels.
func LargePNG(width, height int, depth byte) ([]byte, error) {
	var pixels bytes.Buffer
	packer, err := zlib.NewWriterLevel(&pixels, zlib.BestSpeed)
	if err != nil {
		return nil, err
	}
	row := make([]byte, 1+width*int(depth)/2)
	for range height {
		_, err = packer.Write(row)
		if err != nil {
			return nil, err
		}
	}
	err = packer.Close()
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(width)), uint32(height))
	return slices.Concat([]byte("\x89PNG\r\n\x1a\n"), pngChunk("IHDR", append(header, depth, 6, 0, 0, 0)),
		pngChunk("IDAT", pixels.Bytes()), pngChunk("IEND", nil)), err
}
