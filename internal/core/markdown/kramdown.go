package markdown

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
)

var attributeList = regexp.MustCompile(
	`^\{(?:\.[a-z][^{}\n]*|: ?(?:|toc|no_toc|(?:[.#][a-zA-Z]|[a-z-]+=["'])[^{}\n]*))\}`)

// attributeListParser drops the attribute lists of Jekyll and Hugo, such as {: .center}, which stand on a line of
// their own or after a link. A text may not choose classes or styles, and they are no prose either.
type attributeListParser struct{}

func (attributeListParser) Trigger() []byte { return []byte("{") }

func (attributeListParser) Parse(parent ast.Node, block mdtext.Reader, pc parser.Context) ast.Node {
	const longest = 200
	line, _ := block.PeekLine()
	if len(line) < 2 || line[1] != ':' && line[1] != '.' || parent.Kind() == ast.KindHeading {
		return nil
	}
	m := meterOf(pc)
	number, at := block.Position()
	m.spend(longest)
	length := len(attributeList.Find(line[:min(len(line), longest)]))
	ownLine := at.Start == parent.Lines().At(number).Start && m.endsLine(at.Start+length)
	if length == 0 || !ownLine && (at.Start == 0 || !bytes.ContainsAny(m.source[at.Start-1:at.Start], ")*`")) {
		return nil
	}
	block.Advance(length)
	return ast.NewTextSegment(at.WithStop(at.Start))
}

// isKramdownContents recognises a list of one item above {:toc}, which stands for the contents.
func isKramdownContents(list *ast.List, source []byte) bool {
	if list.ChildCount() != 1 || list.FirstChild().ChildCount() != 1 {
		return false
	}
	lines := list.FirstChild().FirstChild().Lines()
	return lines.Len() == 2 && string(bytes.TrimSpace(lineAt(lines, 1, source))) == "{:toc}"
}
