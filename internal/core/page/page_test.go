package page

import (
	"errors"
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"plaza/internal/core/id"
)

// TestMain fixes rapid's seed, which -rapid.seed=0 makes random again.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// table is a descending list whose items are their own ids.
type table struct {
	keys    []Key
	hidden  map[id.ID]bool
	scanned int
}

// newTable has n rows that share one rank.
func newTable(n int) *table {
	tb := &table{hidden: map[id.ID]bool{}}
	for i := n; i > 0; i-- {
		tb.keys = append(tb.keys, Key{Rank: 1, ID: id.ID(i)})
	}
	return tb
}

func (tb *table) source() Source[id.ID] {
	return Source[id.ID]{
		Scope: "table", Start: Top,
		Keys: func(after Key, n int) ([]Key, error) {
			rest := After(tb.keys, after)
			return rest[:min(n, len(rest))], nil
		},
		Load: func(ids []id.ID) ([]*id.ID, error) {
			tb.scanned += len(ids)
			items := make([]*id.ID, len(ids))
			for i, each := range ids {
				if !tb.hidden[each] {
					items[i] = &each
				}
			}
			return items, nil
		},
	}
}

func (tb *table) page(t rapid.TB, codec *Codec, req Request) (ids []id.ID, next string) {
	list, err := Fill(codec, req, tb.source())
	if err != nil {
		t.Fatal(err)
	}
	for _, item := range list.Items {
		ids = append(ids, *item)
	}
	return ids, list.Next
}

func TestPagesHoldEveryVisibleRowOnceAndTheLastHasNoCursor(t *testing.T) {
	codec := newCodec(t, 1)
	rapid.Check(t, func(t *rapid.T) {
		tb := newTable(rapid.IntRange(0, 250).Draw(t, "rows"))
		hiddenTenths := rapid.IntRange(0, 10).Draw(t, "hidden tenths")
		for i, key := range tb.keys {
			tb.keys[i].Rank = rapid.Int64Range(-2, 2).Draw(t, "rank")
			tb.hidden[key.ID] = rapid.IntRange(0, 9).Draw(t, "tenth") < hiddenTenths
		}
		slices.SortFunc(tb.keys, Compare)
		want := slices.DeleteFunc(IDs(tb.keys), func(each id.ID) bool { return tb.hidden[each] })

		req := Request{Limit: rapid.IntRange(1, MaxLimit).Draw(t, "limit")}
		for more := true; more; more = req.Cursor != "" {
			var got []id.ID
			got, req.Cursor = tb.page(t, codec, req)
			n := min(req.Limit, len(want))
			if !slices.Equal(got, want[:n]) || (req.Cursor == "") != (n == len(want)) {
				t.Fatalf("got %v and cursor %q, with %v to come", got, req.Cursor, want)
			}
			want = want[n:]
		}
	})
}

func TestRowsAddedOrRemovedAboveTheCursorShiftNothing(t *testing.T) {
	codec, tb := newCodec(t, 1), newTable(4)
	_, next := tb.page(t, codec, Request{Limit: 2})
	tb.keys = slices.Concat([]Key{{Rank: 2, ID: 5}}, tb.keys[2:])
	if got, _ := tb.page(t, codec, Request{Cursor: next}); !slices.Equal(got, []id.ID{2, 1}) {
		t.Errorf("the second page is %v", got)
	}
}

func TestALongHiddenStretchGivesShortPagesThatLeadOn(t *testing.T) {
	codec, tb := newCodec(t, 1), newTable(2*maxScanned+10)
	for _, key := range tb.keys[1 : len(tb.keys)-1] {
		tb.hidden[key.ID] = true
	}
	var all []id.ID
	req := Request{Limit: MaxLimit}
	for range 3 {
		var got []id.ID
		tb.scanned = 0
		got, req.Cursor = tb.page(t, codec, req)
		all = append(all, got...)
		if tb.scanned > maxScanned {
			t.Errorf("one page looked at %d rows", tb.scanned)
		}
	}
	if !slices.Equal(all, []id.ID{tb.keys[0].ID, 1}) || req.Cursor != "" {
		t.Errorf("got %v and cursor %q", all, req.Cursor)
	}
}

func TestFillRefusesABadRequestBeforeReading(t *testing.T) {
	codec, tb := newCodec(t, 1), newTable(DefaultLimit+1)
	for req, want := range map[Request]error{
		{Limit: -1}: errLimit, {Limit: MaxLimit + 1}: errLimit, {Cursor: codec.Seal("other", 1, 1)}: ErrCursor,
	} {
		if _, err := Fill(codec, req, tb.source()); !errors.Is(err, want) || tb.scanned > 0 {
			t.Errorf("%+v: %v after %d rows", req, err, tb.scanned)
		}
	}
	if got, _ := tb.page(t, codec, Request{}); len(got) != DefaultLimit {
		t.Errorf("the default page has %d items", len(got))
	}
}

func TestFillReportsASourceThatFails(t *testing.T) {
	down := errors.New("down")
	noKeys, noItems := newTable(1).source(), newTable(1).source()
	noKeys.Keys = func(Key, int) ([]Key, error) { return nil, down }
	noItems.Load = func([]id.ID) ([]*id.ID, error) { return nil, down }
	for _, src := range []Source[id.ID]{noKeys, noItems} {
		if _, err := Fill(newCodec(t, 1), Request{}, src); !errors.Is(err, down) {
			t.Errorf("got %v", err)
		}
	}
}
