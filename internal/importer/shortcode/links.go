package shortcode

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/importer/source"
)

// A reference to a post is written between these marks, which Unicode keeps for a program's own use, until it is
// known whether it is the address of a link. Nothing is between them if there is no such post.
const referenceStart, referenceEnd = "\uFDD0", "\uFDD1"

const (
	labelSyntax = `((?:\\.|[^\[\]\\]|\[[^\[\]]*\])*)`
	// Unlike CommonMark, editors such as Typora leave spaces in an address as they are.
	addressSyntax = `(<[^<>\n]*>|(?:[^()\n]|\([^()\n]*\))+?)`
)

var (
	// linkAddress captures what stands before, in and after the address of an inline link, an HTML link or a
	// definition.
	linkAddress = regexp.MustCompile(
		`(\]\()\s*` + addressSyntax + `(?:\s+=\d*%?x\d*%?)?((?:\s+(?:"[^"\n]*"|'[^'\n]*'))?\s*\))` +
			`|(?i:(\shref\s*=\s*["'])([^"'<>\n]*)(["']))` +
			`|(?m:^([ \t>]*\[[^\[\]^][^\[\]]*\]:[ \t]*)(<[^<>\n]*>|\S+)())`)
	reference = regexp.MustCompile(referenceStart + `([^` + referenceStart + referenceEnd + `]*)` + referenceEnd)
	deadLink  = regexp.MustCompile(
		`\[` + labelSyntax + `\]\([^()\n]*` + referenceStart + referenceEnd + `[^()\n]*\)`)

	fileName     = regexp.MustCompile(`\.[A-Za-z]\w{1,7}([?#]\S*)?$`)
	markdownName = regexp.MustCompile(`(?i)\.(md|markdown)$`)
	// remote matches an address with a host or a scheme. One letter is a drive.
	remote = regexp.MustCompile(`(?i)^(//|[a-z][a-z0-9+.-]+:)`)
)

func isReference(written string) bool { return strings.HasPrefix(written, referenceStart) }

func (c *converter) find(name string) (Target, bool) {
	if c.Find == nil {
		return Target{}, false
	}
	return c.Find(name)
}

// referenceTo marks the address of the post that a name means, with the name's fragment.
func (c call) referenceTo(name string) string {
	name, fragment, hasFragment := strings.Cut(name, "#")
	if hasFragment {
		fragment = "#" + strings.ReplaceAll(fragment, " ", "%20")
	}
	if name == "" {
		return fragment
	}
	target, found := c.find(name)
	if !found {
		c.lose("the link to %q leads to no post; its label is kept", name)
		return referenceStart + referenceEnd
	}
	return referenceStart + source.LinkTo(target.Key) + referenceEnd + fragment
}

func writeReference(c call) string {
	name := cmp.Or(c.get("path"), c.rest(0))
	if language := c.get("lang"); language != "" {
		file, fragment, _ := strings.Cut(name, "#")
		name = strings.TrimSuffix(strings.TrimSuffix(file, ".md")+"."+language+".md#"+fragment, "#")
	}
	return c.referenceTo(name)
}

// writePostLink writes Hexo's "name [label] [escape]", and Blowfish's card for a post.
func writePostLink(c call) string {
	name := cmp.Or(c.get("link"), c.word(0))
	if last := len(c.words) - 1; last > 0 && (c.words[last] == "true" || c.words[last] == "false") {
		c.words = c.words[:last]
	}
	label := c.rest(1)
	file, _, _ := strings.Cut(name, "#")
	if target, found := c.find(file); found && label == "" {
		label = target.Title()
	}
	return link(escape(cmp.Or(label, name)), c.referenceTo(name))
}

// writeLink tells Jekyll's "link file" from Hexo's "link label address" and the link cards of themes.
func writeLink(c call) string {
	if c.syntax == hugoTag {
		label := cmp.Or(c.get("content", "text"), oneLine(c.inner), c.word(1), c.get("title"))
		return link(escape(label), cmp.Or(c.get("href", "url", "link"), c.word(0)))
	}
	at := slices.IndexFunc(c.words, func(word string) bool { return isWeb(word) || strings.HasPrefix(word, "/") })
	if at < 0 && c.name != "link" {
		at = min(1, len(c.words)-1)
	}
	if at > 0 || at == 0 && (isWeb(c.words[0]) || c.name != "link") {
		label := strings.TrimRight(strings.Join(c.words[:at], " "), ",")
		return link(escape(label), strings.TrimRight(c.words[at], ","))
	}
	name := c.rest(0)
	if _, found := c.find(name); found || markdownName.MatchString(name) {
		return c.referenceTo(name)
	}
	return strings.ReplaceAll(path.Join("/", name), " ", "%20")
}

func writeAsset(c call) string {
	if c.name == "asset_path" {
		return strings.ReplaceAll(c.rest(0), " ", "%20")
	}
	return link(escape(c.rest(1)), c.word(0))
}

func writeButton(c call) string {
	if c.syntax == liquidTag && !c.paired {
		parts := c.commaParts()
		return link(escape(parts[1]), strings.TrimSuffix(parts[0], "#"))
	}
	address := cmp.Or(c.get("href", "url", "link"), c.word(0))
	if name := c.get("relref", "pageref"); name != "" {
		address = c.referenceTo(name)
	}
	return link(cmp.Or(oneLine(c.inner), escape(c.get("text", "title", "label"))), address)
}

// writeLinkGrid writes NexT's lines of "title | address | description | picture" as a list.
func writeLinkGrid(c call) string {
	var items []string
	for line := range strings.Lines(c.inner) {
		parts := append(strings.Split(line, cmp.Or(c.word(1), "|")), "", "")
		if !isBlank(parts[1]) && !strings.HasPrefix(line, cmp.Or(c.word(2), "%")) {
			item := link(escape(parts[0]), strings.TrimSpace(parts[1])) + " " + escape(parts[2])
			items = append(items, "- "+strings.TrimSpace(item))
		}
	}
	return strings.Join(items, "\n")
}

// fixAddresses points the links to other files of the site at their posts, and writes the addresses that have spaces
// as Markdown needs them.
func (c *converter) fixAddresses(body string) string {
	if strings.Contains(body, referenceStart+referenceEnd) {
		body = deadLink.ReplaceAllString(body, "$1")
	}
	body = c.replace(body, linkAddress, func(part []string) string {
		before, address, after := part[1]+part[4]+part[7], part[2]+part[5]+part[8], part[3]+part[6]+part[9]
		fixed := c.fixAddress(strings.Trim(address, "<> "))
		isSpaced := part[2] != "" && address[0] != '<' && strings.Contains(address, " ")
		switch {
		case fixed == "" && part[8] != "":
			address = "<>"
		case fixed != strings.Trim(address, "<> "):
			address = fixed
		case isSpaced && !fileName.MatchString(address) && !isWeb(address):
			return part[0] // such as n![k](n - k)
		case isSpaced:
			address = destination(address)
		}
		return before + address + after
	})
	return reference.ReplaceAllStringFunc(body, func(marked string) string { // it stands in prose
		address := strings.Trim(marked, referenceStart+referenceEnd)
		key, _ := source.LinkedKey(address)
		if c.inHTML || address == "" {
			return address
		}
		return link(escape(key), address)
	})
}

func (c *converter) fixAddress(address string) string {
	if at := reference.FindStringSubmatchIndex(address); at != nil { // the site's own address may stand before it
		post := address[at[2]:at[3]]
		if _, fragment, found := strings.Cut(address[at[1]:], "#"); found && post != "" {
			return post + "#" + fragment
		}
		return post
	}
	file, fragment, _ := strings.Cut(address, "#")
	if remote.MatchString(file) || !markdownName.MatchString(file) {
		return address
	}
	decoded, err := url.PathUnescape(file)
	if err != nil {
		decoded = file
	}
	target, found := c.find(decoded)
	if !found {
		return address
	}
	return strings.TrimSuffix(source.LinkTo(target.Key)+"#"+strings.ReplaceAll(fragment, " ", "%20"), "#")
}
