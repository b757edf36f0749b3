package markdown

import (
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/yuin/goldmark/ast"
)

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
