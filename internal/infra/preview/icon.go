package preview

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"strings"
	"unicode"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/math/fixed"

	"plaza/internal/core/colour"
)

// Icon describes a site's icon for a home screen.
type Icon struct {
	Name   string
	Colour colour.RGB // behind the letter, which is white
	Size   int        // of a side, in pixels
	// Maskable keeps the logo within the circle that no launcher cuts off.
	Maskable bool
}

// DrawIcon returns an opaque, square PNG of a logo. If that is nil, it shows the name's first letter.
func DrawIcon(icon Icon, logo image.Image) ([]byte, error) {
	img := image.NewRGBA(image.Rect(0, 0, icon.Size, icon.Size))
	if logo != nil {
		drawLogo(img, logo, icon.Maskable)
	} else if err := drawInitial(img, icon.Name, icon.Colour); err != nil {
		return nil, fmt.Errorf("set the icon's letter: %w", err)
	}
	var out bytes.Buffer
	if err := png.Encode(&out, img); err != nil {
		return nil, fmt.Errorf("encode the icon: %w", err)
	}
	return out.Bytes(), nil
}

// drawLogo continues the colour of the logo's corner around it, or white if that corner is transparent.
func drawLogo(img *image.RGBA, logo image.Image, maskable bool) {
	from, side := logo.Bounds(), img.Rect.Dx()
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(img, img.Rect, image.NewUniform(logo.At(from.Min.X, from.Min.Y)), image.Point{}, draw.Over)
	room := side
	if maskable {
		room = side * 56 / 100 // the square inside a circle of 80%
	}
	size := from.Size().Mul(room).Div(max(from.Dx(), from.Dy()))
	corner := image.Pt(side, side).Sub(size).Div(2)
	xdraw.CatmullRom.Scale(img, image.Rectangle{Min: corner, Max: corner.Add(size)}, logo, from, draw.Over, nil)
}

// drawInitial draws a ring if the font has none of the name's letters.
func drawInitial(img *image.RGBA, name string, c colour.RGB) error {
	t, err := newTypesetter()
	if err != nil {
		return err
	}
	side, initial := img.Rect.Dx(), 'O'
	for _, r := range strings.ToUpper(t.drawable(name)) {
		if (unicode.IsLetter(r) || unicode.IsDigit(r)) && t.glyph(r) != 0 {
			initial = r
			break
		}
	}
	bottom := color.RGBA{c.R, c.G, c.B, 255}
	for y := range side {
		ground := mix(mix(bottom, rgb(0xffffff), 0.15), bottom, float64(y)/float64(side))
		draw.Draw(img, image.Rect(0, y, side, y+1), image.NewUniform(ground), image.Point{}, draw.Src)
	}
	t.size, t.bold = side*54/100, true
	ink, _, err := t.font.GlyphBounds(&t.buffer, t.glyph(initial), fixed.I(t.size), font.HintingNone)
	t.note(err)
	x := (side - (ink.Min.X + ink.Max.X).Round() - t.weight()) / 2
	baseline := (side - (ink.Min.Y + ink.Max.Y).Round() + t.weight()/2) / 2
	t.draw(img, string(initial), x, baseline, color.RGBA{255, 255, 255, 255})
	return t.err
}
