package takeout

import (
	"archive/zip"
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
)

// Archive is one member's zip while it is being written.
type Archive struct {
	Viewer access.Viewer
	// Written has the ids of things that two parts could write, once the first has done so.
	Written map[id.ID]bool

	zip      *zip.Writer
	modified time.Time
}

// Record is one JSON object of an export.
type Record = map[string]any

// Create starts the next file.
func (a *Archive) Create(name string) (io.Writer, error) {
	return a.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: a.modified})
}

// Copy adds a file that is compressed already, such as a picture.
func (a *Archive) Copy(name string, content io.Reader) error {
	w, err := a.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store, Modified: a.modified})
	if err != nil {
		return err
	}
	_, err = io.Copy(w, content)
	return err
}

// WriteJSON adds a file that holds one value.
func (a *Archive) WriteJSON(name string, value any) error {
	w, err := a.Create(name)
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(value)
}

// WriteList adds a file that holds a JSON array, a page of rows at a time. next returns the rows after the last one
// that it gave, or the first rows when last is zero.
func WriteList[Row any](a *Archive, name string, next func(last Row) ([]Row, error), record func(Row) Record) error {
	w, err := a.Create(name)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	fmt.Fprint(out, "[\n")
	var last Row
	for separator := " "; ; {
		rows, err := next(last)
		if err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
		if len(rows) == 0 {
			fmt.Fprint(out, "]\n")
			return out.Flush()
		}
		for _, row := range rows {
			fmt.Fprint(out, separator)
			if err := encoder.Encode(record(row)); err != nil {
				return fmt.Errorf("write %s: %w", name, err)
			}
			last, separator = row, ","
		}
	}
}
