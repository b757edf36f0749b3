package picture_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"testing"

	"plaza/internal/infra/budget"
	"plaza/internal/infra/picture"
	"plaza/internal/infra/picture/picturetest"
)

var (
	red   = color.NRGBA{255, 0, 0, 255}
	green = color.NRGBA{0, 255, 0, 255}
	blue  = color.NRGBA{0, 0, 255, 255}
	white = color.NRGBA{255, 255, 255, 255}
)

func newProcessor() *picture.Processor { return processorWith("") }

func processorWith(ffmpeg string) *picture.Processor {
	return picture.New(budget.New(budget.Size, budget.Wait), ffmpeg)
}

// try processes data under the name a.jpg, whatever it is, and checks that nothing but the renditions is left.
func try(t *testing.T, data []byte, shape picture.Shape) ([]picture.File, error) {
	t.Helper()
	return tryOn(t, newProcessor(), data, shape)
}

func tryOn(t *testing.T, p *picture.Processor, data []byte, shape picture.Shape) ([]picture.File, error) {
	t.Helper()
	src, dir := filepath.Join(t.TempDir(), "a.jpg"), t.TempDir()
	if err := os.WriteFile(src, data, 0o600); err != nil {
		t.Fatal(err)
	}
	files, err := p.Process(t.Context(), src, dir, shape)
	if left, failed := os.ReadDir(dir); failed != nil || len(left) != len(files) {
		t.Fatalf("%d files are left for %d renditions: %v", len(left), len(files), failed)
	}
	return files, err
}

// process returns the renditions, having checked that none has metadata.
func process(t *testing.T, data []byte, shape picture.Shape) []picture.File {
	t.Helper()
	files, err := try(t, data, shape)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		written := read(t, file.Path)
		for _, mark := range []string{
			picturetest.Secret, "Exif\x00", "EXIF", "eXIf", "xmpmeta", "ICC_PROFILE", "iCCP",
		} {
			if bytes.Contains(written, []byte(mark)) {
				t.Errorf("%s still holds %q", file.Path, mark)
			}
		}
		config, format, err := image.DecodeConfig(bytes.NewReader(written))
		if err != nil || "image/"+format != file.Type || config.Width != file.Width || config.Height != file.Height {
			t.Errorf("%+v is really a %s of %d×%d: %v", file, format, config.Width, config.Height, err)
		}
	}
	return files
}

// shown returns the main rendition, decoded.
func shown(t *testing.T, data []byte, shape picture.Shape) image.Image {
	t.Helper()
	return mainOf(t, process(t, data, shape))
}

func mainOf(t *testing.T, files []picture.File) image.Image {
	t.Helper()
	img, _, err := image.Decode(bytes.NewReader(read(t, files[len(files)-1].Path)))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func flat(width, height int, c color.Color) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	draw.Draw(img, img.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	return img
}

// distance is the largest difference in any channel.
func distance(a, b color.Color) int {
	p, q := color.NRGBAModel.Convert(a).(color.NRGBA), color.NRGBAModel.Convert(b).(color.NRGBA)
	apart := func(x, y uint8) int { return int(max(x, y) - min(x, y)) }
	return max(apart(p.R, q.R), apart(p.G, q.G), apart(p.B, q.B), apart(p.A, q.A))
}

// wantQuarters checks the size, and the colours in reading order.
func wantQuarters(t *testing.T, img image.Image, width, height int, want ...color.NRGBA) {
	t.Helper()
	if size := img.Bounds().Size(); size != image.Pt(width, height) {
		t.Fatalf("the image is %v, want %d×%d", size, width, height)
	}
	for i, c := range want {
		if got := img.At(width/4+i%2*width/2, height/4+i/2*height/2); distance(got, c) > 5 {
			t.Errorf("quarter %d is %v, want %v", i, color.NRGBAModel.Convert(got), c)
		}
	}
}
