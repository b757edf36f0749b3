package video

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// quickLimit is the time allowed for a run that encodes no more than a still.
const quickLimit = 2 * time.Minute

// tools are the ffmpeg and ffprobe of one installation.
type tools struct {
	ffmpeg, ffprobe string
	toneMaps        bool
}

func findTools(name string) (*tools, error) {
	ffmpeg, err := exec.LookPath(name)
	if err != nil {
		return nil, err
	}
	ffmpeg, err = filepath.Abs(ffmpeg)
	if err != nil {
		return nil, err
	}
	ffprobe, err := exec.LookPath(filepath.Join(filepath.Dir(ffmpeg), "ffprobe"))
	if err != nil {
		return nil, err
	}
	return &tools{ffmpeg: ffmpeg, ffprobe: ffprobe}, nil
}

// examine asks ffmpeg what it can do, which takes it a tenth of a second.
func (t *tools) examine() error {
	var build bytes.Buffer
	if err := run(context.Background(), quickLimit, &build, t.ffmpeg, "-version"); err != nil {
		return errors.New(err.Error()) // no member's file is at fault
	}
	if !strings.Contains(build.String(), "--enable-libx264") {
		return errors.New("it was built without libx264")
	}
	t.toneMaps = strings.Contains(build.String(), "--enable-libzimg")
	return nil
}

// threads leaves half of the processors to the site.
func threads() string { return strconv.Itoa(min(max(runtime.GOMAXPROCS(0)/2, 1), 4)) }

// input returns the arguments that open one local file. No format on the list can name another file, as a playlist
// does, except MOV, whose references ffmpeg follows only when asked to.
func input(path string) []string {
	return []string{
		"-protocol_whitelist", "file", "-format_whitelist", "mov,matroska",
		"-max_pixels", strconv.Itoa(MaxPixels), "-threads", threads(), "-i", "file:" + path,
	}
}

// runFFmpeg runs ffmpeg, and calls reached with its position in the clip.
func (t *tools) runFFmpeg(
	ctx context.Context, limit time.Duration, reached func(time.Duration), args ...[]string,
) error {
	common := []string{"-v", "error", "-nostdin", "-y", "-nostats", "-progress", "pipe:1", "-filter_threads", threads()}
	progress := &lineWriter{each: func(line string) {
		if value, ok := strings.CutPrefix(line, "out_time_us="); ok {
			reached(seconds(number(strings.TrimSpace(value)) / 1e6))
		}
	}}
	return run(ctx, limit, progress, t.ffmpeg, append(common, slices.Concat(args...)...)...)
}

// run runs a program at low priority, and tells a failure that the file caused from one that may pass.
func run(parent context.Context, limit time.Duration, stdout io.Writer, program string, args ...string) error {
	ctx, cancel := context.WithTimeout(parent, limit)
	defer cancel()
	var stderr tail
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, &stderr, 5*time.Second
	cmd.Env = []string{"LC_ALL=C"} // the server's own environment holds secrets
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	err := runConfined(cmd)
	switch {
	case parent.Err() != nil:
		return parent.Err()
	case bytes.Contains(stderr, []byte("exceeds specified max pixel count")): // ffprobe says so and still succeeds
		return ErrPixels
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ErrTooSlow
	}
	exit, ran := errors.AsType[*exec.ExitError](err)
	err = fmt.Errorf("%s: %w: %s", filepath.Base(program), err, bytes.TrimSpace(stderr))
	const interrupted = 255
	if !ran || !exit.Exited() || exit.ExitCode() == interrupted || stderr.blamesMachine() {
		return err
	}
	return damaged(err)
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-2048):]
	return len(p), nil
}

func (t *tail) blamesMachine() bool {
	return slices.ContainsFunc([]string{
		"No space left", "quota exceeded", "Cannot allocate memory", "Permission denied", "No such file",
		"Read-only file system", "Too many open files", "Resource temporarily unavailable",
		"Unrecognized option", "Failed to set value", "No such filter", "Unknown encoder", // this ffmpeg is unfit
	}, func(words string) bool { return bytes.Contains(*t, []byte(words)) })
}

// lineWriter calls each with every whole line that is written to it.
type lineWriter struct {
	each func(line string)
	rest []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	lines := bytes.Split(append(w.rest, p...), []byte("\n"))
	w.rest = lines[len(lines)-1]
	for _, line := range lines[:len(lines)-1] {
		w.each(string(line))
	}
	return len(p), nil
}
