// Package assets holds the site's styles, scripts and icons. All are served
// below one folder named after their content, so browsers cache them for good
// and scripts can import each other by relative names.
package assets

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"io/fs"
	"path"
	"sync"
)

//go:embed css js *.svg
var sources embed.FS

// Stylesheet is the files of css/ joined in the order of their names.
const Stylesheet = "site.css"

// File is one asset.
type File struct {
	Type    string
	Content []byte
	Gzipped func() ([]byte, error)
}

// Bundle is all the assets.
type Bundle struct {
	Version string
	files   map[string]*File
	cdn     string
}

// Load reads and fingerprints the embedded assets. The CDN's address may be empty.
func Load(cdn string) (*Bundle, error) {
	types := map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}
	b := &Bundle{files: map[string]*File{}, cdn: cdn}
	fingerprint := sha256.New()
	err := fs.WalkDir(sources, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := sources.ReadFile(name)
		fingerprint.Write(append([]byte(name), content...))
		if path.Ext(name) == ".css" {
			name = Stylesheet
		}
		f := b.files[name]
		if f == nil {
			f = &File{Type: types[path.Ext(name)]}
			f.Gzipped = sync.OnceValues(func() ([]byte, error) { return compress(f.Content) })
			b.files[name] = f
		}
		f.Content = append(f.Content, content...)
		return err
	})
	b.Version = hex.EncodeToString(fingerprint.Sum(nil)[:5])
	return b, err
}

// URL returns the address of an asset.
func (b *Bundle) URL(name string) string { return b.Public(b.Path(name)) }

// Public returns the address of anything on the site that a CDN may keep.
func (b *Bundle) Public(address string) string { return b.cdn + address }

// Path returns an asset's address on the site itself.
func (b *Bundle) Path(name string) string { return "/assets/" + b.Version + "/" + name }

// File returns an asset, or nil.
func (b *Bundle) File(name string) *File { return b.files[name] }

func compress(content []byte) ([]byte, error) {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(content)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}
