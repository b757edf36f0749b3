package postfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"plaza/internal/core/charset"
)

func openJSON(path string, home Home, options Options) (*Source, error) {
	length := 0
	if err := scanFile(path, options.Encoding, func(record) bool { length++; return true }); err != nil {
		return nil, err
	}
	if length == 0 {
		return nil, fmt.Errorf("%s holds no posts", path)
	}
	name := filepath.Base(path)
	return &Source{length, func(yield func(Entry) bool) {
		err := scanFile(path, options.Encoding, func(r record) bool {
			entry := Entry{Where: fmt.Sprintf("%s:%d", name, r.line), Home: home, Err: r.err}
			if entry.Err == nil {
				entry.Post, entry.Err = parseRecord(r.data, options)
			}
			return yield(entry)
		})
		if err != nil {
			yield(Entry{Where: name, Err: err})
		}
	}}, nil
}

var (
	jsonName = regexp.MustCompile(`(?i)\.(jsonl?|ndjson)$`)
	jsonLike = regexp.MustCompile(`^\s*[\[{]`)
	// multiline matches an array of objects, or an object spread over indented lines.
	multiline = regexp.MustCompile(`^\s*(\[\s*[{\]]|\{[\r\n]+[ \t"])`)
)

// scanFile calls yield for each record, until it returns false.
func scanFile(path, encoding string, yield func(record) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := charset.NewReader(file, encoding)
	if err != nil {
		return err
	}
	start, err := reader.Peek(1024)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !jsonName.MatchString(path) && !jsonLike.Match(start) {
		return fmt.Errorf("%s is neither JSON Lines nor a .md or .markdown file", path)
	}
	check := func(r record) bool {
		// Joining files leaves byte order marks inside, and unwrapping an array leaves commas.
		r.data = bytes.Trim(r.data, " \t,"+charset.ByteOrderMark)
		if r.err == nil {
			r.err = withEncodingHint(reader.Check(r.data, r.line))
		}
		return len(r.data) == 0 && r.err == nil || yield(r)
	}
	if !multiline.Match(start) {
		return readLines(reader.Reader, check)
	}
	readValues(reader, bytes.HasPrefix(bytes.TrimSpace(start), []byte("[")), check)
	return nil
}

func parseRecord(data []byte, options Options) (Post, error) {
	values, err := jsonFields(data)
	if err != nil {
		return Post{}, err
	}
	body, ok := values["body"].(string)
	if !ok {
		return Post{}, errors.New(`it has no "body" with the post's text as a string`)
	}
	f := fieldReader{fields: values, options: options}
	post := Post{
		Title:   f.text("title"),
		Summary: f.text("summary"),
		Body:    unixLines(body),
		Tags:    distinct(f.list("tags", false)),
		Date:    f.date("created_at"),
	}
	values.readExtras(&post)
	post.hide(cmp.Or(f.hidden(inherited{}), f.unpublished("state"), markedInParams(values)))
	if f.err != nil {
		return Post{}, f.err
	}
	return finish(post, "")
}

// jsonEscape matches each escape, and captures half a surrogate pair that
// stands alone, which encoding/json would replace without a word.
var jsonEscape = regexp.MustCompile(`\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F]..)|\\.`)

func jsonFields(data []byte) (fields, error) {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %w", err)
	}
	values, ok := value.(map[string]any)
	if !ok || decoder.InputOffset() < int64(len(data)) {
		return nil, errors.New(`it is not one JSON object, such as {"title": "…", "body": "…"}`)
	}
	if bytes.Contains(data, []byte(`\ud`)) || bytes.Contains(data, []byte(`\uD`)) {
		for _, m := range jsonEscape.FindAllSubmatch(data, -1) {
			if m[1] != nil {
				return nil, fmt.Errorf("%s is only half of a character", m[1])
			}
		}
	}
	return newFields(values), nil
}
