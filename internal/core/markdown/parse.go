package markdown

import (
	"slices"
	"sync"

	"github.com/yuin/goldmark-emoji/definition"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"plaza/internal/core/fault"
)

// grammar is the dialect. Where two parsers share a trigger, the earlier wins.
var grammar = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(inOrder(
			yielding{underlinedHeadings{parser.NewSetextHeadingParser()}},
			yielding{parser.NewThematicBreakParser()},
			yielding{meteredContainer{parser.NewListParser()}},
			parser.NewListItemParser(),
			parser.NewCodeBlockParser(),
			yielding{parser.NewATXHeadingParser()},
			yielding{parser.NewFencedCodeBlockParser()},
			yielding{meteredContainer{parser.NewBlockquoteParser()}},
			yielding{footnoteParser{}},
			yielding{verbatimBlocks{parser.NewHTMLBlockParser()}},
			interrupter{holdingParagraphs{parser.NewParagraphParser()}},
			holdingParagraphs{parser.NewParagraphParser()},
		)...),
		parser.WithInlineParsers(inOrder(
			extension.NewTaskCheckBoxParser(),
			meteredCodeSpans{parser.NewCodeSpanParser()},
			formulaParser{},
			footnoteMarkParser{},
			meteredLinks{parser.NewLinkParser()},
			parser.NewAutoLinkParser(),
			tagParser{parser.NewRawHTMLParser()},
			emphasisParser{},
			urlParser{},
			emojiParser{definition.Github()},
			attributeListParser{},
			emailParser{},
			mentionParser{},
		)...),
		parser.WithParagraphTransformers(inOrder(
			calloutTransformer{},
			meteredDefinitions{parser.LinkReferenceParagraphTransformer},
			meteredTables{extension.NewTableParagraphTransformer()},
		)...),
		parser.WithASTTransformers(inOrder(extension.NewTableASTTransformer())...),
	)
})

func inOrder(values ...any) []util.PrioritizedValue {
	ranked := make([]util.PrioritizedValue, len(values))
	for i, value := range values {
		ranked[i] = util.Prioritized(value, i)
	}
	return ranked
}

// tree is a parsed source.
type tree struct {
	source      []byte
	root        ast.Node
	references  []reference
	footnotes   []*footnote // those that are used, by number
	sections    []section
	anchors     anchors
	mentions    mentions
	formulas    []*formula
	captions    map[string][]captionPart // by the title as it was typed, for those that may hold formulas
	textOnly    bool                     // no HTML will be written
	conversions func() map[*formula]conversion
	prose       func() string
}

// parse returns the tree of a source that is within every limit.
func parse(written string) (parsed *tree, refusal *fault.Error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *fault.Error:
			parsed, refusal = nil, cause
		default:
			panic(cause)
		}
	}()
	source := slices.Clip([]byte(written)) // goldmark appends a newline to code at the very end
	m := &meter{Context: parser.NewContext(), source: source, footnotes: map[string]*footnote{}}
	root := grammar().Parse(mdtext.NewReader(source), parser.WithContext(m))
	m.measure(root, 0)
	parsed = &tree{
		source: source, root: root, references: m.references, anchors: newAnchors(),
		captions: map[string][]captionPart{},
		mentions: mentions{typed: map[string]string{}, byRun: map[string][]candidate{}},
	}
	parsed.conversions = sync.OnceValue(parsed.convertFormulas)
	parsed.prose = sync.OnceValue(textWriter{tree: parsed}.all)
	parsed.survey(m.steps)
	return parsed, nil
}
