package markdown

import (
	"bytes"

	"github.com/yuin/goldmark-emoji/definition"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// emojiParser reads GitHub's codes, such as :tada:. One that touches a digit, a Latin letter or another colon is part
// of something else, as in 10:100:45 and a::b::c.
type emojiParser struct{ emojis definition.Emojis }

func (emojiParser) Trigger() []byte { return []byte(":") }

func (p emojiParser) Parse(parent ast.Node, block mdtext.Reader, _ parser.Context) ast.Node {
	const longest = 50
	line, at := block.PeekLine()
	_, afterEmoji := parent.LastChild().(*ast.String)
	if at.Start > 0 && !afterEmoji {
		before := block.Source()[at.Start-1]
		if util.IsAlphaNumeric(before) || before == ':' {
			return nil
		}
	}
	name, after, closed := bytes.Cut(line[1:min(len(line), longest)], []byte(":"))
	if !closed || len(after) > 0 && util.IsAlphaNumeric(after[0]) {
		return nil
	}
	emoji, known := p.emojis.Get(string(name))
	if !known || !emoji.IsUnicode() {
		return nil
	}
	block.Advance(len(name) + 2)
	return ast.NewString([]byte(string(emoji.Unicode)))
}
