package shortcode

import (
	"cmp"
	"regexp"
	"strings"

	"plaza/internal/importer/source"
)

var (
	// obsidianComment passes over the escaped percent signs of a format, as in 100%% or %d%%.
	obsidianComment = regexp.MustCompile(`(?:\d|%[a-z])%%|(%%)`)
	// wikiLink captures the mark of an embed, the file, the heading, the label, and the address of an ordinary link.
	wikiLink = regexp.MustCompile(`(!?)\[\[([^\[\]|#\n\\]+)(#[^\[\]|\n\\]*)?(?:\\?\|([^\[\]\n]*))?\]\](\(?)`)
	wikiSize = regexp.MustCompile(`(^|\|)\d+(x\d+)?$`)
)

// convertObsidian converts the comments, links and pictures of a folder of notes.
func (c *converter) convertObsidian(body string) string {
	return c.replace(c.noteComments(body, obsidianComment, "%%"), wikiLink, func(part []string) string {
		name, label := strings.TrimSpace(part[2]), strings.TrimSpace(part[4])
		if part[5] != "" { // such as [[1]](address)
			return part[0]
		}
		if target, found := c.find(strings.TrimSuffix(name, ".md") + ".md"); found {
			address := source.LinkTo(target.Key)
			if len(part[3]) > 1 && part[3][1] != '^' { // Plaza has no anchor for a block
				address += strings.ToLower(strings.Join(strings.Fields(part[3]), "-"))
			}
			return link(escape(cmp.Or(label, name)), address)
		}
		address, found := c.FindFile(name)
		switch {
		case found && part[1] != "" && pictureName.MatchString(name):
			return picture{address: address, alt: wikiSize.ReplaceAllString(label, "")}.markdown()
		case found:
			return link(escape(cmp.Or(label, name)), address)
		case part[1] != "":
			c.losses.add(part[0], "the embedded file %.60q is not in the folder", name)
		}
		return part[0]
	})
}
