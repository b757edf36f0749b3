package mathml

import (
	"iter"
	"strconv"
	"strings"
)

// numbering holds the numbers and tags of a document's equations.
type numbering struct {
	labels  map[string]string // the number or tag that each \label stands for
	tags    map[string]bool   // those that the author chose, which the count skips
	counted []string          // the labels that were given a number, in order
	last    int
}

func (n *numbering) reserve(tag string) {
	if n.tags == nil {
		n.tags = map[string]bool{}
	}
	n.tags[tag] = true
}

func (n *numbering) define(label, shown string) {
	if n.labels == nil {
		n.labels = map[string]string{}
	}
	n.labels[label] = shown
}

func (n *numbering) next() string {
	n.last++
	for n.tags[strconv.Itoa(n.last)] {
		n.last++
	}
	return strconv.Itoa(n.last)
}

// ReadLabels lets a formula refer to a later one, and keeps an equation from taking the number of a later \tag. Call
// it before Convert, with the source of each formula and whether it is displayed. Without a \label it parses nothing.
func (c *Converter) ReadLabels(formulas iter.Seq2[string, bool]) {
	labelled := false
	for tex := range formulas {
		labelled = labelled || strings.Contains(tex, `\label`)
	}
	if !labelled {
		return
	}
	var ahead Converter
	for tex, display := range formulas {
		_, _, _ = ahead.read(tex, display) // Convert reports the same errors
	}
	// Only now are all the tags known, so the count starts again.
	found := numbering{labels: ahead.numbers.labels, tags: ahead.numbers.tags}
	for _, label := range ahead.numbers.counted {
		found.define(label, found.next())
	}
	c.numbers = numbering{labels: found.labels, tags: found.tags}
}

// Number returns the number or tag of the equation with a label, without parentheses.
func (c *Converter) Number(label string) (number string, ok bool) {
	number, ok = c.numbers.labels[label]
	return number, ok
}
