package opensearch

import (
	"context"
	"hash/fnv"
	"math/rand/v2"
	"net/http"

	"plaza/internal/infra/index"
)

// Notes are documents without terms, in which an index describes itself. So
// what they say is lost, or restored from a snapshot, along with it.
const (
	editionNote  = "edition"  // its version counts the writes
	completeNote = "complete" // names the index that a rebuild filled
	positionNote = "position"
)

func (x *Index) note(ctx context.Context, alias, name string, content any) error {
	return x.call(ctx, http.MethodPut, "/"+alias+"/_doc/"+name+"?require_alias=true", content, nil)
}

// SetPosition records how far the index has followed another.
func (x *Index) SetPosition(ctx context.Context, p index.Position) error {
	return x.note(ctx, x.live, positionNote, object{"position": p})
}

// SetNextPosition is SetPosition for the index that is being rebuilt.
func (x *Index) SetNextPosition(ctx context.Context, p index.Position) error {
	return x.note(ctx, x.next, positionNote, object{"position": p})
}

// State implements index.Index.
func (x *Index) State(ctx context.Context) (index.State, error) {
	state, _, err := x.Status(ctx)
	return state, err
}

type notes struct {
	Docs [3]struct {
		Index   string `json:"_index"`
		Version int64  `json:"_version"`
		Source  struct {
			Index    string
			Position index.Position
		} `json:"_source"`
		Error *serverError
	}
}

// Status returns the state and the last position set, in one request.
func (x *Index) Status(ctx context.Context) (state index.State, at index.Position, err error) {
	ids := object{"ids": []string{editionNote, completeNote, positionNote}}
	reply, err := read(ctx, x, "/_mget", ids, func(r notes) *serverError {
		for _, doc := range r.Docs {
			if doc.Error != nil {
				return doc.Error
			}
		}
		return nil
	})
	if isMissing(err) {
		return index.State{Edition: rand.Int64()}, at, nil
	}
	if err != nil {
		return state, at, err
	}
	edition, complete, position := reply.Docs[0], reply.Docs[1], reply.Docs[2]
	name := fnv.New64a()
	name.Write([]byte(edition.Index))
	return index.State{
		Complete: complete.Source.Index != "" && complete.Source.Index == complete.Index,
		Edition:  int64(name.Sum64()>>2) + edition.Version,
	}, position.Source.Position, nil
}
