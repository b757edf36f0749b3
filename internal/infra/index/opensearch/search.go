package opensearch

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/id"
	"plaza/internal/infra/index"
)

const (
	// pageSize is how many matches one request fetches.
	pageSize = 1000
	// maxClauses is below the server's default limit on the parts of a request.
	maxClauses = 1000
)

type counts struct {
	Responses []struct {
		Hits  struct{ Total struct{ Value int } }
		Error *serverError
	}
}

type hits struct {
	Hits struct {
		Hits []struct {
			Score float64 `json:"_score"`
			Sort  [1]int64
		}
	}
}

// Count implements index.Index.
func (x *Index) Count(ctx context.Context, kind index.Kind, terms []string, most int) ([]index.Term, error) {
	if len(terms) == 0 {
		return nil, nil
	}
	var body lines
	for _, query := range each(termsField(kind), terms) {
		body = append(body, object{"allow_partial_search_results": false}, object{
			"query": query, "size": 0, "track_total_hits": most,
		})
	}
	reply, err := read(ctx, x, "/_msearch", body, func(r counts) *serverError {
		for _, response := range r.Responses {
			if response.Error != nil {
				return response.Error
			}
		}
		return nil
	})
	if err != nil && !isMissing(err) {
		return nil, err
	}
	if len(reply.Responses) != len(terms) {
		return nil, fmt.Errorf("OpenSearch counted %d of %d terms", len(reply.Responses), len(terms))
	}
	counted := make([]index.Term, len(terms))
	for i, r := range reply.Responses {
		counted[i] = index.Term{Text: terms[i], Docs: min(r.Hits.Total.Value, most)}
	}
	return counted, nil
}

// Search implements index.Index. It fetches the newest matches with their
// scores, each page after the last id of the one before, and sorts them here.
func (x *Index) Search(ctx context.Context, kind index.Kind, q index.Query) ([]index.Match, error) {
	required := slices.Concat(oneOfEach(labelsField(kind), q.Labels), oneOfEach(termsField(kind), q.Terms))
	request := object{
		"query": object{"bool": object{"filter": required, "should": each(termsField(kind), index.Texts(q.Rank))}},
		"sort":  object{"id": "desc"}, "track_scores": len(q.Rank) > 0, "track_total_hits": false,
		"stored_fields": "_none_",
	}
	var matches []index.Match
	for len(matches) < q.Limit {
		size := min(pageSize, q.Limit-len(matches))
		request["size"] = size
		reply, err := read(ctx, x, "/_search?allow_partial_search_results=false", request,
			func(hits) *serverError { return nil })
		if isMissing(err) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		for _, hit := range reply.Hits.Hits {
			matches = append(matches, index.Match{ID: id.ID(hit.Sort[0]), Score: hit.Score})
			request["search_after"] = hit.Sort
		}
		if len(reply.Hits.Hits) < size {
			break
		}
	}
	return index.Best(matches), nil
}

type buckets struct {
	Aggregations struct {
		Words struct {
			Buckets []struct {
				Docs int `json:"doc_count"`
			}
		}
	}
}

// Known implements index.Index.
func (x *Index) Known(ctx context.Context, kind index.Kind, words []string) (known []string, err error) {
	for some := range slices.Chunk(words, maxClauses) {
		reply, err := read(ctx, x, "/_search?allow_partial_search_results=false", object{
			"size": 0, "track_total_hits": false, "query": object{"terms": object{termsField(kind): some}},
			"aggs": object{"words": object{"filters": object{"filters": each(termsField(kind), some)}}},
		}, func(buckets) *serverError { return nil })
		if err != nil && !isMissing(err) {
			return nil, err
		}
		for i, bucket := range reply.Aggregations.Words.Buckets {
			if bucket.Docs > 0 && i < len(some) {
				known = append(known, some[i])
			}
		}
	}
	return known, nil
}

// oneOfEach returns one query for each group.
func oneOfEach(field string, groups [][]string) []object {
	queries := make([]object, len(groups))
	for i, group := range groups {
		queries[i] = object{"terms": object{field: group}}
	}
	return queries
}

// each returns one query for each term.
func each(field string, terms []string) []object {
	queries := make([]object, len(terms))
	for i, term := range terms {
		queries[i] = object{"term": object{field: term}}
	}
	return queries
}
