//go:build e2e

package picture_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image/color"
	"slices"
	"testing"

	"plaza/internal/infra/isobox"
	"plaza/internal/infra/picture"
	"plaza/internal/infra/picture/picturetest"
)

func TestAVIFComesOutAsItIsMeantToBeShown(t *testing.T) {
	t.Parallel()
	var leftHalf []byte
	for _, n := range []int32{64, 1, 64, 1, -32, 1, 0, 1} {
		leftHalf = binary.BigEndian.AppendUint32(leftHalf, uint32(n))
	}
	crop := isobox.Join("clap", leftHalf)
	turn, mirror := isobox.Join("irot", []byte{1}), isobox.Join("imir", []byte{1})
	for name, c := range map[string]struct {
		format        string
		properties    [][]byte
		width, height int
		want          []color.NRGBA
	}{
		"plain":               {"yuv420p", nil, 128, 64, []color.NRGBA{red, green, blue, white}},
		"10 bits":             {"yuv420p10le", nil, 128, 64, []color.NRGBA{red, green, blue, white}},
		"turned":              {"yuv444p", [][]byte{turn}, 64, 128, []color.NRGBA{green, white, red, blue}},
		"turned and mirrored": {"yuv420p", [][]byte{turn, mirror}, 64, 128, []color.NRGBA{white, green, blue, red}},
		"cropped":             {"yuv420p", [][]byte{crop}, 64, 64, []color.NRGBA{red, red, blue, blue}},
	} {
		t.Run(name, func(t *testing.T) {
			photo := picturetest.AVIF(t, picturetest.Quarters(128, 64), c.format, c.properties...)
			for _, ffmpeg := range []string{"", "ffmpeg"} {
				files, err := tryOn(t, processorWith(ffmpeg), photo, picture.Whole)
				if err != nil {
					t.Fatalf("with %q: %v", ffmpeg, err)
				}
				img := mainOf(t, files)
				wantQuarters(t, img, c.width, c.height)
				for i, want := range c.want {
					got := img.At(c.width/4+i%2*c.width/2, c.height/4+i/2*c.height/2)
					if distance(got, want) > 16 { // the decoder's quick conversion is that far off in pure blue
						t.Errorf("with %q, quarter %d is %v, want %v", ffmpeg, i, got, want)
					}
				}
			}
		})
	}
}

func TestAVIFKeepsItsTransparency(t *testing.T) {
	t.Parallel()
	logo := picturetest.Encoded(t, flat(64, 64, color.NRGBA{255, 255, 255, 128}), "logo.avif", "-filter_complex",
		"split[colour][a];[a]alphaextract[alpha];[colour]format=yuv420p[picture]",
		"-map", "[picture]", "-map", "[alpha]")
	files, err := tryOn(t, processorWith("ffmpeg"), logo, picture.Whole)
	if err != nil {
		t.Fatal(err)
	}
	got := mainOf(t, files).At(32, 32)
	if distance(got, color.NRGBA{255, 255, 255, 128}) > 5 {
		t.Errorf("got %v", got)
	}
}

func TestABadAVIFIsRefused(t *testing.T) {
	t.Parallel()
	photo := picturetest.AVIF(t, picturetest.Quarters(128, 64), "yuv420p")
	garbled, large := slices.Clone(photo), slices.Clone(photo)
	clear(garbled[bytes.Index(photo, []byte("mdat"))+4:])
	copy(large[bytes.Index(photo, []byte("ispe"))+8:], "\x00\x00\x1f\x00\x00\x00\x1f\x00")
	for want, data := range map[error][]byte{
		picture.ErrTruncated: photo[:len(photo)-20], picture.ErrDamaged: garbled, picture.ErrDecoderMemory: large,
	} {
		for _, ffmpeg := range []string{"", "ffmpeg"} {
			_, err := tryOn(t, processorWith(ffmpeg), data, picture.Whole)
			if !errors.Is(err, want) {
				t.Errorf("with %q: got %v, want %v", ffmpeg, err, want)
			}
		}
	}
}
