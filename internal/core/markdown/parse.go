package markdown

import (
	"sync"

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
			parser.NewSetextHeadingParser(),
			parser.NewThematicBreakParser(),
			meteredContainer{parser.NewListParser()},
			parser.NewListItemParser(),
			parser.NewCodeBlockParser(),
			parser.NewATXHeadingParser(),
			parser.NewFencedCodeBlockParser(),
			meteredContainer{parser.NewBlockquoteParser()},
			commentParser{parser.NewHTMLBlockParser()},
			parser.NewParagraphParser(),
		)...),
		parser.WithInlineParsers(inOrder(
			extension.NewTaskCheckBoxParser(),
			meteredCodeSpans{parser.NewCodeSpanParser()},
			meteredLinks{parser.NewLinkParser()},
			parser.NewAutoLinkParser(),
			parser.NewRawHTMLParser(),
			emphasisParser{},
			urlParser{},
			emailParser{},
			mentionParser{},
		)...),
		parser.WithParagraphTransformers(inOrder(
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
	root       ast.Node
	usedLabels map[string]bool // of link definitions
}

// parse returns the tree of a source that is within every limit.
func parse(source []byte) (parsed tree, refusal *fault.Error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *fault.Error:
			parsed, refusal = tree{}, cause
		default:
			panic(cause)
		}
	}()
	m := &meter{Context: parser.NewContext(), usedLabels: map[string]bool{}}
	root := grammar().Parse(mdtext.NewReader(source), parser.WithContext(m))
	m.measure(root, 0)
	return tree{root: root, usedLabels: m.usedLabels}, nil
}
