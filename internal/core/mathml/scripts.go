package mathml

import "strings"

// scripted reads an atom with its subscript, superscript and primes.
func (p *parser) scripted() *node {
	var base *node
	t := p.peek()
	switch {
	case t == "^" || t == "_" || isPrime(t):
		base = row()
	case t.isDigit():
		base = p.number()
	case isWords(t.first()):
		base = p.words()
	default:
		base = p.atom()
	}
	if base == nil {
		return nil
	}

	var sub, sup *node
	primes := 0
	for {
		t = p.peek()
		switch {
		case t == `\limits`:
			p.nextRaw()
			base.limits = stacked
		case t == `\nolimits`:
			p.nextRaw()
			base.limits = beside
		case t == "_" && sub == nil:
			sub = p.argument(p.nextRaw())
		case t == "^" && sup == nil:
			sup = p.argument(p.nextRaw())
		case isPrime(t) && sup == nil:
			p.nextRaw()
			primes++
		case t == "_" || t == "^":
			p.fail(ErrDoubleScript.With("mark", string(t)))
		default:
			return attach(base, sub, withPrimes(primes, sup))
		}
	}
}

func isPrime(t token) bool { return t == "'" || t == "’" || t == "′" }

var primeRuns = strings.NewReplacer("′′′", "‴", "′′", "″")

func withPrimes(count int, sup *node) *node {
	if count == 0 {
		return sup
	}
	marks := leaf("mi", primeRuns.Replace(strings.Repeat("′", count))).withClass("prime")
	if sup == nil {
		return marks
	}
	return row(marks, sup)
}

// attach gives a base its scripts, either of which may be nil.
func attach(base, sub, sup *node) *node {
	var n *node
	switch {
	case sub == nil && sup == nil:
		return base
	case sup == nil:
		n = element("msub", base, sub)
	case sub == nil:
		n = element("msup", base, sup)
	default:
		n = element("msubsup", base, sub, sup)
	}
	n.limits = base.limits
	if base.role != blank {
		n.role = base.role
	}
	if base.limits == stacked && base.tag == "mo" && base.role == large {
		base.with("movablelimits", "false")
	}
	return n
}

// stack sets parts under and over a base, in any style.
func stack(base, under, over *node) *node {
	base.limits = stacked
	return attach(base, under, over)
}

var stackedTags = map[string]string{"msub": "munder", "msup": "mover", "msubsup": "munderover"}
