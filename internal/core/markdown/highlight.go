package markdown

import (
	"html"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v2"
)

// Code beyond these limits is shown without colours.
const (
	// MaxHighlightBytes bounds the highlighted code of one document.
	MaxHighlightBytes = 100_000
	// MaxHighlightTime bounds the time that one document spends on highlighting.
	// It is checked between tokens, and chroma gives up on a pattern after about as long.
	MaxHighlightTime = 300 * time.Millisecond
)

func (w *htmlWriter) code(language, code string) {
	w.markup(`<pre class="chroma"><code`)
	if language != "" {
		w.attribute("class", "language-"+language)
	}
	w.markup(">")
	if spans, ok := w.highlighter.highlight(language, code); ok {
		w.markup(spans)
	} else {
		w.text(code)
	}
	w.markup("</code></pre>")
}

// highlighter colours the code of one document while its allowance lasts.
type highlighter struct {
	now   func() time.Time
	bytes int
	spent time.Duration
}

// highlight returns code as HTML with chroma's class names, if it can.
func (h *highlighter) highlight(language, code string) (spans string, ok bool) {
	if language == "" || h.bytes+len(code) > MaxHighlightBytes || h.spent >= MaxHighlightTime {
		return "", false
	}
	lexer := lexerByName()[language]
	if lexer == nil {
		return "", false
	}
	h.bytes += len(code)
	start := h.now()
	defer func() { h.spent += h.now().Sub(start) }()

	tokens, ok := h.tokenise(lexer, code, start.Add(MaxHighlightTime-h.spent))
	if !ok {
		return "", false
	}
	return writeSpans(tokens, code)
}

func (h *highlighter) tokenise(lexer chroma.Lexer, code string, deadline time.Time) (tokens []chroma.Token, ok bool) {
	// chroma reports a lexer's faults by panicking. They should cost only the colours.
	defer func() {
		if recover() != nil {
			tokens, ok = nil, false
		}
	}()
	next, err := lexer.Tokenise(nil, code)
	if err != nil {
		return nil, false
	}
	for token := next(); token != chroma.EOF; token = next() {
		if h.now().After(deadline) {
			return nil, false
		}
		if token.Value != "" {
			tokens = append(tokens, token)
		}
	}
	return tokens, true
}

// writeSpans fails unless the tokens spell exactly the code: some lexers lose
// characters of input that they do not expect.
func writeSpans(tokens []chroma.Token, code string) (spans string, ok bool) {
	var out strings.Builder
	open := ""
	for _, token := range tokens {
		code, ok = strings.CutPrefix(code, token.Value)
		if !ok {
			return "", false
		}
		if class := classOf(token.Type); class != open {
			if open != "" {
				out.WriteString("</span>")
			}
			open = class
			if open != "" {
				out.WriteString(`<span class="` + open + `">`)
			}
		}
		out.WriteString(html.EscapeString(token.Value))
	}
	if open != "" {
		out.WriteString("</span>")
	}
	return out.String(), code == ""
}

// classOf returns no class for white space, nor for what the lexer calls an
// error, since a snippet is seldom a whole program.
func classOf(t chroma.TokenType) string {
	if t == chroma.Error || t.InCategory(chroma.Text) {
		return ""
	}
	return chroma.StandardTypes[t]
}
