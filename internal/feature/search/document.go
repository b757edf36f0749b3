package search

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"plaza/internal/core/markdown"
	"plaza/internal/core/terms"
	"plaza/internal/feature/post"
	"plaza/internal/feature/search/internal/store"
	"plaza/internal/infra/index"
)

// A sign in front sets these apart from the terms of a text, and from each other.
const (
	inTitle  = "^" // a term, as part of a title
	startsBy = ">" // the start of a title or of a name
	named    = "=" // a whole name or title
	tagged   = "#" // a tag
)

func postDoc(p store.PostsRow) index.Doc {
	title := strings.Fields(terms.Document(p.Title))
	labels := append(prefixLabels(spelling(p.Title)), titleLabel(p.Title))
	for tag := range strings.FieldsFuncSeq(p.Tags, func(r rune) bool { return r == ',' }) {
		labels = append(labels, tagLabel(tag))
	}
	return index.Doc{
		ID: p.ID, Version: p.Version, Labels: strings.Join(labels, " "),
		Title: strings.Join(slices.Concat(title, signed(inTitle, title)), " "), Tags: terms.Document(p.Tags),
		Summary: terms.Document(p.Summary), Body: terms.Document(markdown.PlainText(p.Body)),
	}
}

func personDoc(p store.PeopleRow) index.Doc {
	labels := []string{named + spelling(p.Username), named + spelling(p.DisplayName)}
	for _, tail := range nameTails(p.Username, p.DisplayName) {
		labels = append(labels, prefixLabels(tail)...)
	}
	slices.Sort(labels)
	return index.Doc{
		ID: p.ID, Version: p.Version, Labels: strings.Join(slices.Compact(labels), " "),
		Title: terms.Document(p.Username + " " + p.DisplayName), Body: terms.Document(p.Bio),
	}
}

func signed(sign string, plain []string) []string {
	out := make([]string, len(plain))
	for i, term := range plain {
		out[i] = sign + term
	}
	return out
}

func tagLabel(tag string) string     { return tagged + digest(post.TagKey(tag)) }
func titleLabel(title string) string { return named + digest(spelling(title)) }

// digest stands for text that may be long, or hold any character.
func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:8])
}

// spelling is the form in which titles and names are compared by prefix.
func spelling(s string) string { return strings.Join(terms.Words(s), "_") }

// nameTails spells each name from each of its words on, so that "che" finds Amy Chen.
func nameTails(names ...string) (tails []string) {
	for _, name := range names {
		words := terms.Words(name)
		for i := range words {
			tails = append(tails, strings.Join(words[i:], "_"))
		}
	}
	return tails
}

// prefixLabels returns the indexed prefixes of a spelling, the shortest first.
// A few letters in, a prefix is rare enough that not every length is needed:
// the last label finds the candidates, and their own text decides.
func prefixLabels(normalized string) (labels []string) {
	const everyUpTo, thenEvery, longest = 8, 4, 32
	chars := []rune(normalized)
	for n := 1; n <= min(len(chars), longest); n++ {
		if n <= everyUpTo || n%thenEvery == 0 {
			labels = append(labels, startsBy+string(chars[:n]))
		}
	}
	return labels
}

// prefixLabel returns the label of all that starts with a spelling, which is not empty.
func prefixLabel(normalized string) string {
	labels := prefixLabels(normalized)
	return labels[len(labels)-1]
}
