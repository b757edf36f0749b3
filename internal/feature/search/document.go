package search

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/core/terms"
	"plaza/internal/feature/post"
	"plaza/internal/feature/search/internal/store"
	"plaza/internal/infra/index"
)

// A sign in front sets these apart from the terms of a text, and from each other.
const (
	inTitle  = "^"  // a term, as part of a title
	startsBy = ">"  // the start of a title or of a name
	soundsAs = ">~" // the same in pinyin
	named    = "="  // a whole name or title
	tagged   = "#"  // a tag
	facet    = "@"  // an author, kind, section or period
)

// anyPost is a term of every post, by which they are counted.
const anyPost = "^"

func postDoc(p store.PostsRow) index.Doc {
	if !p.Listed {
		return index.Doc{ID: p.ID, Version: p.Version}
	}
	labels := slices.Concat(startLabels(terms.Words(p.Title)), periodsOf(p.PublishedAt),
		[]string{titleLabel(p.Title), authorLabel(p.AuthorID), kindLabel(p.Kind), sectionLabel(p.Section)})
	for tag := range strings.FieldsFuncSeq(p.Tags, func(r rune) bool { return r == ',' }) {
		labels = append(labels, tagLabel(tag))
	}
	title := strings.Fields(terms.Document(p.Title))
	return index.Doc{
		ID: p.ID, Version: p.Version, Labels: strings.Join(labels, " "),
		Title:   strings.Join(slices.Concat(title, titleTerms(title), terms.Sounds(p.Title)), " "),
		Tags:    strings.Join(append(strings.Fields(terms.Document(p.Tags)), terms.Sounds(p.Tags)...), " "),
		Summary: terms.Document(p.Summary), Body: anyPost + " " + terms.Document(markdown.PlainText(p.Body)),
	}
}

func personDoc(p store.PeopleRow) index.Doc {
	labels := []string{named + spelling(p.Username), named + spelling(p.DisplayName)}
	for _, tail := range nameTails(p.Username, p.DisplayName) {
		labels = append(labels, startLabels(tail)...)
	}
	slices.Sort(labels)
	return index.Doc{
		ID: p.ID, Version: p.Version, Labels: strings.Join(slices.Compact(labels), " "),
		Title: terms.Document(p.Username + " " + p.DisplayName), Body: terms.Document(p.Bio),
	}
}

func tagLabel(tag string) string      { return tagged + digest(post.TagKey(tag)) }
func titleLabel(title string) string  { return named + digest(spelling(title)) }
func authorLabel(author id.ID) string { return facet + "a" + author.String() }
func kindLabel(kind string) string    { return facet + "k" + kind }
func sectionLabel(slug string) string { return facet + "s" + digest(slug) }

// digest stands for text that may be long, or hold any character.
func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:8])
}
