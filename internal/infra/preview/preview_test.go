package preview

import (
	"bytes"
	"image/png"
	"slices"
	"strings"
	"testing"
)

func drawn(t *testing.T, c Card) []byte {
	t.Helper()
	data, err := Draw(c)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTextStaysInsideTheMargins(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"Short", strings.Repeat("很长的标题，", 200), strings.Repeat("W", 5000), strings.Repeat("many words ", 99),
	} {
		img, err := png.Decode(bytes.NewReader(drawn(t, Card{Site: text, Title: text, Author: text, Date: text})))
		if err != nil {
			t.Fatal(err)
		}
		empty := schemeOf(0).background()
		if img.Bounds() != empty.Bounds() {
			t.Fatalf("the picture is %v", img.Bounds())
		}
		inked := 0
		for i := range Width * Height {
			x, y := i%Width, i/Width
			if img.At(x, y) == empty.At(x, y) {
				continue
			}
			inked++
			if x < margin-4 || x > Width-margin+4 || y < 60 || y > Height-60 {
				t.Fatalf("%.12s: there is ink at %d,%d", text, x, y)
			}
		}
		if inked < 3000 {
			t.Errorf("%.12s: only %d pixels are inked", text, inked)
		}
	}
}

func TestWhatTheFontLacksIsLeftOut(t *testing.T) {
	t.Parallel()
	setter, err := newTypesetter()
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"简体、繁體，かな 한글 Ελλάδα Привет cafe\u0301": "简体、繁體，かな 한글 Ελλάδα Привет café",
		"🎉 发布\n了 👩‍💻\x00\xff":                  "发布 了",
		"It’s “here”":                          `It's "here"`,
		"مرحبا بالعالم 2":                      "",
	} {
		got := setter.drawable(text)
		if got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	if !bytes.Equal(drawn(t, Card{Site: "Plaza", Title: "🎉"}), drawn(t, Card{Title: "Plaza"})) {
		t.Error("the site's name does not stand in for a title that cannot be drawn")
	}
	if bytes.Equal(drawn(t, Card{Title: "春天"}), drawn(t, Card{Title: "冬夜"})) {
		t.Error("different Chinese titles look the same")
	}
}

func TestLinesBreakBetweenWordsAndKeepTheirMarks(t *testing.T) {
	t.Parallel()
	setter, err := newTypesetter()
	if err != nil {
		t.Fatal(err)
	}
	setter.size = 50
	for text, want := range map[string][]string{
		"one two three": {"one two", "three"},
		"春眠不觉，处处":       {"春眠不", "觉，处处"},
		"春眠不《觉晓》":       {"春眠不", "《觉晓》"},
		"我们用Golang写":    {"我们用", "Golang", "写"},
	} {
		got := setter.wrap(text, 200)
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestIDsSpreadOverTheColours(t *testing.T) {
	t.Parallel()
	seen := map[scheme]bool{}
	for i := range int64(100) {
		seen[schemeOf(i<<22)] = true
	}
	if len(seen) != len(schemes) {
		t.Errorf("%d of %d schemes are used", len(seen), len(schemes))
	}
}
