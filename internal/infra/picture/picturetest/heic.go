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
	frame, config := encodeHEVC(t, img)
	return container("heic", "hvc1", img, frame, config, isobox.Join("irot", []byte{turns}))
}

func encodeHEVC(t testing.TB, img image.Image) (frame, configBox []byte) {
	t.Helper()
	movie := Encoded(t, img, "frame.mp4", "-vf", "scale=out_color_matrix=bt709,format=yuv420p", "-c:v", "libx265",
		"-preset", "ultrafast", "-x265-params", "qp=10:info=0:log-level=none")
	config := isobox.Find(movie[bytes.LastIndex(movie, []byte("hvcC"))-4:], "hvcC")
	return isobox.Find(movie, "mdat"), isobox.Join("hvcC", config)
}

// AVIF stores an image in limited-range BT.709 and one of ffmpeg's pixel formats, with further properties such as
// irot. It skips the test without ffmpeg.
func AVIF(t testing.TB, img image.Image, pixelFormat string, properties ...[]byte) []byte {
	t.Helper()
	frame, config := encodeAV1(t, img, pixelFormat)
	return container("avif", "av01", img, frame, config, properties...)
}

func encodeAV1(t testing.TB, img image.Image, pixelFormat string) (frame, configBox []byte) {
	t.Helper()
	movie := Encoded(t, img, "frame.mp4", "-vf", "scale=out_color_matrix=bt709,format="+pixelFormat,
		"-c:v", "libaom-av1", "-usage", "realtime", "-cpu-used", "8", "-crf", "5")
	config := isobox.Find(movie[bytes.LastIndex(movie, []byte("av1C"))-4:], "av1C")
	return isobox.Find(movie, "mdat"), isobox.Join("av1C", config)
}

// container wraps one coded frame as HEIC and AVIF both do.
func container(brand, codec string, img image.Image, frame, config []byte, transforms ...[]byte) []byte {
	box, full := isobox.Join, make([]byte, 4) // a "full" box starts with a version and flags
	number := func(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
	const essential = 0x80
	links := []byte{0, 1, byte(3 + len(transforms)), essential | 1, 2, 3}
	for i := range transforms {
		links = append(links, essential|byte(4+i))
	}
	head := func(frameAt int) []byte {
		return slices.Concat(box("ftyp", []byte(brand+"\x00\x00\x00\x00mif1"+brand)), box("meta", full,
			box("hdlr", full, full, []byte("pict"), make([]byte, 13)),
			box("pitm", full, []byte{0, 1}),
			box("iloc", full, []byte{0x44, 0, 0, 1, 0, 1, 0, 0, 0, 1}, number(frameAt), number(len(frame))),
			box("iinf", full, []byte{0, 1},
				box("infe", []byte("\x02\x00\x00\x00\x00\x01\x00\x00"+codec+Secret+"\x00"))),
			box("iprp",
				box("ipco", config, box("ispe", full, number(img.Bounds().Dx()), number(img.Bounds().Dy())),
					box("colr", []byte("nclx\x00\x01\x00\x0d\x00\x01\x00")), slices.Concat(transforms...)),
				box("ipma", full, number(1), links))))
	}
	return append(head(len(head(0))+8), box("mdat", frame)...)
}
