package index_test

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"plaza/internal/core/id"
	"plaza/internal/infra/db/dbtest"
	"plaza/internal/infra/index"
	"plaza/internal/infra/index/fts5"
	"plaza/internal/infra/index/opensearch"
	"plaza/internal/infra/index/opensearch/opensearchtest"
	"plaza/internal/infra/index/postgres"
)

// subject is an index of the engine that the suite runs on, with assertions.
type subject struct {
	index.Index

	t    *testing.T
	open func(format int) index.Index // as another process would
	lose func()                       // deletes it behind its back
}

// onEachEngine runs a test on the suite's database, and on OpenSearch if there is one.
func onEachEngine(t *testing.T, test func(*testing.T, subject)) {
	t.Parallel()
	for name, newEngine := range map[string]func(*testing.T) engine{
		"database": inDatabase, "opensearch": inOpenSearch,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := newEngine(t)
			s := subject{t: t, lose: e.lose, open: func(format int) index.Index {
				x := e.open(format)
				t.Cleanup(func() { must(t, x.Close()) })
				return x
			}}
			test(t, s.reopened(1))
		})
	}
}

type engine struct {
	open func(format int) index.Index
	lose func()
}

func inDatabase(t *testing.T) engine {
	if dbtest.OnPostgres() {
		database := dbtest.Open(t, dbtest.Options(t, new(dbtest.Clock)))
		return engine{
			open: func(format int) index.Index { return postgres.New(database, format) },
			lose: func() { dbtest.Exec(t, database, "DROP TABLE search_docs CASCADE") },
		}
	}
	folder := t.TempDir()
	return engine{
		open: func(format int) index.Index { return fts5.New(folder, format, slog.New(slog.DiscardHandler)) },
		lose: func() { must(t, os.Remove(filepath.Join(folder, fts5.FileName))) },
	}
}

func inOpenSearch(t *testing.T) engine {
	address := opensearchtest.URL(t)
	if address == "" {
		t.Skip("PLAZA_OPENSEARCH_URL is not set")
	}
	return engine{
		open: func(format int) index.Index {
			x, err := opensearch.New(address, format)
			if err != nil {
				t.Fatal(err)
			}
			return x
		},
		lose: func() { opensearchtest.Wipe(t, address) },
	}
}

func (s subject) reopened(format int) subject {
	s.Index = s.open(format)
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func (s subject) put(docs ...index.Doc) {
	s.t.Helper()
	must(s.t, s.Put(s.t.Context(), index.Posts, docs))
}

// pad adds documents about nothing, so that the other terms are rare.
func (s subject) pad() {
	var docs []index.Doc
	for i := range 20 {
		docs = append(docs, index.Doc{ID: id.ID(1000 + i), Body: "x y"})
	}
	s.put(docs...)
}

func (s subject) counted(terms ...string) []index.Term {
	s.t.Helper()
	counted, err := s.Count(s.t.Context(), index.Posts, terms, 100)
	must(s.t, err)
	return counted
}

func (s subject) finds(q index.Query, want ...id.ID) {
	s.t.Helper()
	if q.Limit == 0 {
		q.Limit = 100
	}
	got, err := s.Search(s.t.Context(), index.Posts, q)
	if err != nil || !slices.Equal(index.IDs(got), want) {
		s.t.Errorf("%+v finds %v, %v; want %v", q, got, err, want)
	}
}

func (s subject) isComplete(want bool) {
	s.t.Helper()
	if got, err := s.State(s.t.Context()); got.Complete != want || err != nil {
		s.t.Errorf("the state is %+v, %v; want complete to be %t", got, err, want)
	}
}

func (s subject) rebuild(docs ...index.Doc) {
	s.t.Helper()
	must(s.t, s.Rebuild(s.t.Context(), func() error { s.put(docs...); return nil }))
}

func all(terms ...string) index.Query { return index.Query{Terms: index.All(terms...)} }

func TestQueriesCombineTermsAndLabels(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		s.put(index.Doc{ID: 1, Title: "a", Body: "b"}, index.Doc{ID: 2, Tags: "a", Labels: "#t"}, index.Doc{
			ID: 3, Summary: "c b", Labels: "#t",
		})
		must(t, s.Put(t.Context(), index.People, []index.Doc{{ID: 1, Title: "c"}, {ID: 4, Title: "a"}}))
		s.finds(all("a"), 2, 1)
		s.finds(all("a", "b"), 1)
		s.finds(all("a", "c"))
		s.finds(index.Query{Terms: [][]string{{"a", "c", "z"}}}, 3, 2, 1)
		s.finds(index.Query{Terms: [][]string{{"a", "c"}}, Limit: 2}, 3, 2)
		s.finds(index.Query{Terms: [][]string{{"b"}, {"c", "z"}}}, 3)
		s.finds(index.Query{Labels: index.All("#t"), Terms: [][]string{{"a", "z"}}}, 2)
	})
}

func TestGroupsOfLabelsFilterWithoutChangingScores(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		s.pad()
		s.put(index.Doc{ID: 1, Body: "a b c", Labels: "@1 #t"}, index.Doc{ID: 2, Body: "a c x", Labels: "@2 #t"},
			index.Doc{ID: 3, Body: "a b c", Labels: "@3 #t"}, index.Doc{ID: 4, Body: "a b c", Labels: "@1 #u"})
		rank := s.counted("a", "b", "c")
		q := index.Query{Labels: [][]string{{"@1", "@2"}, {"#t"}}, Terms: [][]string{{"a"}, {"b", "c"}}, Rank: rank}
		s.finds(q, 1, 2)
		q.Limit = 1
		s.finds(q, 2)
		filtered, err := s.Search(t.Context(), index.Posts, q)
		must(t, err)
		plain, err := s.Search(t.Context(), index.Posts, index.Query{Terms: index.All("a"), Rank: rank, Limit: 9})
		if err != nil || !slices.Contains(plain, filtered[0]) {
			t.Errorf("%v is not among %v, %v", filtered, plain, err)
		}
	})
}

func TestKnownWordsAreThoseOfTheirKindSinceTheLastRebuild(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		asked := []string{"tent", "stove", "lamp", "amy"}
		for i := range 1200 {
			asked = append(asked, fmt.Sprintf("%c%c%c", 'a'+i%26, 'a'+i/26%26, 'q'+i/676))
		}
		knows := func(want ...string) {
			t.Helper()
			got, err := s.Known(t.Context(), index.Posts, append(asked, "last"))
			if slices.Sort(got); err != nil || !slices.Equal(got, want) {
				t.Errorf("knows %v, %v; want %v", got, err, want)
			}
		}
		knows()
		kept := index.Doc{ID: 1, Title: "tent", Body: "last"}
		s.put(kept, index.Doc{ID: 2, Body: "stove tent"})
		must(t, s.Put(t.Context(), index.People, []index.Doc{{ID: 1, Title: "amy"}}))
		knows("last", "stove", "tent")
		s.rebuild(kept)
		knows("last", "tent")
	})
}

func TestTermsAreNeverOperators(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		terms := []string{"or", "and", "not", "near", "c", "c++", "c#", "^c", ">c_d", "=c", "~c", "@c", "^",
			"露营", "露", "é", "e", "100"}
		for i, term := range terms {
			s.put(index.Doc{ID: id.ID(i + 1), Body: term})
		}
		for i, term := range terms {
			s.finds(index.Query{Terms: index.All(term), Rank: s.counted(term)}, id.ID(i+1))
		}
	})
}

func TestCountStopsAtItsLimit(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		s.pad()
		s.put(index.Doc{ID: 1, Title: "a", Body: "a a"})
		got, err := s.Count(t.Context(), index.Posts, []string{"x", "z", "a"}, 5)
		if want := []index.Term{{"x", 5}, {"z", 0}, {"a", 1}}; err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v", got, err)
		}
	})
}

func TestRankingWeighsFieldsLengthAndRarity(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		s.pad()
		s.put(index.Doc{ID: 1, Title: "a"}, index.Doc{ID: 2, Tags: "a"}, index.Doc{ID: 3, Summary: "a"},
			index.Doc{ID: 4, Body: "a"}, index.Doc{ID: 5, Body: "a"}, index.Doc{ID: 6, Body: "a x x x x"})
		s.finds(index.Query{Terms: index.All("a"), Rank: s.counted("a")}, 1, 2, 3, 5, 4, 6)
		s.finds(index.Query{Terms: index.All("a"), Rank: s.counted("a"), Limit: 4}, 3, 5, 4, 6)

		s.put(index.Doc{ID: 10, Body: "rare usual"}, index.Doc{ID: 11, Body: "rare x"},
			index.Doc{ID: 12, Body: "usual x"}, index.Doc{ID: 13, Body: "usual x"}, index.Doc{ID: 14, Body: "usual x"})
		both := s.counted("rare", "usual")
		s.finds(index.Query{Terms: [][]string{{"rare", "usual"}}, Rank: both}, 10, 11, 14, 13, 12)
		s.finds(index.Query{Terms: [][]string{{"rare"}}, Rank: both}, 10, 11)

		s.put(index.Doc{ID: 20, Body: "p p q"}, index.Doc{ID: 21, Body: "p q q"}, index.Doc{ID: 22, Body: "p p p"})
		s.finds(index.Query{Terms: index.All("p", "q"), Rank: s.counted("p")}, 20, 21)
	})
}

func TestOnlyALaterVersionReplacesOrRemoves(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		first, second, removed := index.Doc{ID: 1, Version: 1, Body: "old"}, index.Doc{
			ID: 1, Version: 2, Body: "new",
		}, index.Doc{ID: 1, Version: 3}
		for _, doc := range []index.Doc{first, second, first, second} {
			s.put(doc)
		}
		s.finds(all("old"))
		s.finds(all("new"), 1)
		s.put(removed)
		s.put(second)
		s.finds(all("new"))
	})
}

func TestAVeryLongDocumentIsStored(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		var body strings.Builder
		for i := range 200_000 {
			fmt.Fprintf(&body, "%c%c same ", 0x4E00+i%1000, 0x4E00+i/1000)
		}
		s.put(index.Doc{ID: 1, Title: "long", Body: body.String()})
		s.finds(index.Query{Terms: index.All("long", "same"), Rank: s.counted("long", "same")}, 1)
	})
}

func TestRebuildKeepsServingAndLosesNoChange(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		other := s.reopened(1)
		s.put(index.Doc{ID: 1, Version: 1, Body: "a"}, index.Doc{ID: 2, Version: 1, Body: "a"},
			index.Doc{ID: 3, Version: 9, Body: "a"})
		s.isComplete(false)
		must(t, s.Rebuild(t.Context(), func() error {
			other.finds(all("a"), 3, 2, 1)
			other.put(index.Doc{ID: 1, Version: 2, Body: "b"}, index.Doc{ID: 4, Version: 1, Body: "b"})
			// The first was read before its edit. The other went back, as after a restore.
			s.put(index.Doc{ID: 1, Version: 1, Body: "a"}, index.Doc{ID: 3, Version: 1, Body: "b"})
			return nil
		}))
		other.isComplete(true)
		other.finds(all("a"))
		other.finds(all("b"), 4, 3, 1)
	})
}

func TestAFailedRebuildDropsNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		s.put(index.Doc{ID: 1, Body: "a"})
		failure := errors.New("interrupted")
		if err := s.Rebuild(t.Context(), func() error { return failure }); !errors.Is(err, failure) {
			t.Errorf("got %v", err)
		}
		s.isComplete(false)
		s.finds(all("a"), 1)
	})
}

func TestALostIndexStartsAgainForEveryProcess(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		other := s.reopened(1)
		s.rebuild(index.Doc{ID: 1, Body: "a"})
		other.isComplete(true)
		s.lose()
		s.isComplete(false)
		s.put(index.Doc{ID: 2, Body: "a"})
		other.finds(all("a"), 2)

		err := s.Rebuild(t.Context(), func() error { s.lose(); other.put(index.Doc{ID: 3, Body: "a"}); return nil })
		if !errors.Is(err, index.ErrReplaced) {
			t.Errorf("a rebuild that lost its index ends with %v", err)
		}
		s.isComplete(false)
		s.finds(all("a"), 3)
	})
}

func TestEveryChangeShowsInTheEdition(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		other, seen := s.reopened(1), map[int64]bool{}
		for i, change := range []func(){
			func() {}, func() { s.put(index.Doc{ID: 1, Body: "a"}) }, func() { s.rebuild() }, s.lose,
		} {
			change()
			state, err := other.State(t.Context())
			if seen[state.Edition] || err != nil {
				t.Errorf("change %d gives %+v, %v", i, state, err)
			}
			seen[state.Edition] = true
		}
	})
}

func TestAnOlderFormatIsDiscarded(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		s.rebuild(index.Doc{ID: 1, Body: "a"})
		must(t, s.Close())
		s = s.reopened(1)
		s.isComplete(true)
		s.finds(all("a"), 1)
		must(t, s.Close())
		s = s.reopened(2)
		s.isComplete(false)
		s.finds(all("a"))
	})
}

func TestConcurrentWritersLeaveTheLatestVersion(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		processes := []subject{s, s.reopened(1)}
		var writers sync.WaitGroup
		const versions = 12
		for version := range int64(versions) {
			writers.Go(func() {
				p, body := processes[version%2], fmt.Sprint("a v", version)
				p.put(index.Doc{ID: 1, Version: version, Body: body}, index.Doc{ID: 2, Version: version, Body: body})
				p.finds(all("a"), 2, 1)
			})
		}
		writers.Wait()
		s.finds(all(fmt.Sprint("v", versions-1)), 2, 1)
	})
}

func TestASearchMayPassTenThousandMatches(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s subject) {
		const first, n = id.ID(1) << 60, 10_050 // such ids do not fit a float
		var docs []index.Doc
		for i := range id.ID(n) {
			docs = append(docs, index.Doc{ID: first + i, Body: "a"})
		}
		s.put(docs...)
		found, err := s.Search(t.Context(), index.Posts, index.Query{Terms: index.All("a"), Limit: n - 1})
		got := slices.Compact(index.IDs(found))
		if len(got) != n-1 || got[0] != first+n-1 || got[n-2] != first+1 || err != nil {
			t.Errorf("found %d, %v", len(got), err)
		}
	})
}
