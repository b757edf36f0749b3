package video_test

import (
	"bytes"
	"image"
	"image/color"
	_ "image/jpeg"
	_ "image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"plaza/internal/infra/isobox"
	"plaza/internal/infra/video"
	"plaza/internal/infra/video/videotest"
)

const secret = "SECRET-PLACE"

var (
	withFFmpeg    = video.Options{}
	withoutFFmpeg = video.Options{FFmpeg: "off"}
)

// bothWays runs a test with ffmpeg and without.
func bothWays(t *testing.T, test func(*testing.T, video.Options)) {
	t.Helper()
	t.Run("with ffmpeg", func(t *testing.T) { videotest.Need(t); test(t, withFFmpeg) })
	t.Run("without ffmpeg", func(t *testing.T) { test(t, withoutFFmpeg) })
}

func converter(t *testing.T, o video.Options) *video.Converter {
	t.Helper()
	c, err := video.New(o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// try converts a file, and checks that the source is untouched, that progress rises, and that a failure leaves nothing.
func try(t *testing.T, o video.Options, src string) (video.Result, error) {
	t.Helper()
	before, dir := read(t, src), t.TempDir()
	var progress []int
	result, err := converter(t, o).Convert(t.Context(), src, dir, func(percent int) {
		progress = append(progress, percent)
	})
	if !bytes.Equal(before, read(t, src)) {
		t.Error("the source has changed")
	}
	if !slices.IsSorted(progress) || slices.Contains(progress, 100) != (err == nil) {
		t.Errorf("progress went %v and ended in %v", progress, err)
	}
	if left, failed := os.ReadDir(dir); failed != nil || err != nil && len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, failed)
	}
	return result, err
}

// convert checks all that is promised of every result.
func convert(t *testing.T, o video.Options, src string) (video.Result, videotest.Info) {
	t.Helper()
	result, err := try(t, o, src)
	if err != nil {
		t.Fatal(err)
	}
	info, data := videotest.Probe(t, result.Path), read(t, result.Path)
	for i, s := range info.Streams {
		got := s.Codec + s.PixelFormat
		if i > 1 || got != []string{"h264yuv420p", "aac"}[i] || s.Tags["creation_time"] != "" {
			t.Errorf("track %d is %+v", i, s)
		}
	}
	if boxes := isobox.Split(data); len(boxes) < 3 || boxes[1].Type != "moov" {
		t.Error("the index does not come first")
	}
	for tag := range info.Format.Tags {
		if !strings.Contains(tag, "brand") && tag != "minor_version" {
			t.Errorf("it has the tag %s", tag)
		}
	}
	for _, mark := range []string{secret, "31.2304", "loci", "\xa9xyz"} {
		if bytes.Contains(data, []byte(mark)) {
			t.Errorf("it still holds %q", mark)
		}
	}
	if len(info.Chapters) > 0 {
		t.Error("it has chapters")
	}
	if o.FFmpeg == "off" {
		if result.CoverPath != "" {
			t.Errorf("it has the cover %s", result.CoverPath)
		}
	} else if size := decode(t, result.CoverPath).Bounds().Size(); size != image.Pt(result.Width, result.Height) {
		t.Errorf("the cover is %v for %+v", size, result)
	}
	return result, info
}

// clip makes a clip from arguments that have no spaces in them.
func clip(t *testing.T, name, args string) string {
	t.Helper()
	return videotest.Clip(t, name, strings.Fields(args)...)
}

// checksums decodes every frame of the picture and the sound, and fails on any flaw.
func checksums(t *testing.T, path string) string {
	t.Helper()
	return string(read(t,
		videotest.Clip(t, "sums", "-xerror", "-i", path, "-map", "0:v:0", "-map", "0:a:0?", "-f", "framecrc")))
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func decode(t *testing.T, path string) image.Image {
	t.Helper()
	img, _, err := image.Decode(bytes.NewReader(read(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func wantColour(t *testing.T, img image.Image, x, y int, want color.RGBA, tolerance uint8) {
	t.Helper()
	got := color.RGBAModel.Convert(img.At(x, y)).(color.RGBA)
	apart := func(a, b uint8) uint8 { return max(a, b) - min(a, b) }
	if max(apart(got.R, want.R), apart(got.G, want.G), apart(got.B, want.B)) > tolerance {
		t.Errorf("the colour at %d,%d is %v, want %v", x, y, got, want)
	}
}
