package shortcode

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"plaza/internal/importer/frontmatter"
)

func (c call) readIncluded(name string) (string, error) {
	if c.Include == nil {
		return "", errors.New("it is not part of a site")
	}
	text, err := c.Include(c.name, name)
	*c.written += len(text) + 1<<10 // so that even empty files are not opened without end
	return text, err
}

// writeInclude writes the site's own file, if that is plain enough to be worked out. Otherwise it goes by the file's
// name, as in figure.html, since a theme's files are often not in the site's folder.
func writeInclude(c call) string {
	name := c.word(0)
	for key, isBare := range c.isBare {
		if value, known := c.evaluate(c.named[key]); isBare && known {
			c.named[key] = value
		}
	}
	text, err := c.readIncluded(name)
	if err == nil {
		text, err = c.expandIncluded(name, text)
	}
	if err == nil {
		return text
	}

	c.name = strings.ToLower(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	c.name = strings.Trim(strings.NewReplacer("player", "", "embed", "").Replace(c.name), "_-")
	c.words, c.inner = nil, c.get("content")
	switch {
	case embedPages[c.name] != "":
		return writeEmbed(c)
	case c.name == "video", c.name == "audio":
		return writePlayer(c)
	case c.name == "gallery":
		return writeGallery(c)
	case c.name == "toc":
		return "[TOC]"
	case calloutKinds[c.name] != "" && c.inner != "", c.name == "callout", c.name == "alert":
		c.paired = true
		return writeCallout(c)
	case c.name == "figure", c.name == "image", pictureName.MatchString(c.get("src", "image", "img", "path", "url")):
		return writePicture(c)
	}
	c.lose("the included file %s is left out: %v", name, err)
	return cmp.Or(c.inner, c.get("text"))
}

func (c call) expandIncluded(name, text string) (string, error) {
	if c.depth >= maxNesting {
		return "", errors.New("it includes itself")
	}
	nested := *c.converter
	nested.included, nested.losses = c.named, &losses{}
	nested.inHTML = !markdownName.MatchString(name)
	if nested.inHTML && !strings.Contains(text, "<pre") && !strings.Contains(text, "```") &&
		!strings.Contains(text, "highlight") {
		text = oneLine(text) // Markdown would make code of its indented lines
	}
	if _, body, err := frontmatter.Split(text); err == nil && !nested.inHTML {
		text = body
	}
	text = nested.expand(text, c.depth+1)
	if len(nested.losses.list) > 0 {
		return "", errors.New("it is a template that only its generator can work out")
	}
	return strings.TrimSpace(text), nil
}
