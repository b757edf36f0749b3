package subtitle_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"plaza/internal/core/fault"
	"plaza/internal/core/subtitle"
)

const (
	srt = "1\n00:00:01,000 --> 00:00:02,500\n你好\nthere\n\n2\n00:00:02,000 --> 00:01:04,000\n42\n"
	vtt = "WEBVTT\n\n00:00:01.000 --> 00:00:02.500\n你好\nthere\n\n00:00:02.000 --> 00:01:04.000\n42\n"
)

func converted(t *testing.T, file, encoding string) string {
	t.Helper()
	track, err := subtitle.Parse([]byte(file), encoding)
	if err != nil {
		t.Fatalf("%q: %v", file, err)
	}
	return track.VTT()
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	t.Parallel()
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(srt)
	gbk, _ := simplifiedchinese.GBK.NewEncoder().String(srt)
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(srt) }
	for name, file := range map[string]string{
		"SRT": srt, "WebVTT": vtt, "marked": "\ufeff" + srt, "UTF-16": wide, "GBK": gbk, "Ctrl-Z": srt + "\x1a",
		"CRLF": replaced("\n", "\r\n"), "CR": replaced("\n", "\r"), "CR CR LF": replaced("\n", "\r\r\n"),
		"double spacing": replaced("\n", "\n\n"), "no blank lines": replaced("\n\n", "\n"),
		"trailing spaces": replaced("\n", " \t\n"), "dots": replaced(",", "."), "colons": replaced(",", ":"),
		"no hours": replaced("\n00:", "\n", "> 00:", "> "), "no numbers": replaced("1\n0", "0", "2\n0", "0"),
		"short fractions": replaced(",000", "", ",500", ",5"), "short arrows": replaced(" --> ", "->"),
		"coordinates":  replaced(",500", ",500  X1:10 X2:20 Y1:1 Y2:2"),
		"out of order": "00:02.000 --> 01:04.000\n42\n\n00:01.000 --> 00:02.500\n你好<br>there",
		"all of WebVTT": "WEBVTT - A film\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE to\nself\n\nintro\n" +
			"00:01.000 --> 00:02.500 line:0 align:start\n \n<v Amy>你<00:00:01.500><c.red>好</c>\nthere\n\n" +
			"00:02.000 --> 01:04.000\n42\n\n02:00.000 --> 02:01.000\n",
	} {
		if got := converted(t, file, "gbk"); got != vtt {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`{\an8}<font color="#f00"><I>Hi</I></font>`: "<i>Hi</i>",
		"<script>a()</script> <i onclick=a()>":      "&lt;script&gt;a()&lt;/script&gt; &lt;i onclick=a()&gt;",
		"a < b && c --> d {e}":                      "a &lt; b &amp;&amp; c --&gt; d {e}",
		"R&amp;D &lt;b&gt; ?a&copy=1":               "R&amp;D &lt;b&gt; ?a&amp;copy=1",
		"a&#10;&#10;b&#13;c":                        "a\nb c",
		"10:30 - 11:00":                             "10:30 - 11:00",
	} {
		const head = "WEBVTT\n\n00:00:01.000 --> 00:00:02.000\n"
		got := converted(t, "0:01 --> 0:02\n"+text, "")
		if got != head+want+"\n" || converted(t, got, "") != got {
			t.Errorf("%q: got %q, and then %q", text, got, converted(t, got, ""))
		}
	}
}

func TestABadFileIsRefusedWithItsLine(t *testing.T) {
	t.Parallel()
	second := func(times string) string { return strings.Replace(srt, "00:00:02,000 --> 00:01:04,000", times, 1) }
	for _, c := range []struct{ file, code, says string }{
		{"", "subtitles_empty", "no subtitles"},
		{"WEBVTT\n", "subtitles_empty", "no subtitles"},
		{"\n[Script Info]\n", "subtitles_format", "Line 2 "},
		{vtt + "\nlost words\n", "subtitles_format", "Line 10 "},
		{second("00:00:02,000 --> 00:61:04,000"), "subtitles_times", "Line 7 "},
		{second("00:00:02:12 --> 00:01:04:00"), "subtitles_times", "Line 7 "},
		{second("00:00:02,000 00:01:04,000"), "subtitles_times", "Line 7 "},
		{second("00:00:02,000 -->"), "subtitles_times", "Line 7 "},
		{second("no times"), "subtitles_times", "Line 7 "},
		{second("00:00:02,000 --> 00:00:01,000"), "subtitles_backwards", "line 7 "},
		{srt + "caf\xe9", "unknown_encoding", "Line 9 "},
		{srt + strings.Repeat("a", subtitle.MaxBytes), "subtitles_too_large", "512 KB"},
	} {
		_, err := subtitle.Parse([]byte(c.file), "")
		if err == nil || fault.From(err).Code != c.code || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.100q: got %v, want %s with %q", c.file, err, c.code, c.says)
		}
	}
}

func TestLanguages(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{"EN": "en", "zh_hans": "zh-Hans", "und": "", "": "", "../x": ""} {
		if got, err := subtitle.ParseLanguage(given); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", given, got, err)
		}
	}
	offered := []string{"en-GB", "zh-HK", "zh-Hans"}
	for reader, want := range map[string]string{"en": "en-GB", "zh": "zh-Hans", "de": ""} {
		if got := subtitle.Match(reader, offered); got != want {
			t.Errorf("for %s: got %q", reader, got)
		}
	}
}
