package postgres

import (
	"fmt"
	"strconv"
	"strings"

	"plaza/internal/infra/index"
)

// PostgreSQL's limits on a tsvector.
const (
	maxPosition = 1<<14 - 1
	maxVector   = 1<<20 - 1 // bytes, of which each lexeme takes up to 5 more than its text
)

// lexeme is a term as PostgreSQL reads it. The kinds share one GIN index, in
// which a sign keeps their terms apart.
func lexeme(kind index.Kind, term string) string {
	if kind == index.People {
		term = "%" + term
	}
	return "'" + strings.ReplaceAll(strings.ReplaceAll(term, `\`, `\\`), "'", "''") + "'"
}

// vector returns a document as a tsvector, and its length in terms. No query
// asks for a phrase, so each term's one position holds its weighted frequency.
// Terms that come after the vector is full are left out.
func vector(kind index.Kind, doc index.Doc) (tsvector string, length int64) {
	frequencies, size := map[string]int{}, 0
	for _, field := range []struct {
		terms  string
		weight int
	}{
		{doc.Labels, 1}, {doc.Title, index.TitleWeight}, {doc.Tags, index.TagsWeight},
		{doc.Summary, index.SummaryWeight}, {doc.Body, index.BodyWeight},
	} {
		for term := range strings.FieldsSeq(field.terms) {
			length++
			if frequencies[term] == 0 {
				size += len(term) + 6
				if size > maxVector {
					continue
				}
			}
			frequencies[term] += field.weight
		}
	}
	var out []byte
	for term, frequency := range frequencies {
		out = append(append(out, lexeme(kind, term)...), ':')
		out = append(strconv.AppendInt(out, int64(min(frequency, maxPosition)), 10), ' ')
	}
	return string(out), length
}

// eachFrequency reads a tsvector whose positions all have the weight A.
func eachFrequency(tsvector string, yield func(lexeme string, frequency int)) error {
	for entry := range strings.FieldsSeq(tsvector) {
		lexeme, position, _ := strings.Cut(entry, ":")
		frequency, err := strconv.Atoi(strings.TrimSuffix(position, "A"))
		if err != nil {
			return fmt.Errorf("read the search index: %w", err)
		}
		yield(lexeme, frequency)
	}
	return nil
}
