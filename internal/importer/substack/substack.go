// Package substack reads Substack's export: posts.csv, and a file of HTML for each post.
package substack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/core/charset"
	"plaza/internal/core/sheet"
	"plaza/internal/core/when"
	"plaza/internal/importer/exportdir"
	"plaza/internal/importer/source"
)

var headerSign = regexp.MustCompile(`(?im)^[^{<\n]*\bpost.?id\b[^{<\n]*$`)

// isExport looks for the header of posts.csv. The files of analytics have a post_id too.
func isExport(start []byte) bool {
	const within = 2 << 10
	header := sheet.Name(string(headerSign.Find(start[:min(len(start), within)])))
	return strings.Contains(header, "ispublished") && strings.Contains(header, "postdate") &&
		!bytes.Contains(start[:min(len(start), within)], []byte("```"))
}

// export is an export without its posts' bodies.
type export struct {
	file    exportdir.File
	options source.Options
	table   *sheet.Table
	order   when.Order
	rows    []sheet.Row
	notes   []source.Entry
}

// Open is a source.Reader for the folder of a Substack export, or its posts.csv.
func Open(ctx context.Context, path string, options source.Options) (*source.Source, error) {
	files, err := exportdir.Find(path, ".csv", isExport)
	if err != nil {
		return nil, err
	}
	if len(files) > 1 {
		return nil, fmt.Errorf("%s and %s are both exports of Substack. Import one of them",
			files[0].Name, files[1].Name)
	}
	e := &export{file: files[0], options: options}
	if err := e.readTable(); err != nil {
		return nil, fmt.Errorf("%s: %w", e.file.Name, err)
	}
	if err := e.noteOtherFiles(); err != nil {
		return nil, err
	}
	return &source.Source{
		// An export does not name its site, and no two posts on Substack have one id.
		Format: "Substack", URL: options.OldURL, Site: "substack", HasIDs: true,
		Len: len(e.rows) + len(e.notes),
		Entries: func(yield func(source.Entry, error) bool) {
			for _, row := range e.rows {
				if err := ctx.Err(); err != nil {
					yield(source.Entry{}, err)
					return
				}
				if !yield(e.entry(row), nil) {
					return
				}
			}
			for _, note := range e.notes {
				if !yield(note, nil) {
					return
				}
			}
		},
	}, nil
}

var errTooLong = errors.New("the file is too long")

func readUpTo(file *os.File, limit int64) ([]byte, error) {
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, fmt.Errorf("read it: %w", err)
	}
	if int64(len(raw)) > limit {
		return nil, errTooLong
	}
	return raw, nil
}

func (e *export) readTable() error {
	file, err := os.Open(e.file.Path)
	if err != nil {
		return fmt.Errorf("open it: %w", err)
	}
	raw, err := readUpTo(file, sheet.MaxImportBytes)
	if err != nil {
		return err
	}
	e.table, err = sheet.Open(raw, e.options.Encoding, func(names []string) int {
		if slices.Contains(names, "postid") && slices.Contains(names, "ispublished") {
			return len(names)
		}
		return 0
	})
	if errors.Is(err, sheet.ErrNoHeader) {
		return source.ErrOtherFormat
	}
	if err != nil {
		return source.WithEncodingHint(err)
	}
	for row := range e.table.Rows {
		if row.Err != nil {
			return fmt.Errorf("row %d: %w", row.Number, row.Err)
		}
		if len(e.rows) == sheet.MaxImportRows {
			return errTooLong
		}
		e.rows = append(e.rows, row)
	}
	// A spreadsheet may drop the empty cells at the end of any row, but it ends the last with a line break.
	short := slices.IndexFunc(e.rows, func(row sheet.Row) bool { return row.Short })
	if short >= 0 && short == len(e.rows)-1 && !bytes.ContainsAny(raw[len(raw)-2:], "\r\n") {
		return fmt.Errorf("line %d: the file is cut off. Export it again", 1+bytes.Count(raw, []byte("\n")))
	}
	e.order = cmp.Or(e.options.DateOrder, e.table.DateOrder(slices.Index(e.table.Header, "postdate")))
	return nil
}

// cell returns a row's cell in a column, by its sheet.Name. Older exports lack some.
func (e *export) cell(row sheet.Row, column string) string {
	at := slices.Index(e.table.Header, column)
	if at < 0 {
		return ""
	}
	return row.Cells[at]
}

// bodyName returns the name of a post's file, from the imported folder.
func (e *export) bodyName(id string) string {
	return path.Join(path.Dir(e.file.Name), "posts", id+".html")
}

func (e *export) readBody(id string) (string, error) {
	if strings.ContainsAny(id, `/\`) {
		return "", fs.ErrNotExist
	}
	file, err := e.file.Opener(func(*url.URL) []string { return []string{"posts/" + id + ".html"} })("")
	if err != nil {
		return "", err
	}
	raw, err := readUpTo(file, source.MaxEntryBytes)
	if errors.Is(err, errTooLong) {
		return "", source.ErrTooLarge
	}
	if err != nil {
		return "", err
	}
	text, err := charset.Decode(raw, e.options.Encoding)
	return string(text), source.WithEncodingHint(err)
}

// noteOtherFiles gives the files that are no post's an entry.
func (e *export) noteOtherFiles() error {
	bodies := map[string]bool{e.file.Name: true}
	for _, row := range e.rows {
		bodies[e.bodyName(e.cell(row, "postid"))] = true
	}
	analytics := 0
	for _, folder := range []string{".", "posts"} {
		files, err := os.ReadDir(filepath.Join(filepath.Dir(e.file.Path), folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("list the export: %w", err)
		}
		for _, file := range files {
			base, name := file.Name(), path.Join(path.Dir(e.file.Name), folder, file.Name())
			switch {
			case bodies[name], file.IsDir(), strings.HasPrefix(base, "."):
			case strings.HasSuffix(base, ".opens.csv"), strings.HasSuffix(base, ".delivers.csv"):
				analytics++
			case strings.HasPrefix(base, "email_list"):
				skipped := "it is the list of subscribers; import it under Studio → Subscribers"
				e.notes = append(e.notes, source.Entry{File: name, Skipped: skipped})
			case folder == "posts":
				e.notes = append(e.notes, source.Entry{File: name, Skipped: "no row of " + e.file.Name + " names it"})
			}
		}
	}
	if analytics > 0 {
		skipped := fmt.Sprintf("its files of who got and opened each mail are not imported: %d", analytics)
		e.notes = append(e.notes, source.Entry{File: path.Join(path.Dir(e.file.Name), "posts"), Skipped: skipped})
	}
	return nil
}
