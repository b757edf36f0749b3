package picture_test

import (
	"context"
	"errors"
	"image/color"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"plaza/internal/infra/budget"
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

func TestAPictureThatCannotFitIsRefusedFromItsHeader(t *testing.T) {
	t.Parallel()
	deep, err := picturetest.LargePNG(6000, 5000, 16)
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{
		"6000 × 5000": deep, "8000 × 8000": picturetest.HugePNG(8000, 8000),
		"8000 × 7999": picturetest.LargeJPEG(8000, 7999, picturetest.JPEGLayout{}),
	} {
		_, err := try(t, data, picture.Whole)
		if !errors.Is(err, picture.ErrMemory) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAPictureWaitsForTheBudgetAndGivesItBack(t *testing.T) {
	t.Parallel()
	src := filepath.Join(t.TempDir(), "a")
	err := os.WriteFile(src, picturetest.JPEG(t, 64, 64, 1), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	memory := budget.New(budget.Size, time.Millisecond)
	release, err := memory.Acquire(t.Context(), budget.Size)
	if err != nil {
		t.Fatal(err)
	}
	impatient, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = picture.New(memory).Process(impatient, src, t.TempDir(), picture.Whole)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("while the budget is taken: %v", err)
	}
	release()
	_, err = picture.New(memory).Process(t.Context(), src, t.TempDir(), picture.Whole)
	if err != nil {
		t.Fatal(err)
	}
	_, err = memory.Acquire(t.Context(), budget.Size)
	if err != nil {
		t.Errorf("afterwards: %v", err)
	}
}
