// Package video turns an uploaded clip into an MP4 that every browser plays and that says nothing of where or when it
// was made. With ffmpeg it converts; without, it only cleans a file that is already fit.
package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"plaza/internal/core/fault"
)

// Limits on a clip.
const (
	DefaultMaxDuration = 10 * time.Minute
	MaxPixels          = 8192 * 4352 // in one frame: 8K
)

// The reasons for refusing a file.
var (
	ErrEmpty = fault.New(fault.Invalid, "video_empty", "This file is empty. Choose the video again.")
	ErrImage = fault.New(fault.Invalid, "video_is_image",
		"This file is an image, not a video. Add it to an article instead.")
	ErrFormat = fault.New(fault.Invalid, "video_format",
		"This file is not an MP4, MOV, WebM or MKV video. Export it as MP4.")
	ErrNeedsFFmpeg = fault.New(fault.Invalid, "video_needs_ffmpeg",
		"This site takes only MP4 videos with 8-bit H.264 and AAC. Export yours that way, or ask the operator to "+
			"install ffmpeg.")
	ErrTrimmed = fault.New(fault.Invalid, "video_trimmed",
		"This video still holds the parts that were trimmed away, and this site cannot remove them. "+
			"Export it again with re-encoding, or ask the operator to install ffmpeg.")
	ErrSoundOnly = fault.New(fault.Invalid, "video_sound_only", "This file has sound but no picture. Choose a video.")
	ErrTruncated = fault.New(fault.Invalid, "video_truncated",
		"This video is cut off before its end. Upload the complete file.")
	ErrDamaged = fault.New(fault.Invalid, "video_damaged",
		"This video is damaged, or uses a codec that this site cannot read. Export it again as MP4.")
	ErrTooLong = fault.New(fault.TooLarge, "video_too_long",
		"This video is longer than the limit of {max} (minutes:seconds). Trim it and upload it again.")
	ErrPixels = fault.New(fault.TooLarge, "video_too_many_pixels",
		"This video is larger than 8K. Export it at a lower resolution.")
	ErrTooSlow = fault.New(fault.TooLarge, "video_too_slow",
		"This video took too long to convert. Export it as an MP4 with H.264 at 1080p or less.")
)

// Options configure a Converter.
type Options struct {
	MaxDuration time.Duration // 0 means DefaultMaxDuration
	FFmpeg      string        // "" looks on the PATH, "off" uses none, anything else is a path; ffprobe is beside it
}

// Result is a converted clip.
type Result struct {
	Path          string
	CoverPath     string // a full-size JPEG, or "" without ffmpeg
	Width, Height int    // as displayed
	Duration      time.Duration
	Remuxed       bool // the picture was copied, not encoded again
}

// Converter converts clips. It is safe for concurrent use, and its caller limits how many run at once.
type Converter struct {
	maxDuration time.Duration
	tools       *tools // nil without ffmpeg
	examined    func() error
}

// New finds ffmpeg. It runs it, and can fail, only for an explicit path, so that a start stays quick.
func New(o Options) (*Converter, error) {
	c := &Converter{maxDuration: o.MaxDuration}
	if c.maxDuration <= 0 {
		c.maxDuration = DefaultMaxDuration
	}
	if o.FFmpeg == "off" {
		return c, nil
	}
	found, err := findTools(cmp.Or(o.FFmpeg, "ffmpeg"))
	if err != nil && o.FFmpeg == "" {
		return c, nil // ffmpeg is optional unless the operator has named one
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use ffmpeg at %s: %w", o.FFmpeg, err)
	}
	c.tools, c.examined = found, sync.OnceValue(found.examine)
	if o.FFmpeg != "" && c.examined() != nil {
		return nil, fmt.Errorf("cannot use ffmpeg at %s: %w", o.FFmpeg, c.examined())
	}
	return c, nil
}

// Installed reports whether there is an ffmpeg, without running it.
func (c *Converter) Installed() bool { return c.tools != nil }

// FFmpeg returns the path of the ffmpeg that is installed, or "".
func (c *Converter) FFmpeg() string {
	if c.tools == nil {
		return ""
	}
	return c.tools.ffmpeg
}

// Transcodes reports whether a fit ffmpeg is at hand. The first call may have to run it.
func (c *Converter) Transcodes() bool { return c.Installed() && c.examined() == nil }

// Convert writes the clip and its cover into dir, and never changes src. It calls progress, if not nil, with rising
// percentages and one call at a time. Cancelling ctx kills ffmpeg. A *fault.Error says that the file will never do,
// and any other error may pass. After an error nothing is left in dir.
func (c *Converter) Convert(ctx context.Context, src, dir string, progress func(percent int)) (Result, error) {
	reported := 0
	report := func(percent int) {
		if percent > reported && progress != nil {
			reported = percent
			progress(percent)
		}
	}
	result := Result{Path: filepath.Join(dir, "converted.mp4")}
	if c.Transcodes() {
		result.CoverPath = filepath.Join(dir, "converted.jpg")
	}
	if err := c.convert(ctx, src, &result, report); err != nil {
		for _, path := range []string{result.Path, result.CoverPath} {
			if failed := os.Remove(path); failed != nil && !errors.Is(failed, fs.ErrNotExist) {
				err = errors.Join(err, failed)
			}
		}
		return Result{}, err
	}
	report(100)
	return result, nil
}

func (c *Converter) convert(ctx context.Context, src string, result *Result, report func(int)) error {
	file, err := os.Open(src)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	head, err := io.ReadAll(io.LimitReader(file, SniffSize))
	if err != nil {
		return err
	}
	if err := c.Sniff(head); err != nil {
		return err
	}
	var index *io.SectionReader
	if isMatroska(head) {
		err = checkMatroska(head, info.Size())
	} else {
		index, err = findIndex(file, info.Size())
	}
	switch {
	case err != nil:
		return err
	case c.Transcodes():
		return c.transcode(ctx, src, result, report)
	}
	return c.rewrite(ctx, io.NewSectionReader(file, 0, info.Size()), index, result, report)
}

// checkLimits checks a clip against the limits.
// A recording that was stopped at the limit runs a little over, and passes.
func (c *Converter) checkLimits(width, height int, duration time.Duration) error {
	switch limit := int(c.maxDuration.Seconds()); {
	case duration > c.maxDuration+time.Second/2:
		return ErrTooLong.With("max", fmt.Sprintf("%d:%02d", limit/60, limit%60))
	case int64(width)*int64(height) > MaxPixels:
		return ErrPixels
	case width < 1 || height < 1 || duration <= 0:
		return ErrDamaged
	}
	return nil
}

// seconds converts a time that a file claims, which may be absurd.
func seconds(s float64) time.Duration {
	if s > 0 {
		return time.Duration(min(s, 1e9) * float64(time.Second))
	}
	return 0
}

// damaged keeps a decoder's error for the log, behind the fault that a member reads.
func damaged(cause error) error {
	return fmt.Errorf("%w (%w)", ErrDamaged, cause)
}
