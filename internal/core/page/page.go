// Package page is keyset paging: sealed cursors, and the loop that fills a page
// when the viewer may not see every row.
package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
)

// The number of items on a page.
const (
	DefaultLimit = 20
	MaxLimit     = 100
)

// MaxBytes is the size at which a page of weighed items ends.
const MaxBytes = 512 << 10

// maxScanned bounds the rows looked at for one page. Past it the page comes
// back short, with a cursor that goes on from there.
const maxScanned = 2000

var errLimit = fault.New(fault.Invalid, "invalid_limit", "The limit must be between 1 and {max}.").
	On("limit").With("max", MaxLimit)

// Request asks for one page. The zero value is the first, of the default size.
type Request struct {
	Cursor string
	Limit  int
}

// Size returns the number of items asked for.
func (r Request) Size() (int, error) {
	switch {
	case r.Limit == 0:
		return DefaultLimit, nil
	case r.Limit < 0 || r.Limit > MaxLimit:
		return 0, errLimit
	}
	return r.Limit, nil
}

// List is one page. Next is empty on the last.
type List[T any] struct {
	Items []T
	Next  string
}

// Key is a row's place in a list: a rank, usually a time, and the row's id to
// break ties.
type Key struct {
	Rank int64
	ID   id.ID
}

// Top precedes every row of a list in descending order.
var Top = Key{Rank: math.MaxInt64, ID: math.MaxInt64}

// KeyFunc returns up to n keys that follow after, in order.
type KeyFunc func(after Key, n int) ([]Key, error)

// NoKeys is the KeyFunc of an empty list.
func NoKeys(Key, int) ([]Key, error) { return nil, nil }

// Source describes a list.
type Source[T any] struct {
	// Scope names the list, so that a cursor works nowhere else.
	Scope string
	// Start precedes the first row.
	Start Key
	// Carry, if set, points to a value that the first page decides. On later
	// pages it is restored from the cursor before Keys is called.
	Carry *int64
	Keys  KeyFunc
	// Load returns one item per id, nil where the viewer may not see it.
	Load func(ids []id.ID) ([]*T, error)
	// Weigh, if set, returns an item's size in bytes. The page then ends early, with a cursor, once it has MaxBytes.
	Weigh func(*T) int
}

// Fill returns the requested page of src. It looks one visible item ahead, so
// that the last page has no cursor.
func Fill[T any](codec *Codec, req Request, src Source[T]) (list List[*T], err error) {
	size, err := req.Size()
	if err != nil {
		return list, err
	}
	after, carried := src.Start, cmp.Or(src.Carry, new(int64))
	if req.Cursor != "" {
		if err := codec.Open(src.Scope, req.Cursor, &after.Rank, (*int64)(&after.ID), carried); err != nil {
			return list, err
		}
	}
	list.Items = make([]*T, 0, size)
	bytes := 0
	exhausted, err := Scan(after, size+1, src.Keys, src.Load, func(key Key, item *T) bool {
		if item != nil {
			if len(list.Items) == size || bytes >= MaxBytes {
				return false
			}
			if src.Weigh != nil {
				bytes += src.Weigh(item)
			}
			list.Items = append(list.Items, item)
		}
		after = key
		return true
	})
	if err != nil {
		return List[*T]{}, err
	}
	if !exhausted {
		list.Next = codec.Seal(src.Scope, after.Rank, int64(after.ID), *carried)
	}
	return list, nil
}

// Scan visits the rows that follow after, in batches that start at n and grow,
// until visit declines one, the list is exhausted, or enough have been scanned.
func Scan[T any](
	after Key, n int, keys KeyFunc, load func([]id.ID) ([]*T, error), visit func(Key, *T) bool,
) (exhausted bool, err error) {
	for scanned := 0; scanned < maxScanned; n, scanned = n*2, scanned+n {
		n = min(n, maxScanned-scanned)
		batch, err := keys(after, n)
		if err != nil {
			return false, err
		}
		items, err := load(IDs(batch))
		if err != nil {
			return false, err
		}
		for i, item := range items {
			after = batch[i]
			if !visit(after, item) {
				return false, nil
			}
		}
		if len(batch) < n {
			return true, nil
		}
	}
	return false, nil
}

// Walk visits all the rows of a query, a batch at a time. next returns the rows after the last one that it gave, or
// the first rows when last is zero.
func Walk[Row any](next func(last Row) ([]Row, error), visit func([]Row) error) error {
	var last Row
	for {
		rows, err := next(last)
		if err != nil {
			return fmt.Errorf("read the next rows: %w", err)
		}
		if len(rows) == 0 {
			return nil
		}
		if err := visit(rows); err != nil {
			return err
		}
		last = rows[len(rows)-1]
	}
}

// Cut returns the requested page of a short list that is in memory.
func Cut[T any](codec *Codec, req Request, scope string, all []T) (list List[T], err error) {
	size, err := req.Size()
	if err != nil {
		return list, err
	}
	var start int64
	if req.Cursor != "" {
		if err := codec.Open(scope, req.Cursor, &start); err != nil {
			return list, err
		}
	}
	list.Items = all[min(int(start), len(all)):]
	if len(list.Items) > size {
		list.Items, list.Next = list.Items[:size], codec.Seal(scope, start+int64(size))
	}
	return list, nil
}

// IDs returns the ids of keys, in order.
func IDs(keys []Key) []id.ID {
	return id.Map(keys, func(key Key) id.ID { return key.ID })
}

// Keys converts the rows of a query that selects a rank and an id. It takes
// the query's error too, so that the call can be wrapped directly.
func Keys[Row ~struct {
	Rank int64
	ID   id.ID
}](rows []Row, err error) ([]Key, error) {
	if err != nil {
		return nil, err
	}
	keys := make([]Key, len(rows))
	for i, row := range rows {
		keys[i] = Key(row)
	}
	return keys, nil
}

// Compare orders keys from the highest down, as most lists run.
func Compare(a, b Key) int {
	return cmp.Or(cmp.Compare(b.Rank, a.Rank), cmp.Compare(b.ID, a.ID))
}

// After returns the part of a descending list that follows key.
func After(keys []Key, key Key) []Key {
	i, found := slices.BinarySearchFunc(keys, key, Compare)
	if found {
		i++
	}
	return keys[i:]
}
