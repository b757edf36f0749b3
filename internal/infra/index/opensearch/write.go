package opensearch

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"plaza/internal/infra/index"
)

// attempts bounds how often a Put starts over because the indexes changed under it.
const attempts = 3

// Put implements index.Index.
func (x *Index) Put(ctx context.Context, kind index.Kind, docs []index.Doc) (err error) {
	if len(docs) == 0 {
		return nil
	}
	for range attempts {
		err = x.put(ctx, kind, docs)
		if !isMissing(err) {
			break
		}
	}
	return err
}

// put need not reach a rebuild that starts after it has looked: that one reads
// the same state, or a later one, for itself.
func (x *Index) put(ctx context.Context, kind index.Kind, docs []index.Doc) error {
	c, err := x.ensure(ctx)
	if err != nil {
		return err
	}
	aliases := []string{x.live}
	if c.next != "" && c.next != c.live {
		aliases = append(aliases, x.next)
	}
	var body lines
	for _, doc := range docs {
		source := sourceOf(kind, doc)
		for _, alias := range aliases {
			body = append(body, object{"index": object{
				"_index": alias, "_id": fmt.Sprintf("%s-%d", kind, int64(doc.ID)), "version": doc.Version,
				"version_type": "external",
			}}, source)
		}
	}
	if err := x.bulk(ctx, body); err != nil {
		return err
	}
	// Only now that searches see the documents may the edition say so.
	return x.note(ctx, x.live, editionNote, object{})
}

// ensure makes an empty index if none answers.
func (x *Index) ensure(ctx context.Context) (catalogue, error) {
	c, err := x.catalogue(ctx)
	if c.live != "" || err != nil {
		return c, err
	}
	_, failure := x.create(ctx, x.live)
	c, err = x.catalogue(ctx)
	if c.live == "" && failure != nil {
		return c, failure
	}
	return c, err
}

// sourceOf weighs a field by repeating it, so that BM25 sees one frequency for
// each term. A removed document stays as one without terms, since OpenSearch
// forgets a deleted one's version after a minute.
func sourceOf(kind index.Kind, doc index.Doc) object {
	if doc.Empty() {
		return object{}
	}
	return object{
		"id": int64(doc.ID), labelsField(kind): doc.Labels,
		termsField(kind): strings.Repeat(doc.Title+" ", index.TitleWeight) +
			strings.Repeat(doc.Tags+" ", index.TagsWeight) +
			strings.Repeat(doc.Summary+" ", index.SummaryWeight) + strings.Repeat(doc.Body+" ", index.BodyWeight),
	}
}

// bulk looks at every item, since the request as a whole succeeds when they fail.
func (x *Index) bulk(ctx context.Context, body lines) error {
	var reply struct {
		Items []struct{ Index struct{ Error *serverError } }
	}
	if err := x.call(ctx, http.MethodPost, "/_bulk?require_alias=true&refresh=true", body, &reply); err != nil {
		return err
	}
	if len(reply.Items) != len(body)/2 {
		return fmt.Errorf("OpenSearch answered for %d of %d documents", len(reply.Items), len(body)/2)
	}
	for _, item := range reply.Items {
		if r := item.Index.Error; r != nil && r.Type != "version_conflict_engine_exception" {
			return r
		}
	}
	return nil
}
