package fts5

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/infra/index"
)

// reads are the statements that search one kind of document.
type reads struct {
	count, newest, ranked, rankedApart *sql.Stmt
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
	for _, stmt := range []*sql.Stmt{r.count, r.newest, r.ranked, r.rankedApart} {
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
func (x *Index) Search(ctx context.Context, kind index.Kind, q index.Query) ([]id.ID, error) {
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
	required := quoteAll(slices.Concat(q.Labels, q.All))
	if len(q.Any) > 0 {
		required = append(required, "("+strings.Join(quoteAll(q.Any), " OR ")+")")
	}
	args := []any{strings.Join(required, " AND "), q.Limit}
	switch {
	case len(q.Rank) == 0:
		return r.newest, args
	case len(q.Any) == 0 && len(q.Rank) == len(q.All), len(q.All) == 0 && len(q.Rank) == len(q.Any):
		return r.ranked, args
	case len(q.Any) == 0:
		return r.rankedApart, append(args, strings.Join(quoteAll(index.Texts(q.Rank)), " AND "))
	}
	return r.rankedApart, append(args, strings.Join(quoteAll(index.Texts(q.Rank)), " OR "))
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
