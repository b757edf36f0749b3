package colour_test

import (
	"math"
	"os"
	"regexp"
	"testing"

	"plaza/internal/core/colour"
)

func parse(t *testing.T, s string) colour.RGB {
	t.Helper()
	c, err := colour.Parse("accent", s)
	if err != nil {
		t.Fatalf("%q: %v", s, err)
	}
	return c
}

func TestAColourIsReadAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	for want, typed := range map[string]string{"#1d4f91": "#1D4F91", "#0b7285": " 0b7285 ", "#ff8800": "#f80"} {
		if got := parse(t, typed).String(); got != want {
			t.Errorf("%q: got %s, want %s", typed, got, want)
		}
	}
	for _, typed := range []string{"", "blue", "#12345", "#1d4f9180", "红", "#fff;}"} {
		if _, err := colour.Parse("accent", typed); err == nil {
			t.Errorf("%q was accepted", typed)
		}
	}
}

func TestContrastIsThatOfWCAG(t *testing.T) {
	t.Parallel()
	for ink, want := range map[string]float64{"#000": 21, "#767676": 4.54, "#00f": 8.59, "#fff": 1} {
		if got := colour.Contrast(parse(t, ink), parse(t, "#fff")); math.Abs(got-want) > 0.005 {
			t.Errorf("%s on white: got %.3f, want %.2f", ink, got, want)
		}
	}
}

// The themes come from the stylesheet, so a change to its grounds fails here until the palettes follow.
func TestEveryAccentIsReadableInBothThemes(t *testing.T) {
	t.Parallel()
	styles, err := os.ReadFile("../../server/web/ui/css/1-tokens.css")
	if err != nil {
		t.Fatal(err)
	}
	for theme, fit := range []func(colour.RGB) colour.Palette{colour.RGB.Light, colour.RGB.Dark} {
		tokens := map[string]colour.RGB{}
		for _, name := range []string{"page", "surface", "sunken", "muted", "danger"} {
			found := regexp.MustCompile(`--`+name+`: (#\w+)`).FindAllSubmatch(styles, 2)
			tokens[name] = parse(t, string(found[theme][1]))
		}
		for i := range 16 * 16 * 16 {
			accent := colour.RGB{R: uint8(i >> 8 * 17), G: uint8(i >> 4 & 15 * 17), B: uint8(i & 15 * 17)}
			p := fit(accent)
			for _, pair := range [][2]colour.RGB{
				{p.Accent, tokens["page"]}, {p.Accent, tokens["surface"]}, {p.Accent, tokens["sunken"]},
				{p.Accent, p.Wash}, {tokens["muted"], p.Wash}, {p.On, p.Accent}, {p.On, p.Hover},
				{p.On, tokens["danger"]},
			} {
				if ratio := colour.Contrast(pair[0], pair[1]); ratio < 4.5 {
					t.Fatalf("accent %s, theme %d: %s on %s is %.2f:1", accent, theme, pair[0], pair[1], ratio)
				}
			}
		}
	}
}

func TestAReadableAccentIsKept(t *testing.T) {
	t.Parallel()
	navy, sky := parse(t, "#1d4f91"), parse(t, "#9fd0ff")
	if navy.Light().Accent != navy || sky.Dark().Accent != sky {
		t.Errorf("got %s and %s", navy.Light().Accent, sky.Dark().Accent)
	}
}
