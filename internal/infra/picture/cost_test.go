package picture_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"plaza/internal/infra/budget"
	"plaza/internal/infra/picture"
	"plaza/internal/infra/picture/picturetest"
)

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
	_, err = picture.New(memory, "").Process(impatient, src, t.TempDir(), picture.Whole)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("while the budget is taken: %v", err)
	}
	release()
	_, err = picture.New(memory, "").Process(t.Context(), src, t.TempDir(), picture.Whole)
	if err != nil {
		t.Fatal(err)
	}
	_, err = memory.Acquire(t.Context(), budget.Size)
	if err != nil {
		t.Errorf("afterwards: %v", err)
	}
}
