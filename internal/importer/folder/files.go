package folder

import (
	"errors"
	"fmt"
	"html"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/util"
	"golang.org/x/text/unicode/norm"

	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/generator"
	"plaza/internal/importer/shortcode"
	"plaza/internal/importer/source"
)

var (
	// liquid matches Jekyll's ways to write an address from the site's root, which front matter may have too.
	liquid = regexp.MustCompile(`\{\{\s*(?:site\.\w+|["']([^"']*)["']\s*\|[^}]*?)\s*\}\}`)
	// coverName matches the pictures in a bundle that Hugo and its themes take for the cover.
	coverName = regexp.MustCompile(`(?i)^(feature|cover|thumb).*\.(png|jpe?g|gif|webp|avif)$`)
)

// Opener returns a source.Entry's Open for the posts that a file holds, such as the records of a JSON file.
func Opener(name string, options source.Options) (func(address string) (*os.File, error), error) {
	folder, err := filepath.Abs(filepath.Dir(name))
	if err != nil {
		return nil, err
	}
	r, below, err := newReader(folder, options)
	if err != nil {
		return nil, err
	}
	p := &page{reader: r, name: path.Join(below, filepath.Base(name))}
	return p.open, nil
}

// open opens the file that an address in the post means. Its error is a reason to show to the operator.
func (p *page) open(address string) (*os.File, error) {
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var obstacle error
	for _, placesOf := range []func(string) []string{p.places, p.servedPlaces, p.ownPlaces} {
		for _, spelling := range readings(p.resource(address)) {
			for _, name := range placesOf(spelling) {
				if !filepath.IsLocal(name) {
					continue
				}
				opened, err := source.OpenIn(root, name)
				if err == nil {
					return opened, nil
				}
				if obstacle == nil && !errors.Is(err, fs.ErrNotExist) {
					obstacle = err
				}
			}
		}
	}
	if obstacle != nil {
		return nil, obstacle
	}
	return nil, fmt.Errorf("there is no such file in %s", p.root)
}

// resource returns the file of the bundle's resource with a name, or else that name.
func (p *page) resource(name string) string {
	for _, item := range frontmatter.Items(p.matter["resources"]) {
		if resource := frontmatter.Table(item); resource.Word("name") == name && resource.Word("src") != "" {
			return resource.Word("src")
		}
	}
	return name
}

// readings returns the file names that an address may stand for, the likeliest first.
func readings(address string) (names []string) {
	address = html.UnescapeString(liquid.ReplaceAllString(address, "/$1"))
	bare := address[:strings.IndexAny(address+"?", "?#")]
	for _, s := range []string{address, bare} {
		for _, s := range []string{string(util.UnescapePunctuations([]byte(s))), s} {
			s = strings.ReplaceAll(s, `\`, "/")
			spellings := []string{s}
			if decoded, err := url.PathUnescape(s); err == nil {
				spellings = []string{decoded, norm.NFC.String(decoded), norm.NFD.String(decoded), s}
			}
			for _, name := range spellings {
				if !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// places returns where generators look for a file: beside the post, in Hexo's folder with the post's name, and in the
// folders that become a site's root.
func (p *page) places(name string) (places []string) {
	if !path.IsAbs(name) {
		places = append(places, path.Join(path.Dir(p.name), name), path.Join(generator.Stem(p.name), name))
	}
	for _, dir := range slices.Backward(foldersAbove(p.name)) {
		for _, served := range []string{"static", ".", "source", "assets", "content", "public"} {
			places = append(places, path.Join(dir, served, path.Join("/", name)))
		}
	}
	return places
}

// servedPlaces returns where the file lies that the old site served at an address, as a browser would read that.
func (p *page) servedPlaces(address string) (places []string) {
	s := p.site
	if s == nil {
		return nil
	}
	if !path.IsAbs(address) && len(p.post.Addresses) > 0 {
		folder, _ := path.Split(p.post.Addresses[0])
		address = folder + address
	}
	address = path.Join("/", address)
	inSite, found := generator.CutFolder(address, s.Base)
	if !found {
		inSite, address = address, s.Base+address
	}
	for _, folder := range slices.Concat(s.Static, s.Sources) {
		places = append(places, p.nameOf(s, path.Join(folder, inSite)))
	}
	return slices.Concat(places, p.places(path.Join("/", inSite)), p.placesByAddress(address))
}

// ownPlaces looks among the post's own files, for an address with a folder that was renamed or is on another machine.
func (p *page) ownPlaces(address string) []string {
	if bundleIndex.MatchString(generator.Stem(path.Base(p.name))) {
		bundle, name := path.Dir(p.name), path.Base(address)
		return []string{path.Join(bundle, name), path.Join(bundle, "images", name)}
	}
	return []string{path.Join(generator.Stem(p.name), path.Base(address))}
}

// cover returns the address of the post's cover, given the one that its front matter names.
func (p *page) cover(named string) string {
	if named == "" {
		return p.coverInBundle()
	}
	if strings.Contains(named, "://") {
		return named
	}
	for _, folder := range []string{"", "/images/", "/img/"} { // a theme may add its folder of pictures
		if opened, err := p.open(folder + named); err == nil && opened.Close() == nil {
			return folder + named
		}
	}
	return named
}

func (p *page) coverInBundle() string {
	isBundle := bundleIndex.MatchString(generator.Stem(path.Base(p.name)))
	if p.site == nil || p.site.Dialect != shortcode.Hugo || !isBundle {
		return ""
	}
	for _, name := range []string{"featured-image", "featured-image-preview", "featured", "cover"} {
		if file := p.resource(name); file != name {
			return file
		}
	}
	children, _ := os.ReadDir(filepath.Join(p.root, path.Dir(p.name))) // the walk has read it
	for _, child := range children {
		if coverName.MatchString(child.Name()) {
			return child.Name()
		}
	}
	return ""
}
