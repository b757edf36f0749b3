package htmlpost

import (
	"fmt"
	"strings"

	"golang.org/x/net/html"
)

// nextStartTag returns where the next start tag with an element's name and attributes lies in the original.
func (p *Post) nextStartTag(n *html.Node) (offset int, found bool) {
	if p.startTags == nil {
		p.startTags = startTagsIn(p.original.Text)
	}
	key := fmt.Sprint(n.Data, n.Attr)
	offsets := p.startTags[key]
	if len(offsets) == 0 {
		return 0, false
	}
	p.startTags[key] = offsets[1:]
	return offsets[0], true
}

func startTagsIn(text string) map[string][]int {
	found := map[string][]int{}
	tokens := html.NewTokenizer(strings.NewReader(text))
	for offset := 0; tokens.Next() != html.ErrorToken; {
		length := len(tokens.Raw())
		if t := tokens.Token(); t.Type == html.StartTagToken || t.Type == html.SelfClosingTagToken {
			key := fmt.Sprint(t.Data, t.Attr)
			found[key] = append(found[key], offset)
		}
		offset += length
	}
	return found
}
