// Package plazaexport reads the export that a member of a Plaza site has downloaded.
package plazaexport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"plaza/internal/importer/source"
)

// maxListBytes bounds a JSON file: a post keeps 5 MiB of revisions, and escapes may swell that.
const maxListBytes = 32 << 20

// export is an unpacked export.
type export struct {
	folder    string
	series    map[string]source.Series // by title
	addresses map[string][]string      // that led to each post, by its id
	uploads   map[string]string        // the file of each, by its id
}

// Open implements source.Reader. It takes the export's folder, or the folder "posts" in it.
func Open(_ context.Context, folder string, options source.Options) (*source.Source, error) {
	if filepath.Base(folder) == "posts" {
		folder = filepath.Dir(filepath.Clean(folder))
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, source.ErrOtherFormat
	}
	defer root.Close()
	files := root.FS()
	top, err := fs.Glob(files, "*.*")
	if err != nil || !slices.Contains(top, "profile.json") || !slices.Contains(top, "relations.json") {
		return nil, source.ErrOtherFormat
	}
	posts, err := fs.Glob(files, "posts/*/index.md")
	if err != nil {
		return nil, err
	}
	e := &export{
		folder: folder, series: map[string]source.Series{}, addresses: map[string][]string{},
		uploads: map[string]string{},
	}
	err = e.index(files)
	if err != nil {
		return nil, err
	}
	redirects, err := e.readRedirects()
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(top, func(name string) bool {
		return name == "series.json" || name == "redirects.json" || isEmpty(files, name)
	})
	return &source.Source{
		Format: "a Plaza export", URL: options.OldURL, Site: "plaza", HasIDs: true, Native: true,
		Redirects: redirects, Len: len(posts) + len(others),
		Entries: func(yield func(source.Entry, error) bool) {
			for _, name := range posts {
				if !yield(e.readPost(name), nil) {
					return
				}
			}
			for _, name := range others {
				if !yield(source.Entry{File: name, Skipped: whyNot(name)}, nil) {
					return
				}
			}
		},
	}, nil
}

func (e *export) index(files fs.FS) error {
	var series []source.Series
	err := e.readJSON("series.json", &series)
	if err != nil {
		return err
	}
	for _, s := range series {
		e.series[s.Title] = s
	}
	for _, pattern := range []string{"posts/*/*", "media/*"} {
		names, err := fs.Glob(files, pattern)
		if err != nil {
			return err
		}
		for _, name := range names {
			e.uploads[strings.TrimSuffix(path.Base(name), path.Ext(name))] = name
		}
	}
	return nil
}

// readRedirects notes the old addresses of each post, and returns the others.
func (e *export) readRedirects() (others []source.Redirect, err error) {
	var all []struct {
		Path, Target string
		Post         string `json:"post_id"`
	}
	err = e.readJSON("redirects.json", &all)
	for _, r := range all {
		path, query, hasQuery := strings.Cut(r.Path, "?")
		from := (&url.URL{Path: strings.TrimSuffix(path, "/") + "/", RawQuery: query, ForceQuery: hasQuery}).String()
		if r.Post != "" {
			e.addresses[r.Post] = append(e.addresses[r.Post], from)
		} else {
			others = append(others, source.Redirect{From: from, To: r.Target})
		}
	}
	return others, err
}

// isEmpty reports whether a file is a list of nothing.
func isEmpty(files fs.FS, name string) bool {
	info, err := fs.Stat(files, name)
	return err == nil && info.Size() <= int64(len("[\n]\n"))
}

func whyNot(name string) string {
	if path.Ext(name) == ".csv" {
		return "it holds no posts; its owner can import it on the page of their links or subscribers"
	}
	return "it holds no posts"
}

func (e *export) read(name string, limit int64) ([]byte, error) {
	root, err := os.OpenRoot(e.folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > limit {
		return nil, fmt.Errorf("it is not a plain file of at most %d MiB", limit>>20)
	}
	return root.ReadFile(name)
}

// readJSON leaves the value as it is if there is no such file.
func (e *export) readJSON(name string, value any) error {
	content, err := e.read(name, maxListBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(content, value)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return nil
}

// open finds an upload by its file's name, as a post has it, or by its address, as a revision has it.
func (e *export) open(address string) (*os.File, error) {
	address, _, _ = strings.Cut(address, "#")
	upload, _, _ := strings.Cut(strings.TrimPrefix(address, "/media/"), "/")
	name := e.uploads[strings.TrimSuffix(upload, path.Ext(upload))]
	if name == "" {
		return nil, errors.New("it is not in the export")
	}
	return source.OpenPlain(e.folder, name)
}
