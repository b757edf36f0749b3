package mathml

var accents = map[token]string{
	`\hat`: "ˆ", `\check`: "ˇ", `\tilde`: "˜", `\acute`: "´", `\grave`: "`", `\dot`: "˙", `\ddot`: "¨",
	`\dddot`: "˙˙˙", `\ddddot`: "˙˙˙˙", `\breve`: "˘", `\bar`: "¯", `\vec`: "→", `\mathring`: "˚",
	`\widetilde`: "˜", `\widecheck`: "ˇ",
}

// A wideMark stretches over or under its base.
type wideMark struct {
	text     string
	under    bool
	labelled bool // a script goes beyond the mark
}

var wideMarks = map[token]wideMark{
	`\widehat`:             {text: "\u0302"},
	`\overrightarrow`:      {text: "\u20d7"},
	`\overleftarrow`:       {text: "\u20d6"},
	`\overleftrightarrow`:  {text: "\u20e1"},
	`\Overrightarrow`:      {text: "⇒"},
	`\overrightharpoon`:    {text: "\u20d1"},
	`\overleftharpoon`:     {text: "\u20d0"},
	`\overparen`:           {text: "⏜"},
	`\wideparen`:           {text: "⏜"},
	`\overgroup`:           {text: "⏠"},
	`\overbrace`:           {text: "⏞", labelled: true},
	`\overbracket`:         {text: "⎴", labelled: true},
	`\underrightarrow`:     {text: "→", under: true},
	`\underleftarrow`:      {text: "←", under: true},
	`\underleftrightarrow`: {text: "↔", under: true},
	`\utilde`:              {text: "~", under: true},
	`\underparen`:          {text: "⏝", under: true},
	`\undergroup`:          {text: "⏡", under: true},
	`\underbrace`:          {text: "⏟", under: true, labelled: true},
	`\underbracket`:        {text: "⎵", under: true, labelled: true},
}

// shortArrows are for a base that is narrower than the shortest arrow that stretches.
var shortArrows = map[token]string{`\overrightarrow`: "→", `\overleftarrow`: "←"}

var longArrows = map[token]string{
	`\xrightarrow`: "→", `\xleftarrow`: "←", `\xleftrightarrow`: "↔", `\xRightarrow`: "⇒", `\xLeftarrow`: "⇐",
	`\xLeftrightarrow`: "⇔", `\xmapsto`: "↦", `\xhookrightarrow`: "↪", `\xhookleftarrow`: "↩",
	`\xtwoheadrightarrow`: "↠", `\xtwoheadleftarrow`: "↞", `\xrightharpoonup`: "⇀", `\xrightharpoondown`: "⇁",
	`\xleftharpoonup`: "↼", `\xleftharpoondown`: "↽", `\xrightleftharpoons`: "⇌", `\xleftrightharpoons`: "⇋",
	`\xtofrom`: "⇄", `\xlongequal`: "=",
}

// decoration reads a command that sets something over or under its argument.
func (p *parser) decoration(name token) *node {
	accent, isAccent := accents[name]
	mark, isWide := wideMarks[name]
	arrow, isArrow := longArrows[name]
	switch {
	case isAccent:
		return accented(name, p.argument(name), accent)
	case isWide:
		base := p.argument(name)
		if shortArrows[name] != "" && base.characters() == 1 {
			return accented(`\vec`, base, shortArrows[name])
		}
		return mark.on(base)
	case isArrow:
		under := p.option()
		over := p.argument(name)
		if under != nil {
			under = arrowLabel(under)
		}
		return stack(stretchy(arrow).withClass("long").as(relation), under, arrowLabel(over))
	case name == `\overset`, name == `\stackrel`, name == `\underset`:
		return p.stacked(name)
	}
	return nil
}

func accented(command token, base *node, accent string) *node {
	mark := leaf("mo", accent).with("stretchy", "false")
	switch command {
	case `\vec`:
		mark.withClass("vec").with("lspace", "0").with("rspace", "0")
	case `\widetilde`, `\widecheck`:
		// Chromium cannot stretch these two, so the style sheet widens them.
		switch base.characters() {
		case 0, 1:
			mark.withClass("wide1")
		case 2:
			mark.withClass("wide2")
		default:
			mark.withClass("wide3")
		}
	}
	return element("mover", base, mark).with("accent", "true")
}

func (m wideMark) on(base *node) *node {
	tag, attribute := "mover", "accent"
	if m.under {
		tag, attribute = "munder", "accentunder"
	}
	mark := stretchy(m.text)
	if symbols[token(m.text)].role == relation {
		mark.withClass("long")
	}
	n := element(tag, base, mark).with(attribute, "true")
	if m.labelled {
		n = row(n)
		n.limits = stacked
	}
	return n
}

// arrowLabel makes the arrow a little longer than its label.
func arrowLabel(label *node) *node {
	return row(gapOf(0.5), label, gapOf(0.5))
}

func (p *parser) stacked(name token) *node {
	label := p.argument(name)
	base := p.argument(name).unwrapped()
	var n *node
	if name == `\underset` {
		n = stack(base, label, nil)
	} else {
		n = stack(base, nil, label)
	}
	if name == `\stackrel` {
		n.role = relation
	}
	// Further scripts go beside the whole.
	n.tag, n.limits = stackedTags[n.tag], beside
	return n
}
