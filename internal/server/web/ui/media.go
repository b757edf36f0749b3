package ui

import (
	"fmt"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
)

// CoverURL returns the picture that stands for a post, or "".
func CoverURL(p *post.Post) string {
	if p.Cover == nil {
		return ""
	}
	return p.Cover.CoverURL
}

// PlayableVideo returns a post's video if it is ready, or nil.
func PlayableVideo(p *post.Post) *media.View {
	if video := p.Video(); video != nil && video.State == media.Ready {
		return video
	}
	return nil
}

// videoLength writes a video's length as players do.
func videoLength(d time.Duration) string {
	seconds := max(1, int(d.Round(time.Second).Seconds()))
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

// ImageSources lets the browser choose among an image's sizes.
func ImageSources(m *media.View, sizes string) templ.OrderedAttributes {
	attrs := templ.OrderedAttributes{{Key: "src", Value: m.CoverURL}}
	if m.SrcSet != "" {
		attrs = append(attrs, templ.KV[string, any]("srcset", m.SrcSet), templ.KV[string, any]("sizes", sizes))
	}
	return attrs
}

func (v *View) sizeLimit(purpose string) int64 {
	switch purpose {
	case media.Video:
		return v.Limits.VideoBytes
	case media.Attachment:
		return v.Limits.AttachmentBytes
	}
	return v.Limits.ImageBytes
}

// accepted is what a file dialog offers. Some systems know HEIC, AVIF and MKV only by name.
func accepted(purpose string) string {
	const photos = "image/jpeg,image/png,image/webp,image/gif,image/heic,image/avif,.heic,.heif,.avif"
	switch purpose {
	case media.Video:
		return "video/*,.mkv"
	case media.Attachment:
		return "application/pdf,application/zip,.pdf,.zip"
	case media.Avatar:
		return photos
	}
	return photos + ",image/svg+xml"
}

func Poster(p *post.Post) templ.Attributes {
	if CoverURL(p) == "" {
		return nil
	}
	return templ.Attributes{"poster": CoverURL(p)}
}

// Icon draws a symbol of icons.svg. It is not a template, whose set-up would cost more than its few bytes.
func Icon(v *View, symbol string) templ.Component {
	icon, made := v.Assets.icons.Load(symbol)
	if !made {
		icon = templ.Raw(`<svg class="icon" aria-hidden="true"><use href="/assets/` + v.Assets.version +
			"/ui/icons.svg#" + templ.EscapeString(symbol) + `"></use></svg>`)
		v.Assets.icons.Store(symbol, icon)
	}
	return icon.(templ.Component)
}
