package importer

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var (
	// rawMarkup matches what a reader would take for markup that has not worked.
	rawMarkup = regexp.MustCompile(strings.Join([]string{
		`\{\{[<%].{0,60}`, `\{%-?\s.{0,60}`, `\{\{\s*(?:site|page)\..{0,60}`, `\{::?\s*[.#a-z].{0,60}\}`, // templates
		`\{\{ \w+\(.{0,60}`, `!\[\[.{0,60}`, `\[\[[^\[\],\d]+\]\]`, // other dialects
		`\{\{\s.{0,60}`, `.{0,40}%\}`, `<(?:p|div|span|br|font|img)/?>`, `&(?:amp|nbsp|lt|gt|quot);`,
		`(?m:^#{2,6}[^#\s].{0,60})`, `(?m:\]\($)`,
		`\[/[a-z][\w-]*\]`, `\[[a-z][\w-]* [\w-]+=["'\w].{0,60}`, // shortcodes
		`</[a-z][\w-]*>`, `<[a-z][\w-]* [\w-]+=["'].{0,60}`, `<!--.{0,60}`, // HTML
		`!?\[[^\[\]]{0,80}\]\([^()]*[./][^()]*\)`, "```.{0,60}", `\*\*[^*\s][^*]{0,80}\*\*`, `\[\^\w+\]`, // Markdown
		`\$\$.{0,60}`, `\\(?:begin|frac|mathbf|text)\{.{0,60}`, // TeX
	}, "|"))
	templateComment = regexp.MustCompile(`\{%-?\s*(comment|#)|\{::comment\}|\{\{[<%]\s*comment|\{#`)

	literalElements = []string{"code", "pre", "kbd", "samp", "math"}
)

// findLeftovers reports the markup that a rendered post would show its readers, whichever reader has left it.
func findLeftovers(p *pending) {
	const mostReported = 10
	original := p.text.Original
	for _, problem := range p.post.Problems {
		start, _, _ := strings.Cut(strings.Trim(problem.Source, "$ \n"), "\n")
		p.lose(original.LineOf(start), "the formula %.60q shows its source: %v", problem.Source, problem.Fault)
	}
	for _, raw := range rawMarkup.FindAllString(prose(p.post.HTML), mostReported) {
		p.lose(original.LineOf(raw, raw[:min(len(raw), 8)]), "it shows raw markup: %.60s", raw)
	}
}

func showsTemplateComment(rendered string) bool { return templateComment.MatchString(prose(rendered)) }

// prose returns the text of some HTML outside code and formulas, each piece on a line of its own.
func prose(rendered string) string {
	var out strings.Builder
	tokens, depth := html.NewTokenizer(strings.NewReader(rendered)), 0
	for {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return out.String()
		case html.TextToken:
			if depth == 0 {
				out.Write(tokens.Text())
				out.WriteByte('\n')
			}
		case html.StartTagToken, html.EndTagToken:
			name, _ := tokens.TagName()
			if !slices.Contains(literalElements, string(name)) {
				continue
			}
			if kind == html.StartTagToken {
				depth++
			} else {
				depth--
			}
		default:
		}
	}
}
