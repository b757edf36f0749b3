package jsonl

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"plaza/internal/importer/source"
)

// record is the text of one post in a JSON file.
type record struct {
	line int
	data []byte
	err  error
}

// readLines yields each line as a record, so a line that was cut short does not spoil the next.
func readLines(file *bufio.Reader, yield func(record) bool) error {
	current, previous := record{line: 1}, byte(0)
	for {
		c, err := file.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			yield(current)
			return nil
		case err != nil:
			return err
		case c == '\n' && previous == '\r':
		case c == '\n' || c == '\r':
			if !yield(current) {
				return nil
			}
			current = record{line: current.line + 1}
		case len(current.data) < source.MaxEntryBytes:
			current.data = append(current.data, c)
		default:
			current.err = source.ErrTooLarge
		}
		previous = c
	}
}

// readValues yields the objects of a file that has them in arrays or spread over lines. It ends at a syntax error.
func readValues(file io.Reader, inArrays bool, yield func(record) bool) {
	var unread bytes.Buffer // what the decoder has taken from the file, after the last record
	limited := &io.LimitedReader{R: io.TeeReader(file, &unread), N: source.MaxEntryBytes}
	decoder := json.NewDecoder(limited)
	line, offset, open := 1, int64(0), false
	for {
		var data json.RawMessage
		var err error
		if inArrays && (!open || !decoder.More()) {
			_, err = decoder.Token() // a bracket
			if err == nil {
				open = !open
			}
		} else {
			err = decoder.Decode(&data)
		}
		line += bytes.Count(unread.Next(int(decoder.InputOffset()-offset)), []byte("\n"))
		switch {
		case err == nil:
		case limited.N == 0:
			err = source.ErrTooLarge
		case errors.Is(err, io.EOF) && !open:
			return
		case errors.Is(err, io.EOF):
			err = errors.New("the array has no closing ], so the file may have been cut short")
		default:
			err = fmt.Errorf("it is not valid JSON, so the rest of the file is not read: %w", err)
		}
		if !yield(record{line - bytes.Count(data, []byte("\n")), data, err}) || err != nil {
			return
		}
		offset, limited.N = decoder.InputOffset(), source.MaxEntryBytes
	}
}
