// Package dom finds and changes elements in a tree of parsed HTML.
package dom

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// Element makes an element. A child that has a parent is moved, and a nil one is left out.
func Element(name string, children ...*html.Node) *html.Node {
	n := &html.Node{Type: html.ElementNode, Data: name}
	for _, child := range children {
		if child != nil {
			Remove(child)
			n.AppendChild(child)
		}
	}
	return n
}

// Text makes a text node.
func Text(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

// Comment makes a comment.
func Comment(text string) *html.Node { return &html.Node{Type: html.CommentNode, Data: text} }

// Link makes a link.
func Link(address, label string) *html.Node {
	a := Element("a", Text(label))
	SetAttribute(a, "href", address)
	return a
}

// Is reports whether n is an element with one of the names.
func Is(n *html.Node, names ...string) bool {
	return n != nil && n.Type == html.ElementNode && slices.Contains(names, n.Data)
}

// Attribute returns an attribute's value. n may be nil.
func Attribute(n *html.Node, name string) string {
	if n == nil {
		return ""
	}
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func HasAttribute(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

// SetAttribute sets an attribute, or removes it if the value is empty.
func SetAttribute(n *html.Node, name, value string) {
	n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if value != "" {
		n.Attr = append(n.Attr, html.Attribute{Key: name, Val: value})
	}
}

// HasClass reports whether n has one of the classes.
func HasClass(n *html.Node, names ...string) bool {
	for class := range strings.FieldsSeq(Attribute(n, "class")) {
		if slices.Contains(names, class) {
			return true
		}
	}
	return false
}

// Style returns a property of an element's own style, in lower case.
func Style(n *html.Node, property string) (value string) {
	for declaration := range strings.SplitSeq(Attribute(n, "style"), ";") {
		name, given, _ := strings.Cut(declaration, ":")
		if strings.TrimSpace(name) == property {
			value = strings.ToLower(strings.TrimSpace(given))
		}
	}
	return value
}

// Find returns the first element below n that has one of the names, or nil.
func Find(n *html.Node, names ...string) *html.Node {
	for below := range n.Descendants() {
		if Is(below, names...) {
			return below
		}
	}
	return nil
}

// FindClass returns the first element below n that has one of the classes, or nil.
func FindClass(n *html.Node, names ...string) *html.Node {
	for below := range n.Descendants() {
		if HasClass(below, names...) {
			return below
		}
	}
	return nil
}

// FindAll returns the elements below n that have one of the names.
func FindAll(n *html.Node, names ...string) (found []*html.Node) {
	for below := range n.Descendants() {
		if Is(below, names...) {
			found = append(found, below)
		}
	}
	return found
}

// Within reports whether n lies in an element with one of the names.
func Within(n *html.Node, names ...string) bool {
	for above := range n.Ancestors() {
		if Is(above, names...) {
			return true
		}
	}
	return false
}

// NextElement returns the next sibling that is an element, or nil.
func NextElement(n *html.Node) *html.Node {
	for n = n.NextSibling; n != nil && n.Type != html.ElementNode; {
		n = n.NextSibling
	}
	return n
}

// TextOf returns the text below n.
func TextOf(n *html.Node) string {
	var text strings.Builder
	for below := range n.Descendants() {
		if below.Type == html.TextNode {
			text.WriteString(below.Data)
		}
	}
	return text.String()
}

// LineOf returns the text below n on one line. n may be nil.
func LineOf(n *html.Node) string {
	if n == nil {
		return ""
	}
	var line strings.Builder
	for below := range n.Descendants() {
		if below.Type == html.TextNode {
			line.WriteString(below.Data)
		} else if Is(below, "br", "p", "div") {
			line.WriteString(" ")
		}
	}
	return strings.Join(strings.Fields(line.String()), " ")
}

// IsBlank reports whether there is no text below n but spaces.
func IsBlank(n *html.Node) bool {
	for below := range n.Descendants() {
		if below.Type == html.TextNode && strings.TrimSpace(below.Data) != "" {
			return false
		}
	}
	return true
}

// JoinTexts makes one node of each run of texts among the children of n.
func JoinTexts(n *html.Node) {
	for first := n.FirstChild; first != nil; first = first.NextSibling {
		if first.Type != html.TextNode {
			continue
		}
		parts := []string{first.Data}
		for next := first.NextSibling; next != nil && next.Type == html.TextNode; next = first.NextSibling {
			parts = append(parts, next.Data)
			Remove(next)
		}
		first.Data = strings.Join(parts, "")
	}
}

// Children returns the children of n, in a list that changes to the tree leave alone. n may be nil.
func Children(n *html.Node) []*html.Node {
	if n == nil {
		return nil
	}
	return slices.Collect(n.ChildNodes())
}

// Walk visits the elements below root, parents first. visit may change the tree; what it removes is not entered.
func Walk(root *html.Node, visit func(n *html.Node)) {
	for _, n := range Children(root) {
		if n.Type != html.ElementNode || n.Parent != root {
			continue
		}
		visit(n)
		if n.Parent != nil {
			Walk(n, visit)
		}
	}
}

// Remove takes n out of its tree, if it is in one. n may be nil.
func Remove(n *html.Node) {
	if n != nil && n.Parent != nil {
		n.Parent.RemoveChild(n)
	}
}

// Replace puts nodes in the place of old.
func Replace(old *html.Node, with ...*html.Node) {
	for _, n := range with {
		Remove(n)
		old.Parent.InsertBefore(n, old)
	}
	Remove(old)
}

// Unwrap puts an element's children in its place.
func Unwrap(n *html.Node) { Replace(n, Children(n)...) }

// Become gives n another name and other children, and takes its attributes away.
func Become(n *html.Node, name string, children ...*html.Node) {
	holder := Element(name, children...)
	for _, child := range Children(n) {
		Remove(child)
	}
	n.Data, n.DataAtom, n.Attr = name, 0, nil
	for _, child := range Children(holder) {
		Remove(child)
		n.AppendChild(child)
	}
}

// WrapChildren puts an element between n and its children.
func WrapChildren(n *html.Node, name string) { n.AppendChild(Element(name, Children(n)...)) }
