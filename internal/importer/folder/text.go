package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"plaza/internal/core/markdown"
	"plaza/internal/importer/shortcode"
	"plaza/internal/importer/source"
)

// tags returns what the page's template tags can ask about.
func (p *page) tags() shortcode.Page {
	tags := shortcode.Page{IsHTML: isHTML(p.name), Matter: p.matter.With(p.defaults), Find: p.find}
	s := p.site
	if s == nil {
		tags.FindFile = p.findFile
		return tags
	}
	tags.Dialect, tags.Origin, tags.Base, tags.Site = s.Dialect, s.Origin, s.Base, s.Values
	tags.HardBreaks, tags.Include, tags.IsZola = s.HardBreaks, p.include, s.isZola
	tags.LiquidInCode = s.Dialect == shortcode.Jekyll && s.isConfigured && !tags.Matter.IsOff("render_with_liquid")
	if len(p.post.Addresses) > 0 {
		tags.Address = p.post.Addresses[0]
	}
	return tags
}

// whyTextIsUnsafe returns a reason if the page would show text that its old site may have hidden.
func (p *page) whyTextIsUnsafe() string {
	var heading string
	if p.matter.Word("title") == "" {
		heading, _ = markdown.FirstHeading(p.body)
	}
	return p.tags().DraftReason(p.body, heading)
}

func (p *page) text() (source.Text, error) {
	tags, body := p.tags(), p.post.Wordings[0].Body
	link := p.matter.Word("link") // a link post's title led there
	isMissing := strings.HasPrefix(link, "http") && !strings.Contains(body, link)
	if isMissing && p.site != nil && p.site.Dialect != shortcode.Hugo && !tags.IsHTML {
		body += "\n\n<" + link + ">"
	}
	text := p.matter.Pictures()
	text.Cover, text.Original = p.cover(text.Cover), p.original
	var err error
	text.Body, text.Losses, err = tags.Convert(body, p.original)
	text.Losses = append(p.fieldLosses(text.Cover != ""), text.Losses...)
	return text, err
}

// fieldLosses reports what the front matter and the configuration lose.
func (p *page) fieldLosses(hasCover bool) (losses []source.Loss) {
	lose := func(format string, args ...any) {
		losses = append(losses, source.Loss{What: fmt.Sprintf(format, args...)})
	}
	if caption := p.matter.CoverCaption(); hasCover && caption != "" {
		lose("the cover's caption %.200q is left out", caption)
	}
	s := p.site
	if s == nil {
		return losses
	}
	if p.post.Date.IsZero() && !p.post.Page && !p.post.Draft {
		lose("it has no date, so it is dated by its first import")
	}
	if zone := s.Values.Word("timezone"); zone != "" && s.Zone == nil && p.options.Zone == nil && !s.zoneReported {
		s.zoneReported = true
		lose("the site's timezone %.60q is unknown, so all its dates without a zone are read as UTC; "+
			"pass --time-zone with a name such as Asia/Shanghai", zone)
	}
	return losses
}

func (p *page) include(tag, name string) (string, error) {
	included := p.site.generator.Included(p.fileOf(p.site, p.name), tag, name)
	text, err := p.read(file{name: p.nameOf(p.site, included)})
	if included == "" || errors.Is(err, fs.ErrNotExist) {
		return "", errors.New("the site has no such file")
	}
	return text, err
}

// findFile returns the address of a file that lies where pictures are looked for, or else is the only one in the folder
// with its name.
func (p *page) findFile(name string) (address string, found bool) {
	if opened, err := p.open(name); err == nil && opened.Close() == nil {
		return name, true
	}
	in := p.indexOf(nil)
	if in.files == nil {
		in.files = filesIn(p.root)
	}
	file := in.files.get(path.Base(name))
	return "/" + file, file != ""
}

func filesIn(root string) names {
	files := names{}
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, child fs.DirEntry, err error) error {
		switch {
		case err == nil && child.IsDir() && name != "." && isClutter(child.Name()):
			return fs.SkipDir
		case err == nil && child.Type().IsRegular():
			files.add(child.Name(), name)
		}
		return nil // a file in a folder that cannot be read is not found
	})
	return files
}
