package postfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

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
		wantPost(t, entries[0], Post{
			Title: "A", Summary: "S", Body: `x "}],\`, Tags: []string{"go", "1"}, Date: january2, Draft: true,
		})
		wantPost(t, entries[1], Post{Title: "B", Body: `😀 \ud800`, Tags: []string{"a b", "c"}})
	}
}

func TestABadLineIsNamedAndReadingGoesOn(t *testing.T) {
	const good = `{"title": "T", "body": "B"}` + "\n"
	for line, words := range map[string]string{
		`{"title": "cut`:                         "not valid JSON",
		`[1]`:                                    "not one JSON object",
		`{"body": "a"} {"body": "b"}`:            "not one JSON object",
		`{"title": "T", "content": "B"}`:         `no "body"`,
		`{"title": {}, "body": "B"}`:             "title: it must be one value",
		"{\"body\": \"\xff\"}":                   "not valid UTF-8",
		`{"body": "\u0000"}`:                     "NUL",
		`{"body": "\ud83d!"}`:                    `\ud83d is only half`,
		`{"body": "B", "created_at": "someday"}`: `created_at: "someday"`,
		strings.Repeat("a", MaxEntryBytes+1):     "4 MiB",
	} {
		entries := readFile(t, "a.jsonl", line+"\n"+good+line+"\n"+good)
		if got := places(entries); !slices.Equal(got, []string{"a.jsonl:1", "a.jsonl:2", "a.jsonl:3", "a.jsonl:4"}) {
			t.Fatalf("%.40q: got %q", line, got)
		}
		for pair := range slices.Chunk(entries, 2) {
			wantError(t, pair[0].Err, words)
			wantPost(t, pair[1], Post{Title: "T", Body: "B"})
		}
	}
}

func TestAnArrayThatWasCutShortSaysSo(t *testing.T) {
	for end, words := range map[string]string{",": "cut short", `, {"title": "U`: "not valid JSON"} {
		entries := readFile(t, "a.json", `[{"title": "T", "body": "B"}`+end)
		if len(entries) != 2 {
			t.Fatalf("got %+v", entries)
		}
		wantPost(t, entries[0], Post{Title: "T", Body: "B"})
		wantError(t, entries[1].Err, words)
	}
}

func TestARecordWithoutTitleOrHeadingIsNamedByItsFirstWords(t *testing.T) {
	const body = "A **long** walk by the river, with nothing much to say about it."
	entry := readFile(t, "a.jsonl", `{"title": "", "body": "`+body+`"}`)[0]
	wantPost(t, entry, Post{Title: "A long walk by the river, with nothing…", Body: body})
}
