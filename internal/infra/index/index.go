// Package index says what a search index does; its subpackages are the engines.
//
// An index is derived data. One that is missing, damaged or of another format
// starts again empty, and says that it is incomplete until it has been rebuilt.
// It knows nothing of language: it is given terms, which hold no white space,
// quotes, backslashes or capitals, and no ASCII signs but those in Signs.
package index

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"plaza/internal/core/id"
)

// Signs are the ASCII characters that a term may hold besides letters and digits.
const Signs = "+#^=>_~@"

// Kind names a collection of documents.
type Kind string

// The collections.
const (
	Posts  Kind = "posts"
	People Kind = "people"
)

// How many times a term counts in each field.
const (
	TitleWeight   = 5
	TagsWeight    = 4
	SummaryWeight = 2
	BodyWeight    = 1
)

// ErrReplaced says that the index started again during a rebuild.
var ErrReplaced = errors.New("the search index was replaced while it was being rebuilt")

// Reader is the part of an index that answers queries.
type Reader interface {
	// Count says how many documents hold each term, counting no further than most.
	Count(ctx context.Context, kind Kind, terms []string, most int) ([]Term, error)
	// Search returns the best documents first, and the newest first among equals.
	Search(ctx context.Context, kind Kind, q Query) ([]Match, error)
	// Known picks, from hundreds of terms of the letters a to z, those that documents
	// hold. It may add some that they once held.
	Known(ctx context.Context, kind Kind, words []string) ([]string, error)
}

// Index finds documents by their terms. Any number of goroutines and processes
// may use the same one.
type Index interface {
	Reader

	// Put stores documents durably, except those of which it holds a later
	// version. Each id may appear once.
	Put(ctx context.Context, kind Kind, docs []Doc) error
	// Rebuild calls fill, which must Put everything. Meanwhile searches and other
	// Puts go on, and what was stored before yields to any version. Afterwards
	// whatever nobody has Put since the start is dropped.
	Rebuild(ctx context.Context, fill func() error) error
	// State is cheap enough to ask before every search.
	State(ctx context.Context) (State, error)
	// Close releases what the index has opened.
	Close() error
}

// State describes an index as a whole.
type State struct {
	// Complete says that a rebuild has finished since the index was made.
	Complete bool
	// Edition is different after every write, and in an index that starts again.
	Edition int64
}

// Position says how far one index has followed another, in the other's editions:
// that of the rebuild it started from, and that of the last change it has.
type Position struct{ Rebuilt, Edition int64 }

// Doc is one version of a document. Each field holds terms with spaces between
// them. A Doc without any removes the document, and keeps older versions out.
type Doc struct {
	ID      id.ID
	Version int64

	Title, Tags, Summary, Body string
	// Labels can be asked for, but count for nothing in a ranking. No label is
	// spelt like a term of the other fields.
	Labels string
}

// Empty reports whether the document has no terms.
func (d Doc) Empty() bool { return d == Doc{ID: d.ID, Version: d.Version} }

// Term is a term with the number of documents that hold it.
type Term struct {
	Text string
	Docs int
}

// Query asks for the documents that have a member of each group of Labels, and of
// each group of Terms. There is at least one group, and none is empty.
type Query struct {
	Labels, Terms [][]string
	// Rank orders the documents by BM25; without it the newest come first. It
	// holds at least one whole group of Terms. An engine that keeps no counts of
	// its own weighs the terms by those given here.
	Rank []Term
	// Limit bounds the work: only this many of the newest matches are ranked.
	Limit int
}

// All returns the groups that ask for every one of some terms.
func All(terms ...string) [][]string {
	return slices.Collect(slices.Chunk(terms, 1))
}

// Texts returns the terms without their counts.
func Texts(terms []Term) []string {
	texts := make([]string, len(terms))
	for i, term := range terms {
		texts[i] = term.Text
	}
	return texts
}

// Match is a document with its score, which compares only to those of the same engine and Rank.
type Match struct {
	ID    id.ID
	Score float64
}

// Best sorts matches into the order of a search.
func Best(matches []Match) []Match {
	slices.SortFunc(matches, func(a, b Match) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return cmp.Compare(b.ID, a.ID)
	})
	return matches
}

// IDs returns the matches without their scores.
func IDs(matches []Match) []id.ID {
	return id.Map(matches, func(m Match) id.ID { return m.ID })
}
