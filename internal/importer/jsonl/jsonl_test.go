package jsonl

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"plaza/internal/importer/source"
)

var january2 = time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC)

func open(t *testing.T, name, content string, options source.Options) (entries []source.Entry, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	err = os.WriteFile(path, []byte(content), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	found, err := Open(t.Context(), path, options)
	if err != nil {
		return nil, err
	}
	for entry, err := range found.Entries {
		if err != nil {
			t.Fatal(err)
		}
		entries = append(entries, entry)
	}
	if len(entries) != found.Len {
		t.Fatalf("Len is %d, but there are %d entries", found.Len, len(entries))
	}
	return entries, nil
}

func readFile(t *testing.T, name, content string) []source.Entry {
	t.Helper()
	entries, err := open(t, name, content, source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

type post struct {
	Title, Summary, Body string
	Tags                 []string
	Date                 time.Time
	Draft                bool
}

func wantPost(t *testing.T, entry source.Entry, want post) {
	t.Helper()
	if entry.Err != nil {
		t.Fatal(entry.Err)
	}
	p := entry.Post
	got := post{p.Title, p.Summary, p.Wordings[0].Body, p.Tags, p.Date, p.Draft}
	if !reflect.DeepEqual(got, want) || p.Key != "" {
		t.Errorf("line %d\n got %+v with the key %q\nwant %+v", entry.Line, got, p.Key, want)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func places(entries []source.Entry) (all []string) {
	for _, entry := range entries {
		all = append(all, fmt.Sprint(entry.File, ":", entry.Line))
	}
	return all
}

func TestJSONLayoutsGiveTheSamePosts(t *testing.T) {
	const (
		a = `{"id": 7, "title": "A", "body": "x \"}],\\", "tags": ["go", 1], "created_at": "2024-01-02", "summary": ` +
			`"S", "draft": true}`
		b = `{"Title": null, "Body": "# B\r\n\ud83d\ude00 \\ud800", "tags": "a b、c", "createdAt": null, "date": ` +
			`"ignored"}`
	)
	spread := strings.NewReplacer(`{"`, "{\n  \"", `, "`, ",\n  \"")
	for name, c := range map[string]struct {
		content string
		lines   [2]int
	}{
		"lines":    {a + "\n" + b + "\n", [2]int{1, 2}},
		"Windows":  {"\uFEFF" + a + "\r\n \r\n\uFEFF" + b, [2]int{1, 3}},
		"CR":       {a + ",\r" + b, [2]int{1, 2}},
		"array":    {"[" + a + "," + b + "]", [2]int{1, 1}},
		"indented": {"\n[\n  " + spread.Replace(a) + ",\n  " + b + "\n]\n", [2]int{3, 11}},
		"stream":   {spread.Replace(a + "\n" + b), [2]int{1, 9}},
	} {
		entries := readFile(t, name, c.content)
		want := []string{fmt.Sprint(name, ":", c.lines[0]), fmt.Sprint(name, ":", c.lines[1])}
		if got := places(entries); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		wantPost(t, entries[0], post{
			Title: "A", Summary: "S", Body: `x "}],\`, Tags: []string{"go", "1"}, Date: january2, Draft: true,
		})
		wantPost(t, entries[1], post{Title: "B", Body: `😀 \ud800`, Tags: []string{"a b", "c"}})
	}
}

func TestABadLineIsNamedAndReadingGoesOn(t *testing.T) {
	const good = `{"title": "T", "body": "B"}` + "\n"
	for line, words := range map[string]string{
		`{"title": "cut`:                            "not valid JSON",
		`[1]`:                                       "not one JSON object",
		`{"body": "a"} {"body": "b"}`:               "not one JSON object",
		`{"title": "T", "content": "B"}`:            `no "body"`,
		`{"title": {}, "body": "B"}`:                "title: it must be one value",
		"{\"body\": \"\xff\"}":                      "not valid UTF-8",
		`{"body": "\u0000"}`:                        "NUL",
		`{"body": "\ud83d!"}`:                       `\ud83d is only half`,
		`{"body": "B", "created_at": "someday"}`:    `created_at: "someday"`,
		strings.Repeat("a", source.MaxEntryBytes+1): "4 MiB",
	} {
		entries := readFile(t, "a.jsonl", line+"\n"+good+line+"\n"+good)
		if got := places(entries); !slices.Equal(got, []string{"a.jsonl:1", "a.jsonl:2", "a.jsonl:3", "a.jsonl:4"}) {
			t.Fatalf("%.40q: got %q", line, got)
		}
		for pair := range slices.Chunk(entries, 2) {
			wantError(t, pair[0].Err, words)
			wantPost(t, pair[1], post{Title: "T", Body: "B"})
		}
	}
}

func TestAnArrayThatWasCutShortSaysSo(t *testing.T) {
	for end, words := range map[string]string{",": "cut short", `, {"title": "U`: "not valid JSON"} {
		entries := readFile(t, "a.json", `[{"title": "T", "body": "B"}`+end)
		if len(entries) != 2 {
			t.Fatalf("got %+v", entries)
		}
		wantPost(t, entries[0], post{Title: "T", Body: "B"})
		wantError(t, entries[1].Err, words)
	}
}

func TestARecordWithoutTitleOrHeadingIsNamedByItsFirstWords(t *testing.T) {
	const body = "A **long** walk by the river, with nothing much to say about it."
	entry := readFile(t, "a.jsonl", `{"title": "", "body": "`+body+`"}`)[0]
	wantPost(t, entry, post{Title: "A long walk by the river, with nothing…", Body: body})
}

func TestWhatARecordHidesIsADraft(t *testing.T) {
	for marks, draft := range map[string]bool{
		`"status": "draft"`: true, `"published": false`: true, `"state": "California"`: true,
		`"created_at": "2200-01-01"`: true, `"state": "live"`: false,
	} {
		got := readFile(t, "a.jsonl", `{"body": "B", `+marks+"}")[0]
		if got.Err != nil || got.Post.Draft != draft {
			t.Errorf("%s gives %+v", marks, got)
		}
	}
	got := readFile(t, "a.jsonl", `{"body": "B", "created_at": "2024-01-02", "publish_at": "2200-01-01"}`)[0].Post
	if !got.Scheduled || got.Draft || got.Date.Year() != 2200 {
		t.Errorf("got %+v", got)
	}
}

func TestOtherDatesOfTheFileSayWhetherTheDayIsFirst(t *testing.T) {
	const unclear = `{"body": "B", "created_at": "03.02.2024"}` + "\n"
	for other, want := range map[string]time.Month{"25.01.2024": time.February, "01/25/2024": time.March} {
		got := readFile(t, "a.jsonl", unclear+`{"body": "C", "created_at": "`+other+`"}`)[0]
		if got.Err != nil || got.Post.Date.Month() != want {
			t.Errorf("beside %s, got %v, %v", other, got.Post.Date, got.Err)
		}
	}
	wantError(t, readFile(t, "a.jsonl", unclear)[0].Err, "--date-order")
}

func TestMarkedAndNamedEncodingsAreConverted(t *testing.T) {
	const record = `{"title": "露营", "body": "周末去山里露营，帐篷誠"}` // the last has a backslash's byte in GBK
	for _, c := range []struct {
		to    encoding.Encoding
		label string
	}{
		{unicode.UTF8BOM, ""},
		{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), ""},
		{unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "gbk"},
		{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "utf-16le"},
		{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "utf-16be"},
		{simplifiedchinese.GBK, "gbk"},
	} {
		for _, content := range []string{record, "[" + record + "]"} {
			encoded, err := c.to.NewEncoder().String(content)
			if err != nil {
				t.Fatal(err)
			}
			entries, err := open(t, "a.json", encoded, source.Options{Encoding: c.label})
			if err != nil {
				t.Fatal(err)
			}
			wantPost(t, entries[0], post{Title: "露营", Body: "周末去山里露营，帐篷誠"})
		}
	}
	wantError(t, readFile(t, "a.jsonl", "{\"body\": \"\xd6\xdc\xc4\xa9\"}")[0].Err, "--encoding")
}

func TestOpenRefusesWhatHoldsNoPosts(t *testing.T) {
	for _, c := range [][3]string{
		{"a.csv", "title,body\na,b\n", "another format"}, {"a.jsonl", "\n \n", "no posts"},
		{"a.json", "[ ]", "no posts"},
	} {
		_, err := open(t, c[0], c[1], source.Options{})
		wantError(t, err, c[2])
	}
}

func TestALossIsOnItsRecordsLine(t *testing.T) {
	text, err := readFile(t, "a.jsonl", "\n"+`{"title": "T", "body": "a\n\nb<script>c()</script>"}`)[0].Text()
	want := []source.Loss{{Line: 2, What: "a script is left out"}}
	if err != nil || text.Body != "a\n\nb" || !slices.Equal(text.Losses, want) {
		t.Errorf("got %+v, %v", text, err)
	}
}
