package ui

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"path"
	"sync"

	"github.com/go-fonts/latin-modern/lmmath"
	"github.com/go-fonts/stix/stix2mathregular"

	"plaza/internal/core/fault"
	"plaza/internal/server"
)

// CacheForever is the Cache-Control of an address whose content never changes.
const CacheForever = "public, max-age=31536000, immutable"

// stylesheet is all the .css files joined: those of ui in the order of their names, and then the areas'.
const stylesheet = "site.css"

// mathFonts have the MATH table that a browser needs to stretch brackets, which Android and Linux lack. The
// stylesheet names them, and a browser fetches one only for a page that shows something in it.
var mathFonts = []struct {
	name    string
	content []byte
}{{"stix-two-math.otf", stix2mathregular.TTF}, {"latin-modern-math.otf", lmmath.TTF}}

var assetTypes = map[string]string{
	".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
	".otf": "font/otf",
}

// Assets are the styles, scripts, icons and fonts. Their addresses hold a hash of them all, so browsers keep them.
type Assets struct {
	cdn, version string
	files        map[string]*asset
	icons        sync.Map // a symbol's name → its templ.Component
}

type asset struct {
	content []byte
	gzipped func() []byte
}

// loadAssets gives each file the same path on the site as on disk, so that a script can import "../ui/js/dom.js".
func loadAssets(files fs.FS, cdn string) (*Assets, error) {
	assets, hash := &Assets{cdn: cdn, files: map[string]*asset{}}, sha256.New()
	for _, pattern := range []string{"ui/css/*.css", "*/*.css", "ui/js/*.js", "*/*.js", "ui/*.svg"} {
		names, err := fs.Glob(files, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			content, err := fs.ReadFile(files, name)
			if err != nil {
				return nil, err
			}
			hash.Write(append([]byte(name), content...))
			assets.add(name, content)
		}
	}
	for _, font := range mathFonts {
		hash.Write(font.content)
		assets.add(font.name, font.content)
	}
	assets.version = hex.EncodeToString(hash.Sum(nil)[:5])
	return assets, nil
}

func (a *Assets) add(name string, content []byte) {
	if path.Ext(name) == ".css" {
		name = stylesheet
	}
	file := a.files[name]
	if file != nil {
		file.content = append(file.content, content...)
		return
	}
	file = &asset{content: content}
	file.gzipped = sync.OnceValue(func() []byte { return Gzip(file.content) })
	a.files[name] = file
}

// Public returns the address of anything on the site that a CDN may cache.
func (a *Assets) Public(address string) string { return a.cdn + address }

// Content returns a script, such as "install/worker.js".
func (a *Assets) Content(name string) []byte { return a.files[name].content }

// Stylesheet returns all the styles.
func (a *Assets) Stylesheet() []byte { return a.Content(stylesheet) }

func (a *Assets) url(name string) string { return a.cdn + "/assets/" + a.version + "/" + name }

// Gzip compresses content.
func Gzip(content []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(content) // writing to a buffer cannot fail
	_ = w.Close()
	return out.Bytes()
}

// serveAsset also answers a page from before an upgrade, which names another version. That reply must not be cached.
func serveAsset(r *Request) error {
	assets, name := r.router.assets, r.PathValue("name")
	file := assets.files[name]
	if file == nil {
		return fault.ErrNotFound
	}
	header, content := r.W.Header(), file.content
	if server.AcceptsGzip(r.HTTP.Header) {
		content = file.gzipped()
		header.Set("Content-Encoding", "gzip")
		header.Set("Vary", "Accept-Encoding")
	}
	header.Set("Access-Control-Allow-Origin", "*") // or a module would not run from a CDN
	caching := "no-cache"
	if r.PathValue("version") == assets.version {
		caching = CacheForever
	}
	return r.Send(assetTypes[path.Ext(name)], caching, content)
}
