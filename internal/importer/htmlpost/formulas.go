package htmlpost

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
	"plaza/internal/core/richtext"
)

var (
	typesetter = regexp.MustCompile(`(?i)mathjax|katex`)
	delimited  = regexp.MustCompile(`(?s)\$\$(.+?)\$\$|\\\[(.+?)\\\]|(\\begin\{(?:align|equation|gather)\*?\}.+?` +
		`\\end\{(?:align|equation|gather)\*?\})|\\\((.+?)\\\)|\$([^\s$](?:[^$]*[^\s$\\])?)\$`)
	texCommand = regexp.MustCompile(`\\(?:d?frac|sqrt|sum|prod|int|lim|infty|partial|nabla|cdot|times|approx|[lgn]eq|` +
		`math[a-z]{2,4}|text|left|begin|hat|vec|alpha|beta|gamma|[dD]elta|epsilon|theta|lambda|mu|pi|sigma|phi|omega)` +
		`(?:[^a-zA-Z]|$)`)
)

// LoadsTeX reports whether some code loads MathJax or KaTeX.
func LoadsTeX(code string) bool { return typesetter.MatchString(code) }

// Formula returns an element that is written as a formula.
func Formula(tex string, display bool) *html.Node {
	n := dom.Element("script", dom.Text(tex))
	dom.SetAttribute(n, "type", "math/tex")
	if display {
		dom.SetAttribute(n, "type", "math/tex; mode=display")
	}
	return n
}

// formulas finds the TeX that a script typeset in the reader's browser.
func (p *Post) formulas(parent *html.Node) {
	if dom.Is(parent, "pre", "code", "kbd", "tt", "samp", "script") || richtext.IsFormula(parent) {
		return
	}
	for n := parent.FirstChild; n != nil; {
		if n.Type != html.TextNode {
			p.formulas(n)
			n = n.NextSibling
			continue
		}
		// A formula may go on over line breaks.
		var run []*html.Node
		var text strings.Builder
		for ; n != nil && (n.Type == html.TextNode || dom.Is(n, "br")); n = n.NextSibling {
			run = append(run, n)
			if n.Type == html.TextNode {
				text.WriteString(n.Data)
			} else {
				text.WriteString(lineBreak)
			}
		}
		parts := p.splitFormulas(text.String())
		if parts == nil {
			continue
		}
		dom.Replace(run[0], parts...)
		for _, old := range run {
			dom.Remove(old)
		}
	}
}

// lineBreak stands for a <br>. No parsed text has it.
const lineBreak = "\x00"

// splitFormulas returns a text as nodes, or nil if it has no formula.
func (p *Post) splitFormulas(text string) (parts []*html.Node) {
	if !strings.ContainsAny(text, `$\`) {
		return nil
	}
	copied := 0
	copyUpTo := func(end int) {
		for i, line := range strings.Split(text[copied:end], lineBreak) {
			if i > 0 {
				parts = append(parts, dom.Element("br"))
			}
			parts = append(parts, dom.Text(line))
		}
	}
	for _, match := range delimited.FindAllStringSubmatchIndex(text, -1) {
		group := 1
		for match[2*group] < 0 {
			group++
		}
		tex := strings.ReplaceAll(text[match[2*group]:match[2*group+1]], lineBreak, "\n")
		isPrice := match[1] < len(text) && '0' <= text[match[1]] && text[match[1]] <= '9' && text[match[0]] == '$'
		if isPrice || strings.TrimSpace(tex) == "" || !p.TeX && !texCommand.MatchString(tex) {
			continue
		}
		copyUpTo(match[0])
		const lastDisplayed = 3
		parts = append(parts, Formula(tex, group <= lastDisplayed))
		copied = match[1]
	}
	if parts != nil {
		copyUpTo(len(text))
	}
	return parts
}
