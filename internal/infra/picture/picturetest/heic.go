package picturetest

import (
	"bytes"
	"encoding/binary"
	"image"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"plaza/internal/infra/isobox"
	"plaza/internal/infra/video/videotest"
)

// Encoded has ffmpeg encode an image with the arguments, in the format that the name implies. It skips the test
// without ffmpeg.
func Encoded(t testing.TB, img image.Image, name string, args ...string) []byte {
	t.Helper()
	src := filepath.Join(t.TempDir(), "source.png")
	check(t, os.WriteFile(src, PNG(t, img), 0o600))
	data, err := os.ReadFile(videotest.Clip(t, name, append([]string{"-i", src}, args...)...))
	check(t, err)
	return data
}

// HEIC stores an image in limited-range BT.709, to be shown after some quarter turns anticlockwise. Its sides must be
// multiples of 8. It skips the test without ffmpeg.
func HEIC(t testing.TB, img image.Image, turns byte) []byte {
	t.Helper()
	movie := Encoded(t, img, "frame.mp4", "-vf", "scale=out_color_matrix=bt709,format=yuv420p", "-c:v", "libx265",
		"-preset", "ultrafast", "-x265-params", "qp=10:info=0:log-level=none")
	config := isobox.Find(movie[bytes.LastIndex(movie, []byte("hvcC"))-4:], "hvcC")
	frame := isobox.Find(movie, "mdat")
	box, full := isobox.Join, make([]byte, 4) // a "full" box starts with a version and flags
	number := func(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
	head := func(frameAt int) []byte {
		return slices.Concat(box("ftyp", []byte("heic\x00\x00\x00\x00mif1heic")), box("meta", full,
			box("hdlr", full, full, []byte("pict"), make([]byte, 13)),
			box("pitm", full, []byte{0, 1}),
			box("iloc", full, []byte{0x44, 0, 0, 1, 0, 1, 0, 0, 0, 1}, number(frameAt), number(len(frame))),
			box("iinf", full, []byte{0, 1}, box("infe", []byte("\x02\x00\x00\x00\x00\x01\x00\x00hvc1"+Secret+"\x00"))),
			box("iprp",
				box("ipco", box("hvcC", config),
					box("ispe", full, number(img.Bounds().Dx()), number(img.Bounds().Dy())),
					box("colr", []byte("nclx\x00\x01\x00\x0d\x00\x01\x00")), box("irot", []byte{turns})),
				box("ipma", full, number(1), []byte{0, 1, 4, 0x81, 2, 3, 0x84}))))
	}
	return append(head(len(head(0))+8), box("mdat", frame)...)
}
