package video

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// What is served is at most 1080p, lying or standing.
const (
	longSide    = 1920
	shortSide   = 1080
	maxRate     = 60
	maxCopyBits = 25e6 // a second; above what phones record at 1080p
)

// transcode converts with ffmpeg.
func (c *Converter) transcode(ctx context.Context, src string, result *Result, report func(int)) error {
	in, err := c.tools.probe(ctx, src)
	if err != nil {
		return err
	}
	// A file may hold more than it says, so every run stops just past the limit.
	tracks := []string{"-t", fmt.Sprint(c.maxDuration.Seconds() + 2), "-map", fmt.Sprint("0:", in.picture.Index)}
	if in.sound != nil {
		tracks = append(tracks, "-map", fmt.Sprint("0:", in.sound.Index))
	}
	if in.duration == 0 { // a browser's recording, for one, has to be read through
		measure := func(at time.Duration) { in.duration = max(in.duration, at, time.Millisecond) }
		err := c.tools.runFFmpeg(ctx, quickLimit, measure, input(src), tracks, strings.Fields("-c copy -f null -"))
		if err != nil {
			return err
		}
	}
	if err := c.checkLimits(in.picture.Width, in.picture.Height, in.duration); err != nil {
		return err
	}
	err = c.tools.readPackets(ctx, src, &in)
	if err != nil {
		return err
	}
	result.Remuxed = in.pictureIsFit() && !in.hidesPicture
	pictureArgs := []string{"-c:v", "copy", "-tag:v", "avc1"}
	if !result.Remuxed {
		pictureArgs = c.tools.encodePicture(in.picture, encodingRate(in.picture, in.frameTimes))
	}
	pictureArgs = append(pictureArgs, "-bsf:v", unitFilter)
	reached := func(at time.Duration) { report(int(95 * min(at.Seconds()/in.duration.Seconds(), 1))) }
	container := strings.Fields("-map_metadata -1 -map_chapters -1 -metadata:s encoder= -fflags +bitexact " +
		"-max_muxing_queue_size 4096 -movflags +faststart -f mp4")
	limit := 5*time.Minute + 20*in.duration
	err = c.tools.runFFmpeg(ctx, limit, reached, input(src), tracks, pictureArgs, in.soundArgs(), container,
		[]string{"file:" + result.Path})
	if err != nil {
		return err
	}
	out, err := c.tools.probe(ctx, result.Path)
	if errors.Is(err, ErrSoundOnly) { // not one frame could be decoded
		return ErrDamaged
	} else if err != nil {
		return err
	}
	result.Width, result.Height = out.picture.displayed()
	result.Duration = out.duration
	if err := c.checkLimits(result.Width, result.Height, result.Duration); err != nil {
		return err
	}
	return c.tools.pickCover(ctx, out.picture, result)
}

// pictureIsFit reports whether browsers play the picture as it is. They all honour a rotation by right angles.
func (c clip) pictureIsFit() bool {
	p := c.picture
	aspect := ratio(p.PixelAspect)
	return p.Codec == "h264" &&
		slices.Contains([]string{"Baseline", "Constrained Baseline", "Main", "High"}, p.Profile) &&
		(p.PixelFormat == "yuv420p" || p.PixelFormat == "yuvj420p") && !p.isHDR() && !p.isInterlaced() &&
		max(p.Width, p.Height) <= longSide && min(p.Width, p.Height) <= shortSide+8 && // some encoders round up to 1088
		(aspect == 0 || aspect == 1) && math.Mod(p.rotation(), 90) == 0 &&
		p.rate() <= maxRate+1 && 8*c.bytes <= maxCopyBits*max(c.duration.Seconds(), 1)
}

func (c clip) soundArgs() []string {
	s := c.sound
	plays := s == nil || s.Codec == "aac" && s.Channels <= 2 &&
		(s.Profile == "LC" || strings.HasPrefix(s.Profile, "HE-AAC"))
	if plays && !c.hidesSound {
		return []string{"-c:a", "copy"}
	}
	return strings.Fields("-c:a aac -b:a 128k -ac 2 -ar 48000 -flags:a +bitexact")
}

// encodePicture returns the arguments for 8-bit H.264. ffmpeg turns the picture upright before any filter.
func (t *tools) encodePicture(p *stream, rate float64) []string {
	var filters []string
	if p.isInterlaced() {
		filters = append(filters, "yadif")
	}
	filters = append(filters, fmt.Sprintf("fps=%.5f:eof_action=pass", rate))
	width, height := fit(p.displayed())
	scale := fmt.Sprintf("scale=%d:%d", width, height)
	if p.Range == "pc" { // a browser's VP8 says so only in its container
		filters = append(filters, "setrange=pc")
	}
	matrix := p.matrix() // kept and declared, which costs less than changing it
	if p.isHDR() && t.toneMaps {
		matrix = "bt709"
		// zscale refuses frames whose primaries are not tagged. 203 nits is the white of paper in HDR.
		filters = append(filters, scale, "setparams=color_primaries=bt2020:colorspace=bt2020nc",
			"zscale=tin="+p.Transfer+":min=bt2020nc:pin=bt2020:t=linear:npl=203",
			"format=gbrpf32le", "zscale=p=bt709", "tonemap=mobius:desat=0", "zscale=t=bt709:m=bt709:r=tv")
	} else {
		filters = append(filters,
			scale+":in_color_matrix="+forScaler(matrix)+":out_color_matrix="+forScaler(matrix)+":out_range=tv")
	}
	filters = append(filters, "format=yuv420p", "setsar=1", "sidedata=delete")
	return append(strings.Fields("-c:v libx264 -preset veryfast -crf 23 -maxrate 6M -bufsize 12M -a53cc 0 "+
		"-force_key_frames expr:gte(t,n_forced*2) -color_primaries bt709 -color_trc bt709 -color_range tv"),
		"-colorspace", matrix, "-threads", threads(), "-vf", strings.Join(filters, ","))
}

// matrix names the colour matrix. For a clip that names none, it guesses from the size, as players do.
func (s *stream) matrix() string {
	switch {
	case s.Matrix == "bt709", s.Matrix == "bt2020nc":
		return s.Matrix
	case (s.Matrix == "" || s.Matrix == "unknown") && min(s.Width, s.Height) >= 720:
		return "bt709"
	}
	return "smpte170m"
}

// forScaler gives the name by which the scale filter knows a matrix.
func forScaler(matrix string) string { return strings.TrimSuffix(matrix, "nc") }

// fit shrinks a size to 1080p and to even sides, which H.264 needs.
func fit(width, height int) (int, int) {
	factor := min(1, longSide/float64(max(width, height)), shortSide/float64(min(width, height)))
	even := func(side int) int { return max(2, int(math.Round(float64(side)*factor))&^1) }
	return even(width), even(height)
}
