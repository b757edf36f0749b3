package mathml

// drawn gives the classes of lines that MathML Core has no element for.
var drawn = map[token]string{
	`\boxed`: "boxed", `\overline`: "overline", `\underline`: "underline", `\underbar`: "underline",
	`\cancel`: "cancel", `\bcancel`: "bcancel", `\xcancel`: "xcancel", `\sout`: "sout",
}

var overlaps = map[token]string{`\mathllap`: "llap", `\mathclap`: "clap", `\mathrlap`: "rlap"}

// box reads a command that frames, hides or moves its argument.
func (p *parser) box(name token) *node {
	if drawn[name] != "" {
		return row(p.argument(name)).withClass(drawn[name])
	}
	if overlaps[name] != "" {
		return element("mpadded", row(p.argument(name)).withClass(overlaps[name])).with("width", "0")
	}
	switch name {
	case `\phantom`:
		return element("mphantom", p.argument(name))
	case `\hphantom`:
		return element("mpadded", element("mphantom", p.argument(name))).with("height", "0").with("depth", "0")
	case `\vphantom`:
		return element("mpadded", element("mphantom", p.argument(name))).with("width", "0")
	case `\smash`:
		return p.smash(name)
	case `\raisebox`:
		shift := p.length(name)
		return raised(p.textArgument(name, usual), shift)
	case `\raise`:
		shift := p.length(name)
		return raised(p.argument(name), shift)
	case `\lower`:
		shift := p.length(name)
		return raised(p.argument(name), -shift)
	case `\rule`:
		return p.rule(name)
	case `\bbox`:
		p.rawOption()
		return row(p.argument(name)).withClass("shaded")
	case `\colorbox`:
		colour := p.colour(name)
		return coloured(row(p.textArgument(name, usual)).withClass("shaded"), colour)
	case `\fcolorbox`:
		colour := p.colour(name)
		p.colour(name)
		return coloured(row(p.textArgument(name, usual)).withClass("boxed"), colour)
	}
	return nil
}

func (p *parser) smash(name token) *node {
	option, _ := p.rawOption()
	side := join(option)
	n := element("mpadded", p.argument(name))
	if side != "b" {
		n.with("height", "0")
	}
	if side != "t" {
		n.with("depth", "0")
	}
	return n
}

// raised moves content up, and makes room for it with an empty space of that height.
func raised(content *node, shift float64) *node {
	room := element("mspace").with("height", em(shift+0.8, maxHeight+0.8))
	if shift < 0 {
		room = element("mspace").with("depth", em(0.2-shift, maxHeight+0.2))
	}
	return row(element("mpadded", content).with("voffset", em(shift, maxHeight)), room)
}

func (p *parser) rule(name token) *node {
	option, _ := p.rawOption()
	shift, _ := parseLength(join(option))
	width := max(0, p.length(name))
	height := max(0, p.length(name))
	n := element("mspace").with("width", em(width, maxWidth)).with("height", em(height, maxHeight)).withClass("rule")
	if shift != 0 {
		return raised(n, shift)
	}
	return n
}
