package ghost

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"plaza/internal/core/charset"
	"plaza/internal/importer/source"
)

var exportStart = regexp.MustCompile(`^\s*\{\s*(?:"db"\s*:\s*\[|"meta"\s*:\s*\{\s*"exported_on"|` +
	`(?:"meta"\s*:\s*\{[^{}]*\}\s*,\s*)?"data"\s*:\s*\{\s*(?:"\w+"\s*:\s*\[\s*\]\s*,\s*)*` +
	`"(?:posts\w*|actions|api_keys|benefits|tags|users|settings|products)"\s*:\s*\[)`)

var errCut = errors.New("the file is cut off. Export it again")

// value is a column as text. Versions of Ghost, and their databases, write the same one as a string, a number or a
// boolean.
type value string

func (v *value) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' || raw[0] == 'n' {
		return json.Unmarshal(raw, (*string)(v))
	}
	*v = value(raw)
	return nil
}

func (v value) isTrue() bool { return v == "true" || v == "1" }

// maxRowBytes bounds a row, which the decoder holds whole. A post's has its text three times.
const maxRowBytes = 8 * source.MaxEntryBytes

// feed hands a file to the JSON decoder, and knows the line of what that has come to.
type feed struct {
	from    charset.Reader
	decoder *json.Decoder
	read    int64
	ahead   []byte // what was read beyond the counted lines
	line    int
}

func (f *feed) Read(p []byte) (int, error) {
	f.currentLine()
	if len(f.ahead) > maxRowBytes {
		return 0, fmt.Errorf("a row is larger than %d MiB", maxRowBytes>>20)
	}
	n, err := f.from.Read(p)
	f.ahead = append(f.ahead, p[:n]...)
	f.read += int64(n)
	return n, err
}

// currentLine returns the line on which the next value starts.
func (f *feed) currentLine() int {
	passed := len(f.ahead) - int(f.read-f.decoder.InputOffset())
	f.line += bytes.Count(f.ahead[:passed], []byte("\n"))
	f.ahead = f.ahead[passed:]
	gap := f.ahead[:len(f.ahead)-len(bytes.TrimLeft(f.ahead, ", \t\r\n"))]
	return f.line + bytes.Count(gap, []byte("\n"))
}

// row is one row of a table.
type row struct {
	table string
	line  int
	raw   json.RawMessage
}

func (r row) decode(into any) error {
	if err := json.Unmarshal(r.raw, into); err != nil {
		return fmt.Errorf("line %d: a row of %s is not an object", r.line, r.table)
	}
	return nil
}

// readRows calls visit for each row of each table, one at a time.
func readRows(ctx context.Context, path, encoding string, visit func(row) error) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("open the export: %w", err)
	}
	defer file.Close()
	text, err := charset.NewReader(file, encoding)
	if err != nil {
		return err
	}
	f := &feed{from: text, line: 1}
	f.decoder = json.NewDecoder(f)
	err = f.walk(nil, func(table string) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		r := row{table: table}
		if err := f.decoder.Decode(&r.raw); err != nil {
			return f.explain(err)
		}
		f.currentLine()
		r.line = f.line - bytes.Count(r.raw, []byte("\n"))
		if err := text.Check(r.raw, r.line); err != nil {
			return source.WithEncodingHint(err)
		}
		return visit(r)
	})
	if err != nil {
		return err
	}
	if _, err := f.decoder.Token(); !errors.Is(err, io.EOF) {
		return f.explain(errors.New("something follows the export's end"))
	}
	return nil
}

// walk reads the value at a path of keys. In a table, readRow reads each row.
func (f *feed) walk(path []string, readRow func(table string) error) error {
	const maxDepth = 20
	if len(path) > maxDepth {
		return f.explain(errors.New("the JSON nests too deeply"))
	}
	token, err := f.decoder.Token()
	if err != nil {
		return f.explain(err)
	}
	if token != json.Delim('{') && token != json.Delim('[') {
		return nil
	}
	isTable := token == json.Delim('[') &&
		(len(path) == 2 && path[0] == "data" || len(path) == 4 && slices.Equal(path[:3], []string{"db", "", "data"}))
	for f.decoder.More() {
		var key json.Token
		if token == json.Delim('{') {
			key, err = f.decoder.Token()
			if err != nil {
				return f.explain(err)
			}
		}
		name, _ := key.(string)
		if isTable {
			err = readRow(path[len(path)-1])
		} else {
			err = f.walk(append(path, name), readRow)
		}
		if err != nil {
			return err
		}
	}
	if _, err := f.decoder.Token(); err != nil {
		return f.explain(err)
	}
	return nil
}

func (f *feed) explain(err error) error {
	line := f.currentLine()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("line %d: %w", f.line+bytes.Count(f.ahead, []byte("\n")), errCut)
	}
	if _, broken := errors.AsType[*json.SyntaxError](err); broken {
		// The decoder's own offset counts from nowhere in particular, so read the value again.
		rest := bytes.TrimLeft(f.ahead, ", \t\r\n")
		again, ok := errors.AsType[*json.SyntaxError](json.NewDecoder(bytes.NewReader(rest)).Decode(new(any)))
		if ok {
			line += bytes.Count(rest[:max(0, again.Offset-1)], []byte("\n"))
		}
		return fmt.Errorf("line %d: the JSON is broken: %w", line, err)
	}
	return fmt.Errorf("line %d: %w", line, err)
}
