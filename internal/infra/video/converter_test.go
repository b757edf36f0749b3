package video_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"plaza/internal/core/fault"
	"plaza/internal/infra/video"
	"plaza/internal/infra/video/videotest"
)

func TestOnlyAnExplicitPathMustWork(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if converter(t, video.Options{}).Transcodes() {
		t.Error("found ffmpeg on an empty PATH")
	}
	if _, err := video.New(video.Options{FFmpeg: filepath.Join(t.TempDir(), "ffmpeg")}); err == nil {
		t.Error("accepted a path to nothing")
	}
}

func TestFFmpegOnThePathIsNotRunUntilItIsNeeded(t *testing.T) {
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	for _, name := range []string{"ffmpeg", "ffprobe"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\necho >\"$0.ran\"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	ran := func() bool { _, err := os.Stat(filepath.Join(dir, "ffmpeg.ran")); return err == nil }
	c := converter(t, video.Options{})
	if !c.Installed() || ran() {
		t.Errorf("installed: %v, ran: %v", c.Installed(), ran())
	}
	if c.Transcodes() || !ran() {
		t.Error("trusted an ffmpeg without libx264")
	}
}

func FuzzConvertWithoutFFmpeg(f *testing.F) {
	f.Add(read(f, videotest.Phone(f, 16, 16, 0.2)))
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := try(t, withoutFFmpeg, write(t, "a.mp4", data))
		if err != nil {
			if errors.Is(fault.From(err), fault.ErrInternal) {
				t.Fatal(err)
			}
			return
		}
		// A clean file has nothing more to lose.
		second, err := try(t, withoutFFmpeg, first.Path)
		if err != nil || !bytes.Equal(read(t, first.Path), read(t, second.Path)) {
			t.Fatalf("cleaning it again changes it: %v", err)
		}
	})
}
