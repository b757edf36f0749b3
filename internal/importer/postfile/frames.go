package postfile

import (
	"regexp"
	"strings"

	"plaza/internal/core/markdown"
)

var frame = regexp.MustCompile(`(?i)(<iframe\s[^<>]*>)\s*</iframe>`)

// linkFrames makes a link of each iframe that would be printed. A video's player stays, since it is shown as a card.
func linkFrames(body string) string {
	found := frame.FindAllStringSubmatchIndex(body, -1)
	if found == nil {
		return body
	}
	var out strings.Builder
	inert, copied := inertBytes(body), 0
	for _, at := range found {
		address := readTag(body[at[2]:at[3]]).address
		if inert[at[0]] || address == "" || !isPrinted(body[at[0]:at[1]]) {
			continue
		}
		if strings.HasPrefix(address, "//") {
			address = "https:" + address
		}
		out.WriteString(body[copied:at[0]] + linkOrLabel(escapeLabel(address), address))
		copied = at[1]
	}
	return out.String() + body[copied:]
}

func isPrinted(html string) bool {
	doc, err := markdown.New(markdown.Options{}).Parse("body", html)
	if err != nil {
		return false
	}
	rendered, err := doc.Render(markdown.RenderOptions{})
	return err == nil && strings.Contains(rendered.HTML, "&lt;")
}
