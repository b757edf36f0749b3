package search

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature/search/internal/store"
	"plaza/internal/infra/index"
	"plaza/internal/infra/outbox"
)

// A batch bounds the memory that indexing takes, and how long another writer
// waits for the index.
const (
	batchDocs  = 100
	batchBytes = 2 << 20
)

func (s *Service) subscribe(events *outbox.Outbox) {
	on(s, events, index.Posts, func(e event.PostPublished) id.ID { return e.Post })
	on(s, events, index.Posts, func(e event.PostEdited) id.ID { return e.Post })
	on(s, events, index.Posts, func(e event.PostDeleted) id.ID { return e.Post })
	on(s, events, index.People, func(e event.MemberChanged) id.ID { return e.Member })
}

// on indexes the subjects of one kind of event. It stores their
// current state under its version, so neither the order of events nor two
// workers overtaking each other can leave an older one in the index.
func on[E event.Event](s *Service, o *outbox.Outbox, kind index.Kind, subject func(E) id.ID) {
	outbox.Subscribe(o, outbox.Bulk, "search.index", func(ctx context.Context, events []E) error {
		ids := id.Map(events, subject)
		slices.Sort(ids)
		for batch := range slices.Chunk(slices.Compact(ids), batchDocs) {
			if err := s.update(ctx, s.index, kind, batch); err != nil {
				return err
			}
		}
		return nil
	})
}

// update is a mirror.Update.
func (s *Service) update(ctx context.Context, into index.Index, kind index.Kind, ids []id.ID) error {
	defer s.editions.InvalidateLocal(struct{}{})
	if kind == index.People {
		rows, err := store.New(s.db).People(ctx, ids)
		if err != nil {
			return fmt.Errorf("read people: %w", err)
		}
		return put(ctx, into, kind, rows, personDoc)
	}
	rows, err := store.New(s.db).Posts(ctx, ids)
	if err != nil {
		return fmt.Errorf("read posts: %w", err)
	}
	return put(ctx, into, kind, rows, postDoc)
}

func put[Row any](ctx context.Context, idx index.Index, kind index.Kind, rows []Row, docOf func(Row) index.Doc) error {
	var docs []index.Doc
	size := 0
	for i, row := range rows {
		doc := docOf(row)
		docs, size = append(docs, doc), size+len(doc.Body)
		if size < batchBytes && i < len(rows)-1 {
			continue
		}
		if err := idx.Put(ctx, kind, docs); err != nil {
			return err
		}
		docs, size = nil, 0
	}
	return nil
}
