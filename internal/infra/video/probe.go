package video

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
)

// stream is what ffprobe says of one track.
type stream struct {
	Index       int
	Type        string `json:"codec_type"`
	Codec       string `json:"codec_name"`
	Profile     string
	Width       int
	Height      int
	Channels    int
	PixelFormat string `json:"pix_fmt"`
	PixelAspect string `json:"sample_aspect_ratio"`
	FieldOrder  string `json:"field_order"`
	Matrix      string `json:"color_space"`
	Range       string `json:"color_range"`
	Transfer    string `json:"color_transfer"`
	AverageRate string `json:"avg_frame_rate"`
	BaseRate    string `json:"r_frame_rate"`
	Disposition struct {
		AttachedPic int `json:"attached_pic"`
		Default     int
	}
	SideData []struct{ Rotation float64 } `json:"side_data_list"`
}

// clip is the picture and the sound of a file.
type clip struct {
	picture, sound *stream       // sound may be nil
	duration       time.Duration // 0 if the file does not say
	bytes          float64

	// Set by readPackets.
	hidesPicture, hidesSound bool
	frameTimes               []float64
}

func (t *tools) probe(ctx context.Context, path string) (clip, error) {
	// Naming the entries leaves out the tags, which can be of any length.
	const entries = "format=start_time,duration,size" +
		":stream=index,codec_type,codec_name,profile,width,height,channels,pix_fmt," +
		"sample_aspect_ratio,field_order,color_space,color_range,color_transfer,avg_frame_rate,r_frame_rate" +
		":stream_disposition=attached_pic,default:stream_side_data_list" // naming its entries fails before ffprobe 5
	var out bytes.Buffer
	args := append([]string{"-v", "error", "-of", "json", "-show_entries", entries}, input(path)...)
	if err := run(ctx, quickLimit, &out, t.ffprobe, args...); err != nil {
		return clip{}, err
	}
	var found struct {
		Streams []*stream
		Format  struct {
			Start          string `json:"start_time"`
			Duration, Size string
		}
	}
	if err := json.Unmarshal(out.Bytes(), &found); err != nil {
		return clip{}, damaged(err)
	}
	c := clip{duration: seconds(number(found.Format.Duration)), bytes: number(found.Format.Size)}
	if number(found.Format.Start) > 1 {
		c.duration = 0 // whether it counts the time before the start depends on the container and on ffprobe's version
	}
	for _, s := range found.Streams {
		switch {
		case s.Type == "video" && s.Disposition.AttachedPic == 0 && c.picture == nil:
			c.picture = s
		case s.Type == "audio" && (c.sound == nil || s.preference() > c.sound.preference()):
			c.sound = s
		}
	}
	switch {
	case c.picture != nil:
		return c, nil
	case c.sound != nil:
		return clip{}, ErrSoundOnly
	}
	return clip{}, ErrDamaged
}

// preference ranks sound tracks: first those that ffmpeg knows, and among them the one that a player would choose.
func (s *stream) preference() int {
	if s.Codec == "" {
		return 0
	}
	return 1 + s.Disposition.Default
}

func (s *stream) rotation() float64 {
	for _, data := range s.SideData {
		if data.Rotation != 0 {
			return data.Rotation
		}
	}
	return 0
}

// displayed returns the size after stretching the pixels square and turning the picture upright.
func (s *stream) displayed() (width, height int) {
	width, height = s.Width, s.Height
	if aspect := ratio(s.PixelAspect); aspect > 0 {
		width = int(math.Round(float64(width) * min(aspect, 10)))
	}
	if math.Abs(math.Mod(s.rotation(), 180)) == 90 {
		return height, width
	}
	return width, height
}

// rate returns the frames per second. A browser's recording states only the ticks of its clock, and counts as 30.
func (s *stream) rate() float64 {
	for _, stated := range []string{s.AverageRate, s.BaseRate} {
		if rate := ratio(stated); rate > 0 && rate < 500 {
			return rate
		}
	}
	return 30
}

func (s *stream) isHDR() bool { return s.Transfer == "smpte2084" || s.Transfer == "arib-std-b67" }

func (s *stream) isInterlaced() bool {
	return s.FieldOrder != "" && s.FieldOrder != "progressive" && s.FieldOrder != "unknown"
}

// number reads a figure from ffprobe, and gives 0 for its "N/A".
func number(s string) float64 {
	n, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return 0
	}
	return n
}

// ratio reads "30000/1001" or "4:3", and gives 0 for an unknown one.
func ratio(s string) float64 {
	above, below, _ := strings.Cut(strings.Replace(s, ":", "/", 1), "/")
	if number(below) == 0 {
		return 0
	}
	return number(above) / number(below)
}
