package mathml

import "unicode/utf8"

// role is TeX's class of an atom, which decides the space around it.
type role uint8

const (
	ordinary role = iota
	function      // sin, lim
	large         // ∑, ∫
	binary
	relation
	opening
	closing
	punctuation
	blank // a space, which its neighbours look past
)

// limits says where an atom's scripts go.
type limits uint8

const (
	beside limits = iota
	stackedInDisplay
	stacked
)

// style is TeX's style: how small and how cramped a part is set.
type style uint8

const (
	inherited style = iota
	displayStyle
	textStyle
	scriptStyle
	scriptScriptStyle
)

// node is one MathML element.
type node struct {
	tag    string
	attrs  string // as they are written, each after a space; never from the source
	class  string
	text   string
	kids   []*node
	role   role
	limits limits
	style  style // of the content, if the element sets one
	spaced gap   // for <mo>: the space that a browser gives it unasked
	joins  bool  // an upright letter, which forms a word with its like

	isColoured bool
}

func leaf(tag, text string) *node { return &node{tag: tag, text: text} }

func element(tag string, kids ...*node) *node { return &node{tag: tag, kids: kids} }

func row(kids ...*node) *node { return element("mrow", kids...) }

func (n *node) with(name, value string) *node {
	n.attrs += " " + name + `="` + value + `"`
	return n
}

func (n *node) withClass(name string) *node {
	if n.class != "" {
		n.class += " "
	}
	n.class += "tex-" + name
	return n
}

func (n *node) as(r role) *node {
	n.role = r
	return n
}

func (n *node) isPlainRow() bool { return n.tag == "mrow" && n.attrs == "" && n.class == "" }

func (n *node) isEmpty() bool { return n.isPlainRow() && len(n.kids) == 0 }

// unwrapped returns the only atom of a group, or else the group.
func (n *node) unwrapped() *node {
	for n.isPlainRow() && len(n.kids) == 1 && n.role == ordinary {
		n = n.kids[0]
	}
	return n
}

// characters counts the characters in n, and stops once it has found three.
func (n *node) characters() int {
	count := utf8.RuneCountInString(n.text)
	for i := 0; i < len(n.kids) && count < 3; i++ {
		count += n.kids[i].characters()
	}
	return count
}

// operator returns the <mo> that n is, with or without scripts, or nil.
func (n *node) operator() *node {
	for hasScripts(n.tag) {
		n = n.kids[0]
	}
	if n.tag != "mo" {
		return nil
	}
	return n
}

func hasScripts(tag string) bool {
	switch tag {
	case "msub", "msup", "msubsup", "munder", "mover", "munderover":
		return true
	}
	return false
}

// styled sets content in one of TeX's four styles.
func styled(s style, content ...*node) *node {
	n := element("mstyle", content...)
	n.style = s
	switch s {
	case displayStyle:
		return n.with("displaystyle", "true").with("scriptlevel", "0")
	case scriptStyle:
		return n.with("displaystyle", "false").with("scriptlevel", "1")
	case scriptScriptStyle:
		return n.with("displaystyle", "false").with("scriptlevel", "2")
	}
	return n.with("displaystyle", "false").with("scriptlevel", "0")
}
