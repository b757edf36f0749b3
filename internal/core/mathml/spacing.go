package mathml

// gap is the space on either side of an atom, in eighteenths of an em.
type gap struct{ left, right int8 }

var usualGaps = [blank + 1]gap{large: {3, 3}, binary: {4, 4}, relation: {5, 5}, punctuation: {0, 3}}

// unknownGap is for an operator whose spacing must always be stated.
var unknownGap = gap{-1, -1}

// edge stands for the missing neighbour at either end of a row.
const edge = blank

// space applies TeX's rules of spacing to a row. An operator is told its spacing where a browser would choose
// another, and anything else gets spaces beside it.
func space(atoms []*node, s style) []*node {
	out := make([]*node, 0, len(atoms))
	before := edge
	for i, atom := range atoms {
		if atom.role == blank {
			out = append(out, atom)
			continue
		}
		after := roleAfter(atoms[i+1:])
		r := atom.role
		if r == binary && !isInfix(before, after) {
			r = ordinary
		}
		g := gapBetween(before, r, after, s)
		before = r

		operator := atom.operator()
		if operator != nil {
			if g != operator.spaced {
				operator.with("lspace", eighteenths(g.left)).with("rspace", eighteenths(g.right))
				operator.spaced = g
			}
			out = append(out, atom)
			continue
		}
		if g.left > 0 {
			out = append(out, gapOf(float64(g.left)/18))
		}
		out = append(out, atom)
		if g.right > 0 {
			out = append(out, gapOf(float64(g.right)/18))
		}
	}
	return out
}

func eighteenths(n int8) string { return em(float64(n)/18, 1) }

func roleAfter(atoms []*node) role {
	for _, atom := range atoms {
		if atom.role != blank {
			return atom.role
		}
	}
	return edge
}

// isInfix reports whether a + between these neighbours adds, rather than being a sign.
func isInfix(before, after role) bool {
	return (before == ordinary || before == closing) && after != relation && after != closing && after != punctuation
}

func gapBetween(before, r, after role, s style) gap {
	var g gap
	switch {
	case before == edge && after == edge:
		return g
	case r == function:
		if before == ordinary || before == closing {
			g.left = 3
		}
		if after == ordinary || after == function || after == binary {
			g.right = 3
		}
		return g
	case s >= scriptStyle && r != large:
		return g
	}
	g = usualGaps[r]
	if r == relation && (before == relation || before == opening) {
		g.left = 0
	}
	if r == relation && (after == relation || after == closing || after == punctuation) {
		g.right = 0
	}
	return g
}
