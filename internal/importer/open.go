package importer

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"plaza/internal/core/charset"
	"plaza/internal/core/when"
	"plaza/internal/importer/folder"
	"plaza/internal/importer/ghost"
	"plaza/internal/importer/jsonl"
	"plaza/internal/importer/plazaexport"
	"plaza/internal/importer/source"
	"plaza/internal/importer/substack"
	"plaza/internal/importer/unzip"
	"plaza/internal/importer/wordpress"
)

// readers are asked in this order whether a path is theirs.
var readers = []source.Reader{plazaexport.Open, wordpress.Open, ghost.Open, substack.Open, folder.Open, jsonl.Open}

// ParseOldURL reads the address of an old site, which may lack its scheme. It returns nil for an empty one.
func ParseOldURL(typed string) (*url.URL, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return nil, nil
	}
	if !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	address, err := url.Parse(typed)
	if err != nil || address.Hostname() == "" || address.User != nil ||
		address.Scheme != "https" && address.Scheme != "http" {
		return nil, fmt.Errorf("%.200q is not an address like https://blog.example.com", typed)
	}
	return &url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}, nil
}

// Open recognises a file, a folder or a zip file by its content, and counts its entries. Call release when the source
// is no longer needed.
func (s *Service) Open(
	ctx context.Context, path string, options source.Options,
) (from *source.Source, release func() error, err error) {
	if order := options.DateOrder; order != "" && order != when.DayFirst && order != when.MonthFirst {
		return nil, nil, fmt.Errorf("--date-order must be %s or %s, not %q", when.DayFirst, when.MonthFirst, order)
	}
	err = charset.CheckLabel(options.Encoding)
	if err != nil {
		return nil, nil, fmt.Errorf("--encoding: %w", err)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, nil, err
	case !info.IsDir() && !info.Mode().IsRegular():
		return nil, nil, fmt.Errorf("%s is not a folder or a plain file; save its content to a file first", path)
	case info.IsDir() || !unzip.IsZip(path):
		from, err = recognise(ctx, path, options)
		return from, func() error { return nil }, err
	}

	folder, err := s.TempFolder()
	if err != nil {
		return nil, nil, err
	}
	from, err = openZip(ctx, folder, path, options)
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(folder))
	}
	return from, func() error { return os.RemoveAll(folder) }, nil
}

// TempFolder makes a folder for files on their way, and returns its absolute path.
func (s *Service) TempFolder() (string, error) {
	err := os.MkdirAll(s.scratch, 0o700)
	if err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(s.scratch, "import")
	if err != nil {
		return "", err
	}
	return filepath.Abs(folder)
}

// WithoutTempFolders takes the folders of TempFolder out of a message, since they mean nothing to its reader.
func (s *Service) WithoutTempFolders(message string) string {
	scratch, err := filepath.Abs(s.scratch)
	if err != nil || !strings.Contains(message, scratch) {
		return message
	}
	folders := regexp.MustCompile(regexp.QuoteMeta(filepath.Join(scratch, "import")) + `[0-9]+[/\\]?`)
	return folders.ReplaceAllStringFunc(message, func(folder string) string {
		if os.IsPathSeparator(folder[len(folder)-1]) {
			return ""
		}
		return "the export"
	})
}

func recognise(ctx context.Context, path string, options source.Options) (*source.Source, error) {
	for _, read := range readers {
		from, err := read(ctx, path, options)
		if !errors.Is(err, source.ErrOtherFormat) {
			return from, err
		}
	}
	return nil, fmt.Errorf("%s is not a Hugo, Hexo or Jekyll site, a WordPress, Ghost, Substack or Plaza export, "+
		"Markdown or JSON Lines", path)
}

func openZip(ctx context.Context, folder, path string, options source.Options) (*source.Source, error) {
	links, err := unzip.To(ctx, folder, path, options.Encoding)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, source.WithEncodingHint(err))
	}
	inner := folder
	for { // most zip files hold one folder, or one file
		children, err := os.ReadDir(inner)
		if err != nil || len(children) != 1 || isPostsFolder(children[0].Name()) {
			break
		}
		inner = filepath.Join(inner, children[0].Name())
	}
	from, err := recognise(ctx, inner, options)
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), folder, path))
	}
	if below, local := strings.CutPrefix(from.Site, folder); local {
		from.Site = "/" + filepath.Base(path) + filepath.ToSlash(below)
	}
	entries := from.Entries
	from.Len += len(links)
	from.Entries = func(yield func(source.Entry, error) bool) {
		for _, link := range links {
			if !yield(source.Entry{File: link, Skipped: "it is a link, which is not unpacked"}, nil) {
				return
			}
		}
		entries(yield)
	}
	return from, nil
}

// isPostsFolder reports whether a folder's name tells a reader what lies in it.
func isPostsFolder(name string) bool {
	return name == "_posts" || name == "_drafts" || name == "content" || name == "source"
}
