package mathml

var accents = map[token]string{
	`\hat`: "ˆ", `\check`: "ˇ", `\tilde`: "˜", `\acute`: "´", `\grave`: "`", `\dot`: "˙", `\ddot`: "¨",
	`\dddot`: "\u20db", `\ddddot`: "\u20dc", `\breve`: "˘", `\bar`: "¯", `\vec`: "\u20d7", `\mathring`: "˚",
}

// A wideMark stretches over or under its base.
type wideMark struct {
	text     string
	under    bool
	labelled bool // a script goes beyond the mark
}

var wideMarks = map[token]wideMark{
	`\widehat`:             {text: "\u0302"},
	`\widetilde`:           {text: "\u0303"},
	`\widecheck`:           {text: "\u030c"},
	`\overrightarrow`:      {text: "→"},
	`\overleftarrow`:       {text: "←"},
	`\overleftrightarrow`:  {text: "↔"},
	`\Overrightarrow`:      {text: "⇒"},
	`\overrightharpoon`:    {text: "⇀"},
	`\overleftharpoon`:     {text: "↼"},
	`\overparen`:           {text: "⏜"},
	`\wideparen`:           {text: "⏜"},
	`\overgroup`:           {text: "⏠"},
	`\overbrace`:           {text: "⏞", labelled: true},
	`\overbracket`:         {text: "⎴", labelled: true},
	`\underrightarrow`:     {text: "→", under: true},
	`\underleftarrow`:      {text: "←", under: true},
	`\underleftrightarrow`: {text: "↔", under: true},
	`\utilde`:              {text: "\u0330", under: true},
	`\underparen`:          {text: "⏝", under: true},
	`\undergroup`:          {text: "⏡", under: true},
	`\underbrace`:          {text: "⏟", under: true, labelled: true},
	`\underbracket`:        {text: "⎵", under: true, labelled: true},
}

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
		return element("mover", p.argument(name), leaf("mo", accent).with("stretchy", "false")).with("accent", "true")
	case isWide:
		return mark.on(p.argument(name))
	case isArrow:
		under := p.option()
		over := p.argument(name)
		if under != nil {
			under = arrowLabel(under)
		}
		return stack(stretchy(arrow).as(relation), under, arrowLabel(over))
	case name == `\overset`, name == `\stackrel`, name == `\underset`:
		return p.stacked(name)
	}
	return nil
}

func (m wideMark) on(base *node) *node {
	tag, attribute := "mover", "accent"
	if m.under {
		tag, attribute = "munder", "accentunder"
	}
	n := element(tag, base, stretchy(m.text)).with(attribute, "true")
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
