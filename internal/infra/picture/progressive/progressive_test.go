package progressive_test

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"plaza/internal/infra/picture/progressive"
)

// samples are the progressive files that come with Go: grey, and colour in every subsampling.
func samples(t testing.TB) map[string][]byte {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	paths, err := filepath.Glob(strings.TrimSpace(string(root)) + "/src/image/testdata/*.progressive.jpeg")
	if err != nil || len(paths) < 10 {
		t.Fatalf("found %d samples: %v", len(paths), err)
	}
	files := map[string][]byte{}
	for _, path := range paths {
		files[filepath.Base(path)], err = os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func channels(c color.Color) [3]float64 {
	v := color.YCbCrModel.Convert(c).(color.YCbCr)
	return [3]float64{float64(v.Y), float64(v.Cb), float64(v.Cr)}
}

// meanError compares each pixel of got with the mean of those of want that it stands for.
func meanError(got, want image.Image, shrink int) (sums [3]float64) {
	size := want.Bounds().Size().Div(shrink)
	for i := range size.X * size.Y {
		x, y := i%size.X, i/size.X
		difference := channels(got.At(x, y))
		for j := range shrink * shrink {
			for c, v := range channels(want.At(x*shrink+j%shrink, y*shrink+j/shrink)) {
				difference[c] -= v / float64(shrink*shrink)
			}
		}
		for c, d := range difference {
			sums[c] += math.Abs(d) / float64(size.X*size.Y)
		}
	}
	return sums
}

func TestItAgreesWithTheStandardDecoder(t *testing.T) {
	for name, data := range samples(t) {
		want, err := jpeg.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		file, err := progressive.Parse(data)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		// Scaled planes differ a little, since they are interpolated where the other decoder repeats samples.
		for shrink, limit := range map[int]float64{1: 0.1, 2: 4} {
			got, err := file.Decode(shrink)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			e := meanError(got, want, shrink)
			if e[0] > limit || e[1] > 3 || e[2] > 3 || got.Bounds().Dx() != want.Bounds().Dx()/shrink {
				t.Errorf("%s shrunk by %d is %v, and off by %.2f", name, shrink, got.Bounds(), e)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
		f.Add(append(bytes.Clone(data[:len(data)/2]), 0xff, 0xd9))
	}
	f.Fuzz(func(_ *testing.T, data []byte) {
		file, err := progressive.Parse(data)
		if err != nil {
			return
		}
		if _, working := file.Cost(1); working < 1<<20 {
			_, _ = file.Decode(1 + len(data)%2) // it may refuse, but not panic
		}
	})
}
