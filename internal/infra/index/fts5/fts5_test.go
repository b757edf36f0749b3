package fts5_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"plaza/internal/core/id"
	"plaza/internal/infra/index"
	"plaza/internal/infra/index/fts5"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnUnusedIndexTouchesNothing(t *testing.T) {
	folder := t.TempDir()
	must(t, fts5.New(folder, 1, slog.New(slog.DiscardHandler)).Close())
	if files, err := os.ReadDir(folder); len(files) > 0 || err != nil {
		t.Errorf("the folder holds %v, %v", files, err)
	}
}

func TestADamagedFileIsReplaced(t *testing.T) {
	noise := func(n int) []byte { return bytes.Repeat([]byte{0xAB}, n) }
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":         func([]byte) []byte { return nil },
		"overwritten":     func([]byte) []byte { return noise(10_000) },
		"cut short":       func(b []byte) []byte { return b[:len(b)/2] },
		"noise in tables": func(b []byte) []byte { return append(b[:3*4096:3*4096], noise(len(b)-3*4096)...) },
		"noise in terms":  func(b []byte) []byte { return append(b[:16*4096:16*4096], noise(len(b)-16*4096)...) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, folder, log := t.Context(), t.TempDir(), slog.New(slog.DiscardHandler)
			var docs []index.Doc
			for i := range 2000 {
				docs = append(docs, index.Doc{ID: id.ID(i + 1), Body: fmt.Sprint("a word", i)})
			}
			x := fts5.New(folder, 1, log)
			must(t, x.Rebuild(ctx, func() error { return x.Put(ctx, index.Posts, docs) }))
			must(t, x.Close())
			path := filepath.Join(folder, fts5.FileName)
			content, err := os.ReadFile(path)
			must(t, err)
			must(t, os.WriteFile(path, damage(content), 0o600))

			x = fts5.New(folder, 1, log)
			defer func() { must(t, x.Close()) }()
			query := index.Query{Terms: index.All("a"), Rank: []index.Term{{Text: "a"}}, Limit: 10}
			if found, err := x.Search(ctx, index.Posts, query); len(found) > 0 || err != nil {
				t.Errorf("found %v, %v", found, err)
			}
			if state, err := x.State(ctx); state.Complete || err != nil {
				t.Errorf("the state is %+v, %v", state, err)
			}
			must(t, x.Put(ctx, index.Posts, docs[:1]))
			if found, err := x.Search(ctx, index.Posts, query); len(found) != 1 || err != nil {
				t.Errorf("afterwards found %v, %v", found, err)
			}
		})
	}
}
