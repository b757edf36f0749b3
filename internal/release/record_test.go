package release_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"plaza/internal/apptest"
)

var record = flag.String("record", "", "make the fixture of this release, such as v1.2.0")

// passing are the tables that a stopped site may well have nothing in.
var passing = []string{
	"activations", "cache_era", "cache_users", "click_batches", "hot_changes", "hot_history", "letters", "setup_tokens",
	"spent_captchas",
}

func TestRecord(t *testing.T) {
	if *record == "" {
		t.Skip("`make fixture` runs this")
	}
	fixture := filepath.Join("testdata", *record)
	if !regexp.MustCompile(`^v\d+\.\d+\.\d+[\w.-]*$`).MatchString(*record) {
		t.Fatalf("%q is not a version like v1.2.0", *record)
	}
	if _, err := os.Stat(fixture); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("%s exists. If that release has not shipped, delete the folder first.", fixture)
	}

	folder := t.TempDir()
	var remembered *memory
	var document any
	// The site stops when its subtest ends, which leaves the folder as an operator would find it.
	if !t.Run("site", func(t *testing.T) {
		c := populate(t, folder)
		remembered, document = &c.memory, apptest.As[any](c.Visitor().Get("/openapi.json").Want(200))
		wantDataInEveryTable(t, c.Site)
	}) || remembered == nil {
		t.Fatal("nothing was recorded")
	}

	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	must(t, errors.Join(archive.AddFS(os.DirFS(folder)), archive.Close()))
	must(t, os.MkdirAll(fixture, 0o755))
	for name, content := range map[string][]byte{
		"data.zip": data.Bytes(), "memory.json": indented(t, remembered), "openapi.json": indented(t, document),
	} {
		must(t, os.WriteFile(filepath.Join(fixture, name), content, 0o644))
	}
}

func indented(t *testing.T, value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	must(t, encoder.Encode(value))
	return out.Bytes()
}

// wantDataInEveryTable keeps a new feature from being left out of the next fixture.
func wantDataInEveryTable(t *testing.T, site *apptest.Site) {
	var list string
	var tables []string
	must(t, site.DB.QueryRowContext(t.Context(),
		"SELECT json_group_array(name) FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'").
		Scan(&list))
	must(t, json.Unmarshal([]byte(list), &tables))
	for _, table := range tables {
		if !slices.Contains(passing, table) && site.Rows(table) == 0 {
			t.Errorf("populate puts nothing into %s", table)
		}
	}
}
