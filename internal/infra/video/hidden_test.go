//go:build e2e

package video_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"testing"
	"time"

	"plaza/internal/infra/video"
	"plaza/internal/infra/video/videotest"
)

// storedFrames counts the frames of a track that someone gets who ignores the edit list.
func storedFrames(t *testing.T, path, track string) int {
	t.Helper()
	sums := videotest.Clip(t, "sums", "-ignore_editlist", "1", "-i", path,
		"-map", track, "-c", "copy", "-f", "framecrc")
	return strings.Count(string(read(t, sums)), "\n0,")
}

func TestWhatWasTrimmedAwayIsNotServed(t *testing.T) {
	t.Parallel()
	whole := videotest.Phone(t, 96, 64, 10, "-g", "100", "-bf", "2")
	// An editor can also shorten the edit list alone, which hides the end.
	shortened := read(t, whole)
	for rest := shortened; bytes.Contains(rest, []byte("elst")); {
		rest = rest[bytes.Index(rest, []byte("elst"))+4:]
		binary.BigEndian.PutUint32(rest[8:], 3000)
	}
	for name, src := range map[string]string{
		"start": videotest.Clip(t, "cut.mp4", "-ss", "7", "-i", whole, "-c", "copy"),
		"end":   write(t, "short.mp4", shortened),
	} {
		if frames := storedFrames(t, src, "0:v"); frames != 100 {
			t.Fatalf("%s: the sample has %d frames", name, frames)
		}
		result, _ := convert(t, withFFmpeg, src)
		frames, sound := storedFrames(t, result.Path, "0:v"), storedFrames(t, result.Path, "0:a")
		const soundFrames = 3 * 48_000 / 1024
		if frames > 31 || sound > soundFrames+5 || result.Duration.Round(time.Second) != 3*time.Second {
			t.Errorf("%s: %v with %d frames, and %d of sound", name, result.Duration, frames, sound)
		}
		_, err := try(t, withoutFFmpeg, src)
		if !errors.Is(err, video.ErrTrimmed) {
			t.Errorf("%s, without ffmpeg: %v", name, err)
		}
	}
}

func TestACopiedPictureLosesItsEncodersNotes(t *testing.T) {
	t.Parallel()
	note := "h264_metadata=sei_user_data=086f3693-b7b3-4f2c-9653-21492feee5b8+" + secret
	src := videotest.Phone(t, 96, 64, 1, "-bf", "2", "-bsf:v", note)
	if data := read(t, src); !bytes.Contains(data, []byte(secret)) || !bytes.Contains(data, []byte("x264")) {
		t.Fatal("the sample has no notes")
	}
	bothWays(t, func(t *testing.T, o video.Options) {
		result, _ := convert(t, o, src) // it looks for the secret
		if !result.Remuxed || bytes.Contains(read(t, result.Path), []byte("x264")) {
			t.Errorf("%+v names its encoder, or was encoded again", result)
		}
		if checksums(t, result.Path) != checksums(t, src) {
			t.Error("the frames have changed")
		}
	})
}
