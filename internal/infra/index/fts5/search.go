package fts5

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/infra/index"
)

// reads are the statements that search one kind of document.
type reads struct {
	count, known, newest, ranked, rankedApart *sql.Stmt
}

func (r *reads) prepare(pool *sql.DB, kind index.Kind) (err error) {
	matching := fmt.Sprintf("FROM %s WHERE %[1]s MATCH ", kind)
	score := fmt.Sprintf("-bm25(%s, %d, %d, %d, %d, 0) ", kind, index.TitleWeight, index.TagsWeight,
		index.SummaryWeight, index.BodyWeight)
	// A bare parameter as the limit would have SQLite plan the statement again on every run.
	const limit = " LIMIT CAST(?2 AS INTEGER)"
	const newest = " ORDER BY rowid DESC" + limit
	for stmt, query := range map[**sql.Stmt]string{
		&r.count:  "SELECT count(*) FROM (SELECT 1 " + matching + "?1" + limit + ")",
		&r.known:  "SELECT j.key FROM json_each(?) j CROSS JOIN words ON fingerprint = j.value",
		&r.newest: "SELECT rowid, 0.0 " + matching + "?1" + newest,
		&r.ranked: "SELECT rowid, " + score + matching + "?1" + newest,
		// bm25 scores by the terms of the expression that it is called with. The +
		// keeps SQLite from starting that expression anew for each candidate.
		&r.rankedApart: "SELECT rowid, " + score + matching + "?3 AND +rowid IN (SELECT rowid " + matching + "?1" +
			newest + ")" + newest,
	} {
		*stmt, err = pool.Prepare(query)
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reads) close() (err error) {
	for _, stmt := range []*sql.Stmt{r.count, r.known, r.newest, r.ranked, r.rankedApart} {
		if stmt != nil {
			err = errors.Join(err, stmt.Close())
		}
	}
	return err
}

// Count implements index.Index.
func (x *Index) Count(ctx context.Context, kind index.Kind, terms []string, most int) ([]index.Term, error) {
	counted := make([]index.Term, len(terms))
	return counted, x.use(ctx, func(f *file) error {
		for i, term := range terms {
			if err := ctx.Err(); err != nil {
				return err
			}
			// A count is over sooner than the goroutines that would watch ctx can start.
			row := f.reads[kind].count.QueryRowContext(context.WithoutCancel(ctx), quote(term), most)
			counted[i].Text = term
			if err := row.Scan(&counted[i].Docs); err != nil {
				return err
			}
		}
		return nil
	})
}

// Search implements index.Index.
func (x *Index) Search(ctx context.Context, kind index.Kind, q index.Query) ([]index.Match, error) {
	var matches []index.Match
	err := x.use(ctx, func(f *file) error {
		stmt, args := f.reads[kind].choose(q)
		rows, err := stmt.QueryContext(ctx, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		var doc, score any // scanning into these takes no reflection
		for matches = matches[:0]; rows.Next(); {
			if err := rows.Scan(&doc, &score); err != nil {
				return err
			}
			matches = append(matches, index.Match{ID: id.ID(doc.(int64)), Score: score.(float64)})
		}
		return rows.Err()
	})
	return index.Best(matches), err
}

func (r *reads) choose(q index.Query) (*sql.Stmt, []any) {
	var groups []string
	for _, group := range slices.Concat(q.Terms, q.Labels) {
		groups = append(groups, "("+strings.Join(quoteAll(group), " OR ")+")")
	}
	args := []any{strings.Join(groups, " AND "), q.Limit}
	rank, asked := index.Texts(q.Rank), slices.Concat(q.Terms...)
	switch {
	case len(rank) == 0:
		return r.newest, args
	case len(q.Labels) == 0 && slices.Equal(slices.Sorted(slices.Values(rank)), slices.Sorted(slices.Values(asked))):
		return r.ranked, args
	}
	operator := " AND " // which skips more documents, if each match has all of the terms
	for _, term := range rank {
		if !slices.ContainsFunc(q.Terms, func(group []string) bool { return len(group) == 1 && group[0] == term }) {
			operator = " OR "
		}
	}
	return r.rankedApart, append(args, strings.Join(quoteAll(rank), operator))
}

// Known implements index.Index.
func (x *Index) Known(ctx context.Context, kind index.Kind, words []string) (known []string, err error) {
	prints, err := json.Marshal(index.Fingerprints(kind, words))
	if err != nil {
		return nil, err
	}
	err = x.use(ctx, func(f *file) error {
		rows, err := f.reads[kind].known.QueryContext(ctx, string(prints))
		if err != nil {
			return err
		}
		defer rows.Close()
		for known = nil; rows.Next(); {
			var place int
			if err := rows.Scan(&place); err != nil {
				return err
			}
			known = append(known, words[place])
		}
		return rows.Err()
	})
	return known, err
}

// quote keeps a term from being read as an operator.
func quote(term string) string { return `"` + strings.ReplaceAll(term, `"`, `""`) + `"` }

func quoteAll(terms []string) []string {
	quoted := make([]string, len(terms))
	for i, term := range terms {
		quoted[i] = quote(term)
	}
	return quoted
}
