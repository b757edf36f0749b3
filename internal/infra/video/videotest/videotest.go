// Package videotest makes tiny clips with ffmpeg, and reads them back with ffprobe. Without ffmpeg a test that uses it
// is skipped, or fails if PLAZA_TEST_STRICT is 1.
package videotest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// Location is the place that Phone clips say they were made in.
const Location = "+31.2304+121.4737/"

// Need skips a test on a machine without ffmpeg.
func Need(t testing.TB) {
	t.Helper()
	_, err := exec.LookPath("ffmpeg")
	switch {
	case err == nil:
	case os.Getenv("PLAZA_TEST_STRICT") == "1":
		t.Fatal("this test needs ffmpeg")
	default:
		t.Skip("this test needs ffmpeg")
	}
}

// Clip runs ffmpeg with the arguments and returns the path of its output, whose name chooses the container.
func Clip(t testing.TB, name string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	output(t, "ffmpeg", slices.Concat([]string{"-v", "error", "-nostdin"}, args, []string{"file:" + path})...)
	return path
}

// Picture returns the arguments for an input: a moving test card at ten frames a second.
func Picture(width, height int, seconds float64) []string {
	return []string{"-f", "lavfi", "-i", fmt.Sprintf("testsrc=size=%dx%d:rate=10:duration=%g", width, height, seconds)}
}

// Sound returns the arguments for an input: a steady tone.
func Sound(seconds float64) []string {
	return []string{"-f", "lavfi", "-i", fmt.Sprintf("sine=duration=%g", seconds)}
}

// Phone makes an MP4 as a phone does: 8-bit H.264 and AAC, with Location, and with its index at the end. Further
// arguments override these, as in "-pix_fmt", "yuv420p10le".
func Phone(t testing.TB, width, height int, seconds float64, args ...string) string {
	t.Helper()
	return Clip(t, "phone.mp4", slices.Concat(Picture(width, height, seconds), Sound(seconds), []string{
		"-c:v", "libx264", "-preset", "ultrafast", "-g", "10", "-pix_fmt", "yuv420p", "-c:a", "aac", "-metadata",
		"location=" + Location,
	}, args)...)
}

// Info is what ffprobe says of a file.
type Info struct {
	Streams []struct {
		Type          string `json:"codec_type"`
		Codec         string `json:"codec_name"`
		PixelFormat   string `json:"pix_fmt"`
		Transfer      string `json:"color_transfer"`
		Width, Height int
		Frames        int `json:"nb_frames,string"`
		Tags          map[string]string
	}
	Chapters []struct{}
	Format   struct {
		Start    float64 `json:"start_time,string"`
		Duration float64 `json:"duration,string"`
		Tags     map[string]string
	}
}

// Probe describes a file.
func Probe(t testing.TB, path string) (info Info) {
	t.Helper()
	out := output(t, "ffprobe", "-v", "error", "-of", "json", "-show_streams", "-show_chapters",
		"-show_format", "file:"+path)
	if err := json.Unmarshal(out, &info); err != nil {
		t.Fatal(err)
	}
	return info
}

func output(t testing.TB, program string, args ...string) []byte {
	t.Helper()
	Need(t)
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, &stderr)
	}
	return out
}
