//go:build e2e

package picture_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"plaza/internal/infra/budget"
	"plaza/internal/infra/picture"
	"plaza/internal/infra/picture/picturetest"
)

func TestTwelveMegapixelsOfAVIFFitTheMemoryLimit(t *testing.T) {
	tiles := [4]image.Image{
		flat(2048, 1536, red), flat(2048, 1536, green), flat(2048, 1536, blue), flat(2048, 1536, white),
	}
	deep := picturetest.GridAVIF(t, tiles, image.Pt(4032, 3024), "yuv420p10le")
	files, err := tryOn(t, processorWith("ffmpeg"), deep, picture.Whole)
	if err != nil {
		t.Fatalf("10 bits in tiles, with ffmpeg: %v", err)
	}
	wantQuarters(t, mainOf(t, files), 2048, 1536, red, green, blue, white)

	_, err = try(t, deep, picture.Whole)
	if !errors.Is(err, picture.ErrDecoderMemory) {
		t.Errorf("10 bits without ffmpeg: %v", err)
	}
	plain := picturetest.AVIF(t, picturetest.Quarters(4032, 3024), "yuv420p")
	wantQuarters(t, shown(t, plain, picture.Whole), 2048, 1536)
}

func TestAPhonesLargestHEICFitsTheMemoryLimit(t *testing.T) {
	photo := picturetest.GridHEIC(t, flat(512, 512, red), image.Pt(9248, 6936))
	wantQuarters(t, shown(t, photo, picture.Whole), 2048, 1536, red, red, red, red)
}

func TestAHeaderThatUnderstatesTheSizeCannotPassTheMemoryLimit(t *testing.T) {
	large := flat(4096, 4096, red)
	for name, photo := range map[string][]byte{
		"AVIF": picturetest.AVIF(t, large, "yuv420p"), "HEIC": picturetest.HEIC(t, large, 0),
	} {
		copy(photo[bytes.Index(photo, []byte("ispe"))+8:], "\x00\x00\x00\x80\x00\x00\x00\x80")
		_, err := tryOn(t, processorWith("ffmpeg"), photo, picture.Whole)
		if !errors.Is(err, picture.ErrDecoderMemory) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFFmpegRunsUnderALimitAndMayFail(t *testing.T) {
	ffmpeg := filepath.Join(t.TempDir(), "ffmpeg")
	err := os.WriteFile(ffmpeg, []byte("#!/bin/sh\nread -r input\nulimit -d > \"$0.limit\"\nexit 1\n"), 0o700)
	if err != nil {
		t.Fatal(err)
	}
	photo := picturetest.AVIF(t, picturetest.Quarters(128, 64), "yuv420p")
	files, err := tryOn(t, processorWith(ffmpeg), photo, picture.Whole)
	if err != nil {
		t.Fatal(err)
	}
	wantQuarters(t, mainOf(t, files), 128, 64)
	kibibytes, err := strconv.Atoi(strings.TrimSpace(string(read(t, ffmpeg+".limit"))))
	if err != nil || kibibytes<<10 > picture.MaxMemory {
		t.Errorf("its limit was %d KiB: %v", kibibytes, err)
	}
}

func TestADecoderWaitsForItsShareOfTheBudget(t *testing.T) {
	src := filepath.Join(t.TempDir(), "a.avif")
	err := os.WriteFile(src, picturetest.AVIF(t, picturetest.Quarters(128, 64), "yuv420p"), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	memory := budget.New(budget.Size, budget.Wait)
	release, err := memory.Acquire(t.Context(), budget.Size-16<<20) // leaves enough for the pixels alone
	if err != nil {
		t.Fatal(err)
	}
	impatient, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err = picture.New(memory, "ffmpeg").Process(impatient, src, t.TempDir(), picture.Whole)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("while the budget is taken: %v", err)
	}
	release()
	_, err = picture.New(memory, "ffmpeg").Process(t.Context(), src, t.TempDir(), picture.Whole)
	if err != nil {
		t.Errorf("once it is free: %v", err)
	}
}
