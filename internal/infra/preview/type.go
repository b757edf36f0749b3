package preview

import (
	_ "embed"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
)

// fontFile has Latin, Greek, Cyrillic, Chinese, Japanese and Korean. Glyphs are read from it in place.
//
//go:embed font/wqy-microhei.ttf
var fontFile []byte

var parsedFont = sync.OnceValues(func() (*sfnt.Font, error) { return sfnt.Parse(fontFile) })

// The font draws these marks as wide as a Chinese character, which leaves holes in other text.
var (
	narrowMarks = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "…", ellipsis)
	apostrophe  = regexp.MustCompile(`(\w)’(\w)`)
)

// maxCharacters is more than the picture has room for.
const maxCharacters = 300

// typesetter measures and draws text in the current size and weight. It keeps its first error.
type typesetter struct {
	font   *sfnt.Font
	buffer sfnt.Buffer
	size   int // in pixels
	bold   bool
	err    error
}

func newTypesetter() (*typesetter, error) {
	parsed, err := parsedFont()
	if err != nil {
		return nil, fmt.Errorf("read the preview's font: %w", err)
	}
	return &typesetter{font: parsed}, nil
}

func (t *typesetter) note(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *typesetter) glyph(r rune) sfnt.GlyphIndex {
	index, err := t.font.GlyphIndex(&t.buffer, r)
	t.note(err)
	return index
}

// drawable returns the start of a text, on one line and without what the font lacks. It returns "" if that is most
// of the letters, since the rest would make no sense.
func (t *typesetter) drawable(text string) string {
	var kept []rune
	letters, lost := 0, 0
	for _, r := range norm.NFC.String(text[:min(len(text), 4*maxCharacters)]) {
		lacking := t.glyph(r) == 0 || !unicode.IsGraphic(r) || unicode.IsMark(r) || r == unicode.ReplacementChar
		if unicode.IsLetter(r) {
			letters++
		}
		switch {
		case unicode.IsSpace(r):
			kept = append(kept, ' ')
		case !lacking:
			kept = append(kept, r)
		case unicode.IsLetter(r):
			lost++
		}
	}
	if 2*lost > letters {
		return ""
	}
	text = strings.Join(strings.Fields(string(kept[:min(len(kept), maxCharacters)])), " ")
	if !strings.ContainsFunc(text, isIdeographic) {
		return narrowMarks.Replace(text)
	}
	return apostrophe.ReplaceAllString(text, "$1'$2")
}

// weight is how many pixels bold adds to a stroke. The font has one weight, so bold is drawn several times over.
func (t *typesetter) weight() int {
	if !t.bold {
		return 0
	}
	return max(1, t.size/30)
}

func (t *typesetter) advance(r rune) fixed.Int26_6 {
	advance, err := t.font.GlyphAdvance(&t.buffer, t.glyph(r), fixed.I(t.size), font.HintingNone)
	t.note(err)
	return advance + fixed.I(t.weight())/2
}

func (t *typesetter) width(text string) int {
	var sum fixed.Int26_6
	for _, r := range text {
		sum += t.advance(r)
	}
	return sum.Ceil()
}

func (t *typesetter) draw(img *image.RGBA, text string, x, baseline int, c color.RGBA) {
	face, err := opentype.NewFace(t.font, &opentype.FaceOptions{Size: float64(t.size), DPI: 72})
	if err != nil {
		t.note(err)
		return
	}
	ink, dot := image.NewUniform(c), fixed.P(x, baseline)
	for _, r := range text {
		area, mask, origin, _, ok := face.Glyph(dot, r)
		for right := 0; ok && right <= t.weight(); right++ {
			for up := 0; up <= t.weight()/2; up++ {
				draw.DrawMask(img, area.Add(image.Pt(right, -up)), ink, image.Point{}, mask, origin, draw.Over)
			}
		}
		dot.X += t.advance(r)
	}
}
