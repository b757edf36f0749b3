package view

import (
	"fmt"
	"math"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
)

// Channel is which videos the feed shows.
type Channel struct {
	Hot     bool
	Section string // a slug, or empty
}

// coverURL returns the picture that stands for a post, or "".
func coverURL(p *post.Post) string {
	if p.Cover == nil {
		return ""
	}
	return p.Cover.CoverURL
}

// playable returns a post's video if it is ready, or nil.
func playable(p *post.Post) *media.View {
	if video := p.Video(); video != nil && video.State == media.Ready {
		return video
	}
	return nil
}

// tall reports whether a video is shaped enough like a phone to fill one.
func tall(video *media.View) bool { return video.Height*5 >= video.Width*8 }

// clock writes a video's length as players do.
func clock(d time.Duration) string {
	seconds := max(1, int(d.Round(time.Second).Seconds()))
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

// sources lets the browser choose among an image's sizes.
func sources(m *media.View, sizes string) templ.OrderedAttributes {
	attrs := templ.OrderedAttributes{{Key: "src", Value: m.CoverURL}}
	if m.SrcSet != "" {
		attrs = append(attrs, templ.KV[string, any]("srcset", m.SrcSet), templ.KV[string, any]("sizes", sizes))
	}
	return attrs
}

func (f *Frame) sizeLimit(purpose string) int64 {
	if purpose == media.Video {
		return f.Limits.VideoBytes
	}
	return f.Limits.ImageBytes
}

// accepted is what a file dialog offers. Some systems know HEIC and MKV only by name.
func accepted(purpose string) string {
	if purpose == media.Video {
		return "video/*,.mkv"
	}
	return "image/jpeg,image/png,image/webp,image/gif,image/heic,.heic,.heif"
}

func (f *Frame) videoHint() string {
	formats := f.T("video.mp4_only")
	if f.Limits.Transcodes {
		formats = f.T("video.formats")
	}
	return formats + " · " + f.With("video.length", math.Floor(f.Limits.VideoLength.Minutes()*10)/10) + " · " + media.FormatSize(f.Limits.VideoBytes)
}
