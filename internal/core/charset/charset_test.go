package charset_test

import (
	"errors"
	"strings"
	"testing"

	"plaza/internal/core/charset"
)

const bilibiliInGBK = "\xdf\xd9\xc1\xa8\xdf\xd9\xc1\xa8"

func TestAMarkWinsThenUTF8ThenTheNamedEncoding(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, label, want string }{
		{"", "", ""},
		{"«пи» ½ °C Ελλάδα 露营 😀 \uFFFD", "", "«пи» ½ °C Ελλάδα 露营 😀 \uFFFD"},
		{"\uFEFFCafé", "gbk", "Café"},
		{"\xff\xfeC\x00\xe9\x00", "gbk", "Cé"},
		{"\xfe\xff\x00C\x00\xe9", "", "Cé"},
		{"哔哩哔哩", "gbk", "哔哩哔哩"},
		{"plain", "utf-16le", "plain"},
		{bilibiliInGBK, "gbk", "哔哩哔哩"},
		{bilibiliInGBK + "\x94\x39\xfc\x36", " GB2312 ", "哔哩哔哩😀"},
		{"Caf\xe9 \x80", "windows-1252", "Café €"},
		{"Caf\xe9 \x80", "latin1", "Café €"},
		{"u\x00r\x00l\x00", "utf-16le", "url"},
	} {
		for _, early := range []string{"", strings.Repeat("url,title\n", 10_000)} {
			if early != "" && strings.ContainsAny(c.file, "\x00\uFEFF") {
				continue
			}
			got, err := charset.Decode([]byte(early+c.file), c.label)
			if string(got) != early+c.want || err != nil {
				t.Errorf("%q as %q: got %q, %v", c.file, c.label, strings.TrimPrefix(string(got), early), err)
			}
		}
	}
}

func TestWhatDoesNotDecodeIsRefusedWithItsLine(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		file, label string
		want        error
		words       string
	}{
		{"a\n" + bilibiliInGBK, "", charset.ErrUnknown, "Line 2 is not valid UTF-8"},
		{"a\nb\nCaf\xe9\n", "gbk", charset.ErrInvalid, "Line 3 is not valid gbk"},
		{"Caf\xe9", "utf8", charset.ErrInvalid, "Line 1 is not valid utf-8"},
		{"\uFEFFCaf\xe9", "windows-1252", charset.ErrInvalid, "not valid utf-8"},
		{"\xff\xfea\x00\x00\xd8b\x00", "", charset.ErrInvalid, "not valid utf-16le"},
		{"u\x00r\x00l\x00", "", charset.ErrNUL, "UTF-16"},
		{"plain", "klingon", charset.ErrUnsupported, "“klingon”"},
	} {
		_, err := charset.Decode([]byte(c.file), c.label)
		if !errors.Is(err, c.want) || !charset.IsFault(err) || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%q as %q: got %v, want %q", c.file, c.label, err, c.words)
		}
	}
}

func TestAPreviewShowsWhereEncodingsDiffer(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 400)
	for _, c := range []struct{ file, label, want string }{
		{"url,title\r\na,b\r\nc," + bilibiliInGBK + "\r\nd,e", "gbk", "哔哩哔哩"},
		{"url,title\nc," + bilibiliInGBK, "windows-1252", "ßÙÁ¨ßÙÁ¨"},
		{long + "\xe9" + long, "windows-1252", "…" + long[:20] + "é" + long[:39] + "…"},
		{"a,5 \x80\nb,cr\xe8me\n", "windows-1252", "5 € · crème"},
		{"a,Caf\xe9\nb,\xa3\xf3d\x9f\n", "windows-1250", "Café · Łódź"},
		{"u\x00r\x00l\x00\n\x00a\x00", "utf-16le", "url"},
		{"\x00u\x00r\x00l\x00\n\x00a", "utf-16be", "url"},
		{bilibiliInGBK + "\nCaf\xe9\n", "gbk", ""},
		{"Caf\xe9", "utf-16le", ""},
		{"Caf\xe9\n" + strings.Repeat("a,b\n", 100_000), "windows-1252", "Café"},
	} {
		var got string
		for _, preview := range charset.Previews([]byte(c.file)) {
			if preview.Label == c.label {
				got = preview.Sample
			}
		}
		if got != c.want {
			t.Errorf("%.40q as %s: got %q, want %q", c.file, c.label, got, c.want)
		}
	}
}

func TestALabelThatDecodesNothingIsUnsupported(t *testing.T) {
	t.Parallel()
	if err := charset.CheckLabel("iso-2022-kr"); !errors.Is(err, charset.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}
