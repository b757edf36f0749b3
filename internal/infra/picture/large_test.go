//go:build e2e

package picture_test

import (
	"image/color"
	"runtime"
	"testing"

	"plaza/internal/infra/picture"
	"plaza/internal/infra/picture/picturetest"
)

// It is not parallel, so that what is allocated meanwhile is the picture's.
func TestLargePhotosWorkWithinTheMemoryLimit(t *testing.T) {
	for name, data := range map[string][]byte{
		"50 megapixels from a phone": picturetest.LargeJPEG(8160, 6144, picturetest.JPEGLayout{Subsampled: true}),
		"24 megapixels, progressive": picturetest.LargeJPEG(6000, 4000, picturetest.JPEGLayout{Progressive: true}),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		files, err := try(t, data, picture.Whole)
		runtime.ReadMemStats(&after)
		if err != nil || files[len(files)-1].Width != 2048 {
			t.Fatalf("%s: %v, %v", name, files, err)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > picture.MaxMemory {
			t.Errorf("%s took %d MB", name, allocated>>20)
		}
		if got := shown(t, read(t, files[0].Path), picture.Whole).At(9, 9); distance(got, color.Gray{128}) > 2 {
			t.Errorf("%s came out as %v", name, got)
		}
	}
}
