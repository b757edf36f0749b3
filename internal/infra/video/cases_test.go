//go:build e2e

package video_test

import (
	"strings"
	"testing"
	"time"

	"plaza/internal/infra/video"
	"plaza/internal/infra/video/videotest"
)

func TestTheDefaultSoundTrackIsKept(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, o video.Options) {
		for track, marks := range map[string]string{
			"0:a:0": "-disposition:a:0 default -disposition:a:1 0",
			"0:a:1": "-disposition:a:0 0 -disposition:a:1 default",
		} {
			src := clip(t, "two.mp4", "-f lavfi -i testsrc=96x64:d=1:r=10 -f lavfi -i sine=440:d=1 "+
				"-f lavfi -i sine=880:d=1 -map 0 -map 1 -map 2 -c:v libx264 -pix_fmt yuv420p -c:a aac "+marks)
			result, _ := convert(t, o, src)
			samples := func(path, track string) string {
				return string(read(t, videotest.Clip(t, "sum", "-i", path, "-map", track, "-c", "copy", "-f", "md5")))
			}
			if samples(result.Path, "0:a") != samples(src, track) {
				t.Errorf("the sound is not that of %s", track)
			}
		}
	})
}

func TestHDRWithOnlyItsTransferTaggedIsConverted(t *testing.T) {
	t.Parallel()
	for _, transfer := range []string{"arib-std-b67", "smpte2084"} {
		src := videotest.Phone(t, 96, 64, 1, "-pix_fmt", "yuv420p10le", "-color_trc", transfer)
		_, info := convert(t, withFFmpeg, src)
		if info.Streams[0].Transfer != "bt709" {
			t.Errorf("%s became %s", transfer, info.Streams[0].Transfer)
		}
	}
}

func TestAClockThatStartsLateIsSetBack(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, o video.Options, src string) {
		t.Helper()
		result, info := convert(t, o, src)
		if result.Duration.Round(time.Second) != time.Second || info.Streams[0].Frames != 10 ||
			info.Format.Start > 0.1 || info.Format.Duration > 1.2 {
			t.Errorf("%s lasts %v: %+v", src, result.Duration, info)
		}
	}
	bothWays(t, func(t *testing.T, o video.Options) {
		check(t, o, videotest.Phone(t, 96, 64, 1, "-output_ts_offset", "3600"))
		check(t, o, videotest.Phone(t, 96, 64, 1, "-output_ts_offset", "3600", "-an", "-bf", "2"))
	})
	check(t, withFFmpeg, clip(t, "late.mkv", "-f lavfi -i testsrc=96x64:d=1:r=10 -c:v mpeg4 -output_ts_offset 3600"))
}

func TestAScreenRecordingKeepsItsMotion(t *testing.T) {
	t.Parallel()
	// Two seconds at 60 frames a second, and then one a second.
	src := clip(t, "screen.mp4", "-f lavfi -i testsrc2=96x64:d=20:r=60 -vf select='lt(n,120)+not(mod(n,60))' "+
		"-vsync vfr -c:v libx264 -pix_fmt yuv444p")
	result, _ := convert(t, withFFmpeg, src)
	distinct := videotest.Clip(t, "sums", "-t", "2", "-i", result.Path, "-vf", "mpdecimate=hi=200:lo=100",
		"-vsync", "vfr", "-f", "framecrc")
	frames := strings.Count(string(read(t, distinct)), "\n0,")
	if frames < 115 || result.Duration < 19*time.Second || result.Duration > 21*time.Second {
		t.Errorf("%d different frames in the first two seconds of %v", frames, result.Duration)
	}
}
