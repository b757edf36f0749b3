package postfile

import (
	"cmp"
	"path"
	"regexp"
	"strings"
)

// postReference is how Jekyll, Hugo and Hexo write the address of another post.
const postReference = `(?:\{\{\s*site\.\w+\s*\}\}\s*/?)*` +
	`(?:\{%-?\s*(?:post_url|post_path)\s+(\S+?)\s*-?%\}|\{%-?\s*link\s+(\S+\.(?:md|markdown))\s*-?%\}` +
	`|\{\{[<%]\s*(?:rel)?ref\s+(?:path=)?"?([^"#\s]*)(#[^"\s]*)?"?\s*[>%]\}\})`

var (
	inlinePostLink = regexp.MustCompile(`\[` + labelSyntax + `\]\(\s*` + postReference + `/?(#[^\s()]*)?\s*\)`)
	// siteAddress matches an address that starts from the site's root in Liquid.
	siteAddress = regexp.MustCompile(`^(?:` + liquid.String() + `\s*)+[^{}]*$`)
)

// NameOf returns the name by which other posts link to the one in a file.
func NameOf(file string) string {
	name := path.Base(file)
	if isMarkdown(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	if bundleIndex.MatchString(name) {
		name = path.Base(path.Dir(file))
	}
	return strings.ToLower(name)
}

// linkPosts points the links to other posts at their addresses here. One whose post is not here keeps only its label.
func linkPosts(body string, addressOf func(name string) string) string {
	var out strings.Builder
	inert, copied := inertBytes(body), 0
	for _, at := range inlinePostLink.FindAllStringSubmatchIndex(body, -1) {
		if inert[at[0]] {
			continue
		}
		part := groups(body, at)
		label, file, address := part[1], cmp.Or(part[2], part[3], part[4]), cmp.Or(part[5], part[6])
		if file != "" {
			page := addressOf(NameOf(file))
			address = page + address
			if page == "" {
				address = ""
			}
		}
		out.WriteString(body[copied:at[0]] + linkOrLabel(label, address))
		copied = at[1]
	}
	return out.String() + body[copied:]
}

func linkOrLabel(label, address string) string {
	if address == "" {
		return label
	}
	return "[" + label + "](" + destination(address) + ")"
}

// destination writes an address as Markdown needs it.
func destination(address string) string {
	if strings.ContainsAny(address, " ()") {
		return "<" + address + ">"
	}
	return address
}

// plainAddresses takes Liquid out of the addresses of links and images, which Markdown would otherwise print.
func plainAddresses(body string) string {
	return replaceLinks(body, func(address string) string {
		if !siteAddress.MatchString(address) {
			return ""
		}
		plain := strings.TrimLeft(liquid.ReplaceAllString(address, "$1"), " ")
		if isLocal(plain) || plain == "" {
			plain = "/" + strings.TrimLeft(plain, "/")
		}
		return strings.ReplaceAll(plain, " ", "%20")
	})
}
