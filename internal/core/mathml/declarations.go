package mathml

import "strconv"

// declaration reads a command that shows nothing itself, and reports whether it was one.
func (p *parser) declaration(name token) bool {
	f, isFont := fontSwitches[name]
	if isFont {
		p.scope.font = f
		return true
	}
	switch name {
	case `\tag`:
		p.readTag(name)
	case `\label`:
		p.label = p.word(name)
	case `\color`:
		p.colourSwitch(name)
	case `\require`, `\vspace`, `\cline`, `\leftroot`, `\uproot`:
		p.accept("*")
		p.rawArgument(name)
	case `\nonumber`, `\notag`, `\limits`, `\nolimits`, `\displaylimits`, `\relax`, `\allowbreak`, `\nobreak`,
		`\hfill`, `\hfil`, `\global`, `\protect`, `\centering`, `\/`, `\-`, `\hline`, `\hdashline`:
	default:
		return false
	}
	return true
}

var styles = map[token]style{
	`\displaystyle`: displayStyle, `\textstyle`: textStyle, `\scriptstyle`: scriptStyle,
	`\scriptscriptstyle`: scriptScriptStyle,
}

// sizes are percentages of the surrounding text.
var sizes = map[token]int{
	`\tiny`: 50, `\Tiny`: 60, `\scriptsize`: 70, `\footnotesize`: 80, `\small`: 90, `\normalsize`: 100,
	`\large`: 120, `\Large`: 144, `\LARGE`: 173, `\huge`: 207, `\Huge`: 249,
}

// styleCommand reads a command that sets a style, a size or a colour.
func (p *parser) styleCommand(name token) *node {
	s, isStyle := styles[name]
	size, isSize := sizes[name]
	switch {
	case isStyle:
		outer := p.enter()
		defer p.leave(outer)
		return styled(s, p.cell()...)
	case isSize:
		return p.resized(size, p.cell)
	case name == `\textcolor`:
		colour := p.colour(name)
		return coloured(p.argument(name).unwrapped(), colour)
	}
	return nil
}

// resized sets a size relative to the current one, so that \Huge inside \Huge grows no further.
func (p *parser) resized(size int, content func() []*node) *node {
	outer := p.enter()
	defer p.leave(outer)
	p.scope.size = size
	return element("mstyle", content()...).with("mathsize", strconv.Itoa(100*size/outer.size)+"%")
}
