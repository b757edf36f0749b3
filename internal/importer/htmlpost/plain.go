package htmlpost

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// PlainText returns the words of some HTML, such as a title, on one line. A tag that is never closed was meant as
// text, as in List<T>.
func PlainText(markup string) string {
	if !strings.ContainsAny(markup, "<&") {
		return strings.Join(strings.Fields(markup), " ")
	}
	closed := map[string]bool{"br": true, "hr": true, "img": true, "p": true, "li": true}
	for _, after := range strings.Split(strings.ToLower(markup), "</")[1:] {
		name, _, _ := strings.Cut(after, ">")
		closed[name] = true
	}
	var words strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(markup))
	for skip := false; tokens.Next() != html.ErrorToken; {
		raw := string(tokens.Raw())
		token := tokens.Token()
		switch {
		case token.Type == html.TextToken && !skip:
			words.WriteString(token.Data)
		case token.Type == html.TextToken, token.Type == html.CommentToken:
		case !closed[token.Data]:
			words.WriteString(raw)
			tokens.NextIsNotRawText()
		case slices.Contains([]string{"br", "p", "div", "li"}, token.Data):
			words.WriteString(" ")
		}
		skip = token.Type == html.StartTagToken && closed[token.Data] &&
			(token.Data == "script" || token.Data == "style")
	}
	words.Write(tokens.Raw()) // a tag that never ends, as in "a<b"
	return strings.Join(strings.Fields(words.String()), " ")
}
