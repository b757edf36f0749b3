//go:build e2e

package video_test

import (
	"bytes"
	"context"
	"errors"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/infra/picture/picturetest"
	"plaza/internal/infra/video"
	"plaza/internal/infra/video/videotest"
)

const (
	card = "-f lavfi -i testsrc=size=96x64:rate=10:duration=1 "
	tone = "-f lavfi -i sine=duration=1 "
	h264 = " -c:v libx264 -preset ultrafast -pix_fmt yuv420p "
	hevc = " -c:v libx265 -preset ultrafast -x265-params log-level=none "
)

func TestAFitClipLosesItsLocationAndNothingElse(t *testing.T) {
	t.Parallel()
	subtitles := write(t, "gps.srt", []byte("1\n00:00:00,000 --> 00:00:01,000\n"+secret+"\n"))
	chapters := write(t, "chapters",
		[]byte(";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=5\ntitle="+secret+"\n"))
	phone := videotest.Phone(t, 96, 64, 1, "-bf", "2")
	if videotest.Probe(t, phone).Format.Tags["location"] == "" {
		t.Fatal("the source has no location")
	}
	laden := videotest.Clip(t, "laden.mp4", "-i", phone, "-i", subtitles, "-i", chapters, "-map", "0", "-map", "1",
		"-map_chapters", "2",
		"-c", "copy", "-c:s", "mov_text", "-timecode", "01:00:00:00", "-movflags", "+use_metadata_tags+faststart",
		"-metadata", "com.apple.quicktime.location.ISO6709="+videotest.Location, "-metadata",
		"creation_time=2020-02-02T02:02:02Z",
		"-metadata:s:v", "handler_name="+secret, "-metadata:s:v", "encoder="+secret, "-metadata:s:a", "title="+secret)
	trailed := write(t, "trailed.mp4", append(read(t, phone), "\x00\x00\x00\x20uuid"+secret+secret+secret...))
	bothWays(t, func(t *testing.T, o video.Options) {
		for _, src := range []string{phone, laden, trailed} {
			result, info := convert(t, o, src)
			if !result.Remuxed || result.Width != 96 || result.Height != 64 ||
				result.Duration.Round(time.Second/5) != time.Second || len(info.Streams) != 2 {
				t.Errorf("%s gives %+v with %d tracks", src, result, len(info.Streams))
			}
			if got, want := checksums(t, result.Path), checksums(t, src); got != want {
				t.Errorf("%s plays differently:\n%s\nwant\n%s", src, got, want)
			}
		}
	})
}

func TestAStandingClipGetsAStandingCover(t *testing.T) {
	t.Parallel()
	result, _ := convert(t, withFFmpeg, videotest.Phone(t, 1080, 1920, 0.2))
	if result.Width != 1080 || result.Height != 1920 || !result.Remuxed {
		t.Errorf("got %+v", result)
	}
}

func TestEveryKindOfClipBecomesPlainH264(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, args            string
		width, height, tracks int
		remuxed               bool
	}{
		{"10-bit.mp4", card + tone + h264 + "-pix_fmt yuv420p10le", 96, 64, 2, false},
		{
			"hevc.mov",
			card + tone + hevc + "-pix_fmt yuv420p10le -c:a pcm_s16le -metadata location=" + videotest.Location, 96, 64,
			2, false,
		},
		{
			"odd.webm",
			"-f lavfi -i testsrc=size=97x65:rate=10:duration=1 " + tone +
				"-c:v libvpx-vp9 -deadline realtime -c:a libopus", 96, 64, 2, false,
		},
		{"recorded.webm", card + tone + "-c:v libvpx -deadline realtime -c:a libopus -live 1", 96, 64, 2, false},
		{"silent.mkv", card + h264, 96, 64, 1, true},
		{"surround.mkv", card + tone + h264 + "-c:a ac3 -ac 6", 96, 64, 2, true},
		{"fragmented.mp4", card + tone + h264 + "-movflags frag_keyframe+empty_moov", 96, 64, 2, true},
		{"stretched.mp4", card + h264 + "-vf setsar=2", 192, 64, 1, false},
		{"interlaced.mkv", card + h264 + "-flags +ildct -vf setfield=tff", 96, 64, 1, false},
		{"wide.mp4", "-f lavfi -i color=size=3840x128:rate=2:duration=1" + h264, 1920, 64, 1, false},
		{"fast.mp4", "-f lavfi -i testsrc=size=96x64:rate=240:duration=1" + h264, 96, 64, 1, false},
		{"one-frame.mkv", "-f lavfi -i testsrc=size=96x64:rate=1:duration=1 -c:v ffv1", 96, 64, 1, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			src := clip(t, c.name, c.args)
			result, info := convert(t, withFFmpeg, src)
			if result.Width != c.width || result.Height != c.height || result.Remuxed != c.remuxed ||
				len(info.Streams) != c.tracks ||
				result.Duration.Round(time.Second/2) != time.Second || info.Streams[0].Frames > 61 {
				t.Errorf("got %+v with %+v", result, info.Streams)
			}
			if slices.Contains([]string{"stretched.mp4", "wide.mp4", "fast.mp4"}, c.name) { // browsers play these
				if result, _ := convert(t, withoutFFmpeg, src); result.Width < c.width {
					t.Errorf("without ffmpeg it gives %+v", result)
				}
			} else if _, err := try(t, withoutFFmpeg, src); !errors.Is(err, video.ErrNeedsFFmpeg) {
				t.Errorf("without ffmpeg it gives %v", err)
			}
		})
	}
}

// turned gives a clip the matrix with which a phone asks for a quarter turn clockwise.
func turned(t *testing.T, path string) string {
	t.Helper()
	data := read(t, path)
	const zero, one, minusOne = "\x00\x00\x00\x00", "\x00\x01\x00\x00", "\xff\xff\x00\x00"
	copy(data[bytes.LastIndex(data, []byte("tkhd"))+44:], zero+one+zero+minusOne+zero)
	return write(t, "turned.mp4", data)
}

func TestARotatedClipIsShownUpright(t *testing.T) {
	t.Parallel()
	const redOnTheLeft = "-f lavfi -i color=blue:size=96x64:rate=5:duration=1,drawbox=w=48:h=64:color=red:t=fill"
	check := func(t *testing.T, o video.Options, codec string) {
		result, _ := convert(t, o, turned(t, clip(t, "a.mp4", redOnTheLeft+codec)))
		if result.Width != 64 || result.Height != 96 {
			t.Fatalf("got %+v", result)
		}
		frame := decode(t, videotest.Clip(t, "frame.png", "-i", result.Path, "-frames:v", "1"))
		wantColour(t, frame, 48, 16, color.RGBA{R: 255}, 10)
		wantColour(t, frame, 16, 80, color.RGBA{B: 255}, 10)
	}
	bothWays(t, func(t *testing.T, o video.Options) { check(t, o, h264) })
	check(t, withFFmpeg, hevc)
}

func TestColoursSurviveInTheClipAndItsCover(t *testing.T) {
	t.Parallel()
	const orange, tags709 = "-f lavfi -i color=0xC86432:size=96x64:rate=5:duration=1,format=rgb24", "-colorspace " +
		"bt709 -color_primaries bt709 -color_trc bt709"
	for name, args := range map[string]string{
		"709.mp4":   ",scale=out_color_matrix=bt709,format=yuv420p" + h264 + tags709,
		"709.mov":   ",scale=out_color_matrix=bt709,format=yuv420p" + hevc + tags709,
		"601.mp4":   hevc + "-pix_fmt yuv420p",
		"full.mp4":  hevc + "-pix_fmt yuvj420p",
		"full.webm": ",scale=out_range=pc,format=yuv420p -c:v libvpx -color_range pc",
		"rgb.mkv":   " -c:v ffv1",
	} {
		result, _ := convert(t, withFFmpeg, clip(t, name, orange+args))
		t.Run(name, func(t *testing.T) {
			for _, still := range []string{
				result.CoverPath, videotest.Clip(t, "frame.png", "-i", result.Path, "-frames:v", "1"),
			} {
				wantColour(t, decode(t, still), 40, 30, color.RGBA{200, 100, 50, 255}, 6)
			}
		})
	}
}

func TestHDRIsToneMapped(t *testing.T) {
	t.Parallel()
	videotest.Need(t)
	filters, err := exec.CommandContext(t.Context(), "ffmpeg", "-filters").Output()
	if err != nil || !bytes.Contains(filters, []byte("zscale")) {
		t.Skip("this ffmpeg cannot map tones")
	}
	for _, transfer := range []string{"smpte2084", "arib-std-b67"} {
		result, info := convert(t, withFFmpeg,
			clip(t, "hdr.mp4", "-f lavfi -i color=0xA05028:size=96x64:rate=5:duration=1,format=gbrp,"+
				"zscale=tin=bt709:pin=bt709:t="+transfer+":p=bt2020:m=bt2020nc:r=tv:npl=203,format=yuv420p10le"+hevc+
				"-colorspace bt2020nc -color_primaries bt2020 -color_trc "+transfer))
		wantColour(t, decode(t, result.CoverPath), 40, 30, color.RGBA{160, 80, 40, 255}, 10)
		if info.Streams[0].Transfer != "bt709" {
			t.Errorf("%s became %s", transfer, info.Streams[0].Transfer)
		}
	}
}

func TestTheCoverIsNotABlackOpening(t *testing.T) {
	t.Parallel()
	result, _ := convert(t, withFFmpeg,
		clip(t, "a.mp4",
			"-f lavfi -i "+
				"color=black:size=96x64:rate=5:duration=4,drawbox=w=48:h=64:color=white:t=fill:enable='gte(t,2)'"+h264))
	wantColour(t, decode(t, result.CoverPath), 20, 30, color.RGBA{255, 255, 255, 255}, 10)
	// Here most of the clip has no frames at all.
	convert(t, withFFmpeg,
		clip(t, "b.mp4", "-f lavfi -i color=black:size=96x64:rate=10:duration=0.2 -f lavfi -i sine=duration=5"+h264))
}

func TestEachBadFileGetsItsOwnReason(t *testing.T) {
	t.Parallel()
	phone, fastStart := read(t, videotest.Phone(t, 96, 64, 1)), read(t,
		videotest.Phone(t, 96, 64, 1, "-movflags", "+faststart"))
	cover := write(t, "cover.jpg", picturetest.JPEG(t, 16, 16, 1))
	cases := map[string]error{
		write(t, "empty.mp4", nil):                                                         video.ErrEmpty,
		write(t, "text.mp4", []byte("hello")):                                              video.ErrFormat,
		write(t, "photo.mp4", read(t, cover)):                                              video.ErrImage,
		write(t, "no-index.mp4", phone[:len(phone)/2]):                                     video.ErrTruncated,
		write(t, "part-index.mp4", phone[:len(phone)-10]):                                  video.ErrTruncated,
		write(t, "part-data.mp4", fastStart[:len(fastStart)-10]):                           video.ErrTruncated,
		write(t, "no-tracks.mp4", bytes.ReplaceAll(phone, []byte("trak"), []byte("junk"))): video.ErrDamaged,
		clip(t, "sound.mp4", tone):                                                         video.ErrSoundOnly,
		clip(t, "long.mp4", "-f lavfi -i color=size=16x16:rate=0.1:duration=620"+h264):     video.ErrTooLong,
		videotest.Clip(t, "album.mp4",
			append(videotest.Sound(1), "-i", cover, "-map", "0", "-map", "1", "-c:v", "copy", "-disposition:v",
				"attached_pic")...): video.ErrSoundOnly,
	}
	bothWays(t, func(t *testing.T, o video.Options) {
		for src, want := range cases {
			if _, err := try(t, o, src); !errors.Is(fault.From(err), want) {
				t.Errorf("%s: got %v, want %v", filepath.Base(src), err, want)
			}
		}
	})
	mkv := read(t, clip(t, "a.mkv", card+h264))
	for src, want := range map[string]error{
		write(t, "half.mkv", mkv[:len(mkv)/2]): video.ErrTruncated,
		write(t, "unknown.mkv",
			bytes.ReplaceAll(mkv, []byte("V_MPEG4/ISO/AVC"), []byte("V_NOBODY/KNOWS!"))): video.ErrDamaged,
		clip(t, "long-recording.webm",
			"-f lavfi -i color=size=16x16:rate=1:duration=620 -c:v libvpx -live 1"): video.ErrTooLong,
		clip(t, "huge.mkv",
			"-f lavfi -i color=size=8192x4400:rate=1:duration=1 -c:v mjpeg"): video.ErrPixels,
	} {
		if _, err := try(t, withFFmpeg, src); !errors.Is(fault.From(err), want) {
			t.Errorf("%s: got %v, want %v", filepath.Base(src), err, want)
		}
	}
}

func TestAClipOfExactlyTheLimitPasses(t *testing.T) {
	t.Parallel()
	exact, over := videotest.Phone(t, 32, 32, 2), videotest.Phone(t, 32, 32, 3)
	bothWays(t, func(t *testing.T, o video.Options) {
		o.MaxDuration = 2 * time.Second
		convert(t, o, exact)
		if _, err := try(t, o, over); !errors.Is(err, video.ErrTooLong) || fault.From(err).Args["max"] != "0:02" {
			t.Errorf("got %v", err)
		}
	})
}

func TestCancellingStopsAndBlamesNobody(t *testing.T) {
	t.Parallel()
	src := videotest.Phone(t, 96, 64, 1)
	bothWays(t, func(t *testing.T, o video.Options) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		dir, c := t.TempDir(), converter(t, o)
		_, err := c.Convert(ctx, src, dir, func(int) { cancel() })
		if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
			t.Errorf("got %v, leaving %v", err, left)
		}
		_, err = c.Convert(t.Context(), src, filepath.Join(dir, "absent"), nil)
		if err == nil || !errors.Is(fault.From(err), fault.ErrInternal) {
			t.Errorf("a missing folder gives %v", err)
		}
	})
}
