// Package preview draws the picture that stands for a post without one, where a link to it is shared.
package preview

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"strings"
)

// The picture's size, which is the one that Open Graph recommends.
const (
	Width  = 1200
	Height = 630
)

const (
	margin     = 96
	textWidth  = Width - 2*margin
	smallSize  = 32
	titleSpace = 320 // the height that the title is centred in
)

// titleSizes are tried in turn until the title fits.
var titleSizes = []int{88, 76, 66, 58}

// Card is what a picture says. Any of its texts may be empty, or of any length.
type Card struct {
	Site, Title, Author, Date string
	Seed                      int64 // chooses the colours; a post's id will do
}

// Draw returns a PNG, which is the same for the same card. It leaves out characters that the font lacks, and shows
// the site's name in place of a title that would lose most of its letters. It is safe for concurrent use.
func Draw(c Card) ([]byte, error) {
	t, err := newTypesetter()
	if err != nil {
		return nil, err
	}
	site, title := t.drawable(c.Site), t.drawable(c.Title)
	if title == "" {
		site, title = "", site
	}
	byline := strings.Trim(t.drawable(c.Author)+"  ·  "+t.drawable(c.Date), " ·")

	colours := schemeOf(c.Seed)
	img := colours.background()
	if site != "" {
		draw.Draw(img, image.Rect(margin, 76, margin+8, 112), image.NewUniform(colours.accent), image.Point{}, draw.Src)
		t.size, t.bold = smallSize, true
		t.draw(img, t.shorten(site, textWidth-28), margin+28, 106, colours.accent)
	}
	t.bold = true
	drawTitle(img, t, title)
	t.size, t.bold = smallSize, false
	t.draw(img, t.shorten(byline, textWidth), margin, Height-78, colours.soft)
	if t.err != nil {
		return nil, fmt.Errorf("set the preview's text: %w", t.err)
	}

	var out bytes.Buffer
	err = png.Encode(&out, img)
	if err != nil {
		return nil, fmt.Errorf("encode the preview: %w", err)
	}
	return out.Bytes(), nil
}

func drawTitle(img *image.RGBA, t *typesetter, title string) {
	var lines []string
	var leading, most int
	for _, t.size = range titleSizes {
		leading = t.size * 13 / 10
		most = titleSpace / leading
		lines = t.wrap(title, textWidth)
		if len(lines) <= most {
			break
		}
	}
	if len(lines) > most {
		lines = lines[:most]
		lines[most-1] = t.shorten(lines[most-1]+ellipsis, textWidth)
	} else {
		lines = t.balance(title, len(lines))
	}
	baseline := (Height-len(lines)*leading)/2 + t.size
	for i, line := range lines {
		t.draw(img, line, margin, baseline+i*leading, color.RGBA{255, 255, 255, 255})
	}
}

// scheme is a dark ground that white text stands out on, and two light colours for the small text.
type scheme struct{ top, bottom, accent, soft color.RGBA }

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

var schemes = []scheme{
	{rgb(0x9a330c), rgb(0x4d1608), rgb(0xffc9a3), rgb(0xf2d3c4)},
	{rgb(0x1d4f91), rgb(0x0f2147), rgb(0x9fd0ff), rgb(0xc9d9f0)},
	{rgb(0x14604d), rgb(0x0a2e2a), rgb(0x9be8c4), rgb(0xc4e2d8)},
	{rgb(0x573596), rgb(0x251650), rgb(0xd5bdff), rgb(0xdad0f0)},
	{rgb(0x8f2149), rgb(0x430f2a), rgb(0xffb8cd), rgb(0xf0cfda)},
	{rgb(0x125c70), rgb(0x0a2838), rgb(0x93e3ee), rgb(0xc4dfe6)},
	{rgb(0x3a414f), rgb(0x171a21), rgb(0xffd27d), rgb(0xd2d6de)},
}

func schemeOf(seed int64) scheme {
	// Ids often end in the same bits, so they are mixed first.
	mixed := uint64(seed) * 0x9e3779b97f4a7c15 >> 32
	return schemes[mixed%uint64(len(schemes))]
}

// background fades from top to bottom, so that its rows compress well, and has rings in one corner.
func (s scheme) background() *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, Width, Height))
	for y := range Height {
		ground := mix(s.top, s.bottom, float64(y)/Height)
		for x := range Width {
			dx, dy := float64(x-1130), float64(y-620)
			distance := math.Sqrt(dx*dx + dy*dy)
			light := 0.0
			for _, radius := range [...]float64{170, 290, 410} {
				light += 0.045 * min(max(radius-distance, 0), 1)
			}
			img.SetRGBA(x, y, mix(ground, s.accent, light))
		}
	}
	return img
}

func mix(a, b color.RGBA, share float64) color.RGBA {
	channel := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*share + 0.5) }
	return color.RGBA{channel(a.R, b.R), channel(a.G, b.G), channel(a.B, b.B), 255}
}
