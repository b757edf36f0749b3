// Package colour fits a site's accent colour to the light and the dark theme, so that text in it stays readable.
package colour

import (
	"encoding/hex"
	"fmt"
	"math"
	"strings"

	"plaza/internal/core/fault"
)

// RGB is an opaque sRGB colour.
type RGB struct{ R, G, B uint8 }

// DefaultAccent is the accent of a site that has chosen none.
const DefaultAccent = "#bd3f10"

// minContrast is what WCAG AA asks of ordinary text.
const minContrast = 4.5

var errColour = fault.New(fault.Invalid, "invalid_colour", "A colour is written like #1d4f91.")

// Parse reads a colour of three or six hexadecimal digits, with or without its #.
func Parse(field, s string) (RGB, error) {
	digits := strings.TrimPrefix(strings.TrimSpace(s), "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	b, err := hex.DecodeString(digits)
	if err != nil || len(b) != 3 {
		return RGB{}, errColour.On(field)
	}
	return RGB{b[0], b[1], b[2]}, nil
}

func (c RGB) String() string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// Palette is an accent as one theme uses it.
type Palette struct {
	Accent, Hover RGB // for text and buttons
	Wash          RGB // a faint ground
	On            RGB // for text on a button
}

// theme has the colours of ui/css/1-tokens.css that an accent has to work with.
type theme struct {
	surface RGB
	ground  RGB // the ground with the least contrast to text
	muted   RGB // the faintest text, which also stands on the wash
	toward  RGB // where an accent moves for more contrast
	wash    float64
}

// Light returns the palette for the light theme: the colour itself if it is dark enough, and else a darker one.
func (c RGB) Light() Palette {
	white := RGB{0xff, 0xff, 0xff}
	p := c.fit(theme{surface: white, ground: RGB{0xf4, 0xf0, 0xeb}, muted: RGB{0x6d, 0x64, 0x5c}, wash: 0.08})
	p.On = white
	return p
}

// Dark returns the palette for the dark theme: the colour itself if it is light enough, and else a lighter one.
func (c RGB) Dark() Palette {
	p := c.fit(theme{
		surface: RGB{0x20, 0x1d, 0x1a}, ground: RGB{0x2b, 0x27, 0x23}, muted: RGB{0xa6, 0x9d, 0x93},
		toward: RGB{0xff, 0xff, 0xff}, wash: 0.14,
	})
	p.On = c.mix(RGB{}, 0.9)
	return p
}

func (c RGB) fit(t theme) Palette {
	const step = 0.01
	p := Palette{Accent: c, Wash: t.surface.mix(c, t.wash)}
	for share := t.wash; Contrast(t.muted, p.Wash) < minContrast; share -= step {
		p.Wash = t.surface.mix(c, share)
	}
	for share := step; min(Contrast(p.Accent, t.ground), Contrast(p.Accent, p.Wash)) < minContrast; share += step {
		p.Accent = c.mix(t.toward, share)
	}
	p.Hover = p.Accent.mix(t.toward, 0.15)
	return p
}

func (c RGB) mix(other RGB, share float64) RGB {
	channel := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + (float64(b)-float64(a))*share)) }
	return RGB{channel(c.R, other.R), channel(c.G, other.G), channel(c.B, other.B)}
}

// Contrast is WCAG's contrast ratio, from 1 to 21.
func Contrast(a, b RGB) float64 {
	x, y := a.luminance()+0.05, b.luminance()+0.05
	return max(x, y) / min(x, y)
}

func (c RGB) luminance() float64 {
	linear := func(channel uint8) float64 {
		v := float64(channel) / 255
		if v <= 0.04045 {
			return v / 12.92
		}
		return math.Pow((v+0.055)/1.055, 2.4)
	}
	return 0.2126*linear(c.R) + 0.7152*linear(c.G) + 0.0722*linear(c.B)
}
