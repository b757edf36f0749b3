// Package picturetest makes small images for tests.
package picturetest

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"slices"
	"testing"
)

// Secret is written into the metadata of these images, so that a test can look for it in what is served.
const Secret = "SECRET-PLACE"

// Quarters is red at the top left, green at the top right, blue at the bottom left and white at the bottom right.
func Quarters(width, height int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i, c := range []color.NRGBA{{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 255, 255}} {
		x, y := i%2, i/2
		draw.Draw(img, image.Rect(x*width/2, y*height/2, (x+1)*width/2, (y+1)*height/2), image.NewUniform(c),
			image.Point{}, draw.Src)
	}
	return img
}

// JPEG stores Quarters of the given size with an EXIF orientation, so that 5 to 8 are shown with the sides swapped.
// It has a GPS position, and Secret in its EXIF, in a comment and after its end.
func JPEG(t testing.TB, width, height, orientation int) []byte {
	t.Helper()
	var plain bytes.Buffer
	check(t, jpeg.Encode(&plain, Quarters(width, height), nil))
	segment := func(marker byte, body []byte) []byte {
		return append(binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(body)+2)), body...)
	}
	exif := append([]byte("Exif\x00\x00"), EXIF(t, orientation)...)
	return slices.Concat(plain.Bytes()[:2], segment(0xe1, exif), segment(0xfe, []byte(Secret)),
		plain.Bytes()[2:], []byte(Secret))
}

// EXIF holds an orientation, the latitude 31° 14′ N, and Secret as the name of the place.
func EXIF(t testing.TB, orientation int) []byte {
	t.Helper()
	type tag struct {
		ID, Type     uint16
		Count, Value uint32
	}
	const gpsAt, latitudeAt, placeAt = 38, 80, 104
	exif := bytes.NewBufferString("II*\x00\x08\x00\x00\x00")
	for _, part := range []any{
		uint16(2), []tag{{0x0112, 3, 1, uint32(orientation)}, {0x8825, 4, 1, gpsAt}}, uint32(0),
		uint16(3), []tag{{1, 2, 2, 'N'}, {2, 5, 3, latitudeAt}, {0x1c, 7, uint32(8 + len(Secret)), placeAt}}, uint32(0),
		[]uint32{31, 1, 14, 1, 0, 1}, []byte("ASCII\x00\x00\x00" + Secret),
	} {
		check(t, binary.Write(exif, binary.LittleEndian, part))
	}
	return exif.Bytes()
}

// PNG encodes an image, with Secret in a comment.
func PNG(t testing.TB, img image.Image) []byte {
	t.Helper()
	var plain bytes.Buffer
	check(t, png.Encode(&plain, img))
	return WithPNGChunk(plain.Bytes(), "tEXt", []byte("Comment\x00"+Secret))
}

// WithPNGChunk adds a chunk after a PNG's header.
func WithPNGChunk(file []byte, name string, body []byte) []byte {
	return slices.Concat(file[:33], pngChunk(name, body), file[33:])
}

// HugePNG is a few bytes that claim to be a PNG of the given size.
func HugePNG(width, height uint32) []byte {
	header := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, width), height), 8, 2, 0, 0, 0)
	return slices.Concat([]byte("\x89PNG\r\n\x1a\n"), pngChunk("IHDR", header), pngChunk("IDAT", nil),
		pngChunk("IEND", nil))
}

func pngChunk(name string, body []byte) []byte {
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(body))), []byte(name), body)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

// GIF is red, with a dot in its corner that blinks ten times a second, and has Secret in a comment.
func GIF(t testing.TB, width, height, frames int) []byte {
	t.Helper()
	palette := color.Palette{color.RGBA{255, 0, 0, 255}, color.RGBA{0, 0, 255, 255}}
	var animation gif.GIF
	for i := range frames {
		frame := image.NewPaletted(image.Rect(0, 0, width, height), palette)
		frame.Pix[0] = uint8(i % 2)
		animation.Image, animation.Delay = append(animation.Image, frame), append(animation.Delay, 10)
		width, height = 1, 1
	}
	var plain bytes.Buffer
	check(t, gif.EncodeAll(&plain, &animation))
	return slices.Concat(plain.Bytes()[:plain.Len()-1], []byte{0x21, 0xfe, byte(len(Secret))}, []byte(Secret+"\x00;"))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
