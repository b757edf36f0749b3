package markdown

import (
	"html"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// Code beyond these limits is shown without colours.
const (
	// MaxHighlightBytes bounds the highlighted code of one document.
	MaxHighlightBytes = 100_000
	// MaxHighlightTime bounds the time that one document spends on highlighting.
	MaxHighlightTime = 250 * time.Millisecond
)

// languageOf returns the language in a fence's first word, such as go{1,3}.
func languageOf(info string) string {
	const longest = 32
	info = strings.ToLower(info)
	rest := strings.TrimLeft(info, "abcdefghijklmnopqrstuvwxyz0123456789+#._-")
	if language := info[:len(info)-len(rest)]; len(language) <= longest {
		return language
	}
	return ""
}

func (w *htmlWriter) code(language, code string) {
	w.markup(`<pre class="chroma"><code`)
	if language != "" {
		w.attribute("class", "language-"+language)
	}
	w.markup(">", w.highlighter.highlight(language, code), "</code></pre>")
}

type highlighter struct {
	bytes    int
	deadline time.Time
}

func (h *highlighter) highlight(language, code string) string {
	if h.deadline.IsZero() {
		h.deadline = time.Now().Add(MaxHighlightTime)
	}
	if h.bytes += len(code); language == "" || h.bytes > MaxHighlightBytes || time.Now().After(h.deadline) {
		return html.EscapeString(code)
	}
	lexer := lexers.Get(language)
	if lexer == nil {
		return html.EscapeString(code)
	}
	next, err := lexer.Tokenise(nil, code)
	if err != nil {
		return html.EscapeString(code)
	}
	var out strings.Builder
	for t := next(); t != chroma.EOF; t = next() {
		if time.Now().After(h.deadline) {
			return html.EscapeString(code)
		}
		if class := chroma.StandardTypes[t.Type]; class != "" {
			out.WriteString(`<span class="` + class + `">` + html.EscapeString(t.Value) + "</span>")
		} else {
			out.WriteString(html.EscapeString(t.Value))
		}
	}
	return out.String()
}
