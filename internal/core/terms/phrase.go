package terms

import (
	"slices"
)

// MaxQuery is the number of a query's terms that count.
const MaxQuery = 64

// Phrase is a query, cut up.
type Phrase struct {
	// Terms are distinct. A character is one only where it stands alone, since pairs say far more.
	Terms []string
	// Parts are what a text needs to match in full.
	Parts []Part
	// Chars are the distinct characters within the pairs.
	Chars []string
}

// Part is a word or a character of a query.
type Part struct {
	// Any of these terms matches it. A character has the pairs on either side, so
	// 露营清单 needs 露营 and 清单, but not the 营清 that only joins them.
	Any []string
	// Word is the word as it was typed, if it has only the letters a to z.
	Word string
	// Half says that it is about half a word: a character, a syllable, or the s of S3.
	Half bool
	// Joint says that it joins letters and digits that were typed as one word.
	Joint bool
}

// Parse cuts up a query.
func Parse(s string) Phrase {
	const scrap = 2 // bytes, as in each half of S3
	var p Phrase
	var joints []string
	scan(s, func(u *unit) bool {
		switch {
		case u.char == 0:
			part := Part{Any: []string{stem(u.word)}}
			if isLatin(u.word) {
				part.Word = string(u.word)
			}
			if u.touches {
				p.Parts[len(p.Parts)-1].Half, part.Half = len(u.before) <= scrap, len(u.word) <= scrap
				p.Parts = append(p.Parts, part, Part{Any: []string{u.joint()}, Joint: true})
				break
			}
			p.Parts = append(p.Parts, part)
			if len(u.before) > 0 {
				joints = append(joints, u.joint()) // words that were typed apart may lie apart
			}
		case u.prev == 0:
			p.Parts = append(p.Parts, Part{Any: []string{string(u.char)}, Half: true})
		default:
			pair, last := string(u.prev)+string(u.char), &p.Parts[len(p.Parts)-1]
			if last.Any[0] == string(u.prev) {
				last.Any = nil // it does not stand alone after all
			}
			last.Any = appendNew(last.Any, pair)
			p.Parts = append(p.Parts, Part{Any: []string{pair}, Half: true})
			p.Chars = appendNew(appendNew(p.Chars, string(u.prev)), string(u.char))
		}
		return true
	})
	p = p.withParts(p.Parts)
	for _, joint := range joints {
		if len(p.Terms) < MaxQuery {
			p.Terms = appendNew(p.Terms, joint)
		}
	}
	return p
}

// withParts returns the phrase with other parts, as many as its terms have room for.
func (p Phrase) withParts(parts []Part) Phrase {
	p.Terms = slices.Clone(p.Terms)
	for i, part := range parts {
		more := p.Terms
		for _, term := range part.Any {
			more = appendNew(more, term)
		}
		if len(more) > MaxQuery {
			parts = parts[:i]
			break
		}
		p.Terms = more
	}
	p.Parts = parts
	return p
}

// widened is withParts for parts that allow more than the phrase's own. If they
// do not all fit, the phrase stays as it is.
func (p Phrase) widened(parts []Part) Phrase {
	wider := p.withParts(parts)
	if len(wider.Parts) < len(parts) {
		return p
	}
	return wider
}

func appendNew(list []string, s string) []string {
	if slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}
