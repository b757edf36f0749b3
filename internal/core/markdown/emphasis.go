package markdown

import (
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"plaza/internal/core/text"
)

// emphasisParser reads runs of *, _ and ~.
//
// CommonMark lets a run with punctuation on its inner side count only if a
// space or more punctuation is on its outer side, which Chinese and Japanese
// never supply. Beside a CJK character that condition is waived.
type emphasisParser struct{}

func (emphasisParser) Trigger() []byte { return []byte("*_~") }

func (emphasisParser) Parse(_ ast.Node, block mdtext.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, at := block.PeekLine()
	run := parser.ScanDelimiter(line, before, 1, pairing{meterOf(pc), line[0] == '~'})
	run.Segment = at.WithStop(at.Start + run.Length)
	block.Advance(run.Length)

	after, size := utf8.DecodeRune(line[run.Length:])
	if run.Char != '_' && (isEastAsian(before) || isEastAsian(after)) {
		run.CanOpen = run.CanOpen || size > 0 && !util.IsSpaceRune(after) && !unicode.Is(unicode.Pe, after)
		run.CanClose = run.CanClose || !util.IsSpaceRune(before) && !unicode.Is(unicode.Ps, before)
	}
	// A single tilde marks a range or a tone of voice far more often than a deletion.
	if !run.CanOpen && !run.CanClose || run.Char == '~' && run.Length != 2 {
		return ast.NewTextSegment(run.Segment)
	}
	pc.PushDelimiter(run)
	return run
}

// pairing matches an opening run with a closing one.
type pairing struct {
	meter  *meter
	strike bool
}

func (pairing) IsDelimiter(c byte) bool { return c == '*' || c == '_' || c == '~' }

// CanOpenCloser charges for this candidate and for the runs skipped on the way to it.
func (p pairing) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	const stepsPerRun = 4
	steps := stepsPerRun
	for d := opener.NextDelimiter; d != closer && !d.CanOpen; d = d.NextDelimiter {
		steps += stepsPerRun
	}
	p.meter.spend(steps)
	return opener.Char == closer.Char
}

func (p pairing) OnMatch(level int) ast.Node {
	if p.strike {
		return gfm.NewStrikethrough()
	}
	return ast.NewEmphasis(level)
}

// isEastAsian reports whether r is a CJK letter, or a mark or full-width form
// that is written with them.
func isEastAsian(r rune) bool {
	switch {
	case r >= 0x3001 && r <= 0x33FF, // punctuation, kana, Bopomofo and enclosed forms
		r >= 0xFE10 && r <= 0xFE1F,   // vertical forms
		r >= 0xFE30 && r <= 0xFE6F,   // compatibility and small forms
		r >= 0xFF01 && r <= 0xFFEE,   // full-width and half-width forms
		r >= 0xE0100 && r <= 0xE01EF: // selectors of a Han character's variant
		return true
	}
	return text.IsCJK(r)
}
