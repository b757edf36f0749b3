// Package exportdir finds a program's export in a folder, and the pictures that lie beside it.
package exportdir

import (
	"bytes"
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
	"plaza/internal/importer/source"
)

// File is a part of an export.
type File struct {
	Path string
	Name string // from the imported folder, with slashes
}

var (
	generatorFile = regexp.MustCompile(`^(?:_config\.ya?ml|hugo\.(?:toml|ya?ml|json)|config\.toml|_posts)$`)
	markdownFile  = regexp.MustCompile(`\.(?:md|markdown)$`)
	projectNote   = regexp.MustCompile(`^(?:readme|licen[cs]e|changelog|contributing)\b`)
	// These hold many files, and neither an export nor posts.
	assetFolders = []string{"node_modules", "wp-content", "uploads", "images", "media", "files", "themes"}
)

// maxDepth is how many folders down an export may lie. A zip often holds one folder, and Ghost keeps content/data.
const maxDepth = 3

// Find returns the file at a path, or the files of a folder, that start as an export does. In a folder only those with
// an extension are tried. Without any, the error is source.ErrOtherFormat. So it is for a folder with Markdown posts or
// a generator's configuration, since an export that lies there is what that site was once made from.
func Find(root, extension string, isExport func(start []byte) bool) ([]File, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, fmt.Errorf("look for an export: %w", err)
	}
	var candidates, found []File
	if info.IsDir() {
		candidates, err = list(root, extension)
	} else if info.Mode().IsRegular() {
		candidates = []File{{root, filepath.Base(root)}}
	}
	if err != nil {
		return nil, err
	}
	for _, file := range candidates {
		start, err := Peek(file.Path, io.SeekStart)
		if err != nil {
			return nil, err
		}
		if isExport(start) {
			found = append(found, file)
		}
	}
	if len(found) == 0 {
		return nil, source.ErrOtherFormat
	}
	return found, nil
}

func list(root, extension string) (files []File, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return source.ErrOtherFormat // the reader of folders reports what it cannot list
		}
		base := strings.ToLower(entry.Name())
		hidden := name != "." && strings.HasPrefix(base, ".") || base == "__macosx"
		switch {
		case generatorFile.MatchString(base),
			!hidden && markdownFile.MatchString(base) && !projectNote.MatchString(base):
			return source.ErrOtherFormat
		case entry.IsDir() && (hidden || name != "." && slices.Contains(assetFolders, base)):
			return fs.SkipDir
		case !hidden && entry.Type().IsRegular() && path.Ext(base) == extension && strings.Count(name, "/") <= maxDepth:
			files = append(files, File{filepath.Join(root, filepath.FromSlash(name)), name})
		}
		return nil
	})
	return files, err
}

// Peek returns a file's start or end, by io.SeekStart or io.SeekEnd, to look for ASCII in. It has no byte order mark,
// and none of the zeros of UTF-16.
func Peek(name string, whence int) ([]byte, error) {
	const size = 64 << 10
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("open the export: %w", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, fmt.Errorf("measure the export: %w", err)
	}
	var offset int64
	if whence == io.SeekEnd {
		offset = max(0, info.Size()-size)
	}
	part, err := io.ReadAll(io.NewSectionReader(file, offset, size))
	if err != nil {
		return nil, fmt.Errorf("read the export: %w", err)
	}
	for _, mark := range []string{charset.ByteOrderMark, "\xff\xfe", "\xfe\xff"} {
		part = bytes.TrimPrefix(part, []byte(mark))
	}
	return bytes.ReplaceAll(part, []byte{0}, nil), nil
}

// AtLastLine puts the number of a file's last line before an error.
func AtLastLine(name string, cause error) error {
	file, err := os.Open(name)
	if err != nil {
		return fmt.Errorf("open the export: %w", err)
	}
	defer file.Close()
	var lines lineCounter
	if _, err := io.Copy(&lines, file); err != nil {
		return fmt.Errorf("read the export: %w", err)
	}
	return fmt.Errorf("line %d: %w", lines+1, cause)
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

// Opener returns an Entry's Open. names gives the places at which the file for an address may lie. They are tried
// in the export's folder and in those above it, up to the imported one, and nothing outside that is opened.
func (f File) Opener(names func(address *url.URL) []string) func(string) (*os.File, error) {
	root := filepath.Clean(strings.TrimSuffix(f.Path, filepath.FromSlash(f.Name)))
	return func(address string) (*os.File, error) {
		target, err := url.Parse(address)
		if err != nil {
			return nil, fmt.Errorf("read the address: %w", err)
		}
		target.Path = path.Clean("/" + target.Path)
		for folder := path.Dir(f.Name); ; folder = path.Dir(folder) {
			for _, name := range names(target) {
				file, err := source.OpenPlain(root, path.Join(folder, name))
				if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, source.ErrNotAFile) {
					return file, err
				}
			}
			if folder == "." {
				return nil, notBeside{}
			}
		}
	}
}

type notBeside struct{} //nolint:errname // it is only ever compared with fs.ErrNotExist

func (notBeside) Error() string { return "it does not lie beside the export" }

func (notBeside) Unwrap() error { return fs.ErrNotExist }

// SeveralWriters is the entry which says that an export's writers become one author.
func SeveralWriters(file File, count int) source.Entry {
	return source.Entry{
		File:    file.Name,
		Skipped: fmt.Sprintf("its %d writers are not imported; all their posts go to one author", count),
	}
}
