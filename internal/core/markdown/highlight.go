package markdown

import (
	"html"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/yuin/goldmark/ast"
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
	pre := w.open("pre", "class", "chroma")
	w.markup("<code")
	if language != "" {
		w.attribute("class", "language-"+language)
	}
	w.markup(">")
	if spans, ok := w.highlighter.highlight(language, code); ok {
		w.markup(spans)
	} else {
		w.text(code)
	}
	w.markup("</code>")
	w.closeFrom(pre)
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

// highlighted lists the languages that get colours. The rest of chroma's are
// left out for two reasons: a lexer stays in memory once used, and some (for
// templates, or for Markdown with its nested fences) read all their input before
// they yield a token, so no deadline can stop them.
const highlighted = `
	awk bash batchfile c c# c++ clojure cmake common-lisp console css dart diff
	docker elixir elm erlang fish fortran fsharp gdscript glsl go graphql groovy
	haskell hcl html ini java javascript json julia kotlin lua makefile matlab
	mysql nasm nginx nim nix objective-c ocaml perl php powershell properties
	protobuf python r react ruby rust sass scala scheme scss solidity sql swift
	terraform tex toml tsql typescript verilog vhdl vim vue xml yaml zig`

// lexerByName finds a language by name, alias or file extension. chroma's own
// search takes milliseconds to miss.
var lexerByName = sync.OnceValue(func() map[string]chroma.Lexer {
	byName := map[string]chroma.Lexer{}
	for name := range strings.FieldsSeq(highlighted) {
		lexer := lexers.Get(name)
		for _, pattern := range lexer.Config().Filenames {
			if extension, ok := strings.CutPrefix(pattern, "*."); ok && byName[extension] == nil {
				byName[extension] = lexer
			}
		}
		for _, alias := range lexer.Config().Aliases {
			byName[alias] = lexer
		}
		byName[name] = lexer
	}
	for _, dialect := range []string{"postgres", "postgresql", "sqlite"} {
		byName[dialect] = byName["sql"]
	}
	return byName
})

// languageOf returns the language in a fence's first word, such as go{1,3}.
// The node's own Language method writes to the tree, which readers share.
func languageOf(fence *ast.FencedCodeBlock, source []byte) string {
	if fence.Info == nil {
		return ""
	}
	const longest = 32
	info := strings.ToLower(decode(fence.Info.Value(source)))
	rest := strings.TrimLeft(info, "abcdefghijklmnopqrstuvwxyz0123456789+#._-")
	if language := info[:len(info)-len(rest)]; len(language) <= longest {
		return language
	}
	return ""
}
