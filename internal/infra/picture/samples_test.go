package picture_test

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"testing"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/webp"

	"plaza/internal/apptest/testenv"
	"plaza/internal/infra/picture"
)

func sample(t *testing.T, name string) []byte {
	t.Helper()
	return read(t, testenv.Data(t, "images/"+name))
}

// difference is the mean distance between two images at a glance.
func difference(a, b image.Image) (sum int) {
	a, b = imaging.Resize(a, 16, 16, imaging.Box), imaging.Resize(b, 16, 16, imaging.Box)
	for i := range 256 {
		sum += distance(a.At(i%16, i/16), b.At(i%16, i/16))
	}
	return sum / 256
}

func TestSamplePortraitsAllStandTheSameWay(t *testing.T) {
	t.Parallel()
	want := shown(t, sample(t, "Portrait_1.jpg"), picture.Whole)
	for _, name := range []string{"Portrait_3.jpg", "Portrait_6.jpg", "Portrait_8.jpg"} {
		got := shown(t, sample(t, name), picture.Whole)
		if got.Bounds().Size() != image.Pt(1200, 1800) || difference(got, want) > 3 {
			t.Errorf("%s is %v and differs by %d", name, got.Bounds(), difference(got, want))
		}
	}
}

func TestSampleIPhonePhotoIsConverted(t *testing.T) {
	t.Parallel()
	wantQuarters(t, shown(t, sample(t, "IMG_5195.HEIC"), picture.Whole), 2048, 2644)
}

func TestSampleCMYKIsNotInverted(t *testing.T) {
	t.Parallel()
	img := shown(t, sample(t, "pil_sample_cmyk.jpg"), picture.Whole)
	// One corner has no cyan and full magenta and yellow; the opposite one has much black.
	if first, last := img.At(0, 0), img.At(99, 99); distance(first, red) > 60 || distance(last, color.Black) > 100 {
		t.Errorf("the corners are %v and %v", color.NRGBAModel.Convert(first), color.NRGBAModel.Convert(last))
	}
}

func TestSampleAnimationsKeepEveryFrame(t *testing.T) {
	t.Parallel()
	for name, count := range map[string]func([]byte) (int, error){
		"animated_iss634.gif": func(data []byte) (int, error) {
			animation, err := gif.DecodeAll(bytes.NewReader(data))
			if err != nil {
				return 0, err
			}
			return len(animation.Image), nil
		},
		"animated_iss634.webp": func(data []byte) (int, error) {
			animation, err := webp.DecodeAnimated(bytes.NewReader(data))
			if err != nil {
				return 0, err
			}
			return len(animation.Frames), nil
		},
	} {
		data := sample(t, name)
		want, err := count(data)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := count(read(t, process(t, data, picture.Whole)[0].Path)); got != want || got < 2 {
			t.Errorf("%s has %d of its %d frames: %v", name, got, want, err)
		}
	}
}
