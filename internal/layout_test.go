package internal_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers lists the packages from the top down. A package may import its own
// subpackages and any row below its own.
var layers = [][]string{
	{"cmd"},
	{"internal/e2e"},
	{"internal/apptest", "bench"},
	{"internal/ops"},
	{"internal/app"},
	{"internal/doctor"},
	{"internal/config", "internal/demo"},
	{"internal/server/api", "internal/server/web"},
	{"internal/server"},
	{"internal/importer"},
	{"internal/feature/forum"},
	{"internal/feature/feed", "internal/feature/search", "internal/feature/admin"},
	{
		"internal/feature/comment", "internal/feature/reaction", "internal/feature/message", "internal/feature/drop",
		"internal/feature/link",
	},
	{"internal/feature/post", "internal/feature/profile", "internal/feature/subscription"},
	{"internal/feature/tier", "internal/feature/billing", "internal/feature/address"},
	{"internal/feature/moderation"},
	{"internal/feature/notify"},
	{"internal/feature/social", "internal/feature/media"},
	{"internal/feature/account"},
	{"internal/feature/filter", "internal/feature/policy"},
	{"internal/feature"},
	{"internal/feature/takeout", "internal/feature/erasure"},
	{"internal/infra"},
	{"internal/core", "internal/lint"},
}

// bans are the imports that a layer's job rules out.
var bans = map[string][]string{
	"cmd":              {"database/sql", "plaza/internal/infra/db"},
	"internal/server":  {"database/sql", "plaza/internal/infra/db"},
	"internal/feature": {"net/http", "modernc.org/sqlite", "github.com/jackc/pgx"},
	"internal/core":    {"net/http", "database/sql", "os"},
}

func within(pkg, root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") }

// layerOf returns a package's row, and the entry there that contains it. A feature that is not listed is above those
// that are.
func layerOf(pkg string) (row int, root string) {
	row = -1
	for i, roots := range layers {
		for _, each := range roots {
			if within(pkg, each) && len(each) > len(root) {
				row, root = i, each
			}
		}
	}
	if root == "internal/feature" && pkg != root {
		row, _ = layerOf("internal/feature/feed")
		return row, strings.Join(strings.Split(pkg, "/")[:3], "/")
	}
	return row, root
}

// objection says why pkg may not have the import, or nothing if it may.
func objection(pkg, imported string) string {
	row, root := layerOf(pkg)
	if row < 0 {
		return "the package has no place in the layers"
	}
	for layer, banned := range bans {
		if within(pkg, layer) && slices.ContainsFunc(banned, func(b string) bool { return within(imported, b) }) {
			return layer + " may not use it"
		}
	}
	target, ours := strings.CutPrefix(imported, "plaza/")
	if !ours {
		return ""
	}
	if targetRow, targetRoot := layerOf(target); targetRoot != root && targetRow <= row {
		return "imports point down only"
	}
	return ""
}

func TestImportsPointDown(t *testing.T) {
	checked := 0
	for _, top := range []string{"../cmd", "../internal"} {
		err := filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly|parser.ParseComments)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(file.Comments, isProgramOfItsOwn) {
				return nil
			}
			pkg := strings.TrimPrefix(filepath.ToSlash(filepath.Dir(path)), "../")
			for _, spec := range file.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value)
				if why := objection(pkg, imported); why != "" {
					t.Errorf("%s imports %s: %s", path, imported, why)
				}
				checked++
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if checked == 0 {
		t.Fatal("found no imports to check")
	}
}

// isProgramOfItsOwn spots the build line of a generator run by go generate.
func isProgramOfItsOwn(group *ast.CommentGroup) bool {
	return group.List[0].Text == "//go:build ignore"
}

func TestTheGuardObjects(t *testing.T) {
	for _, c := range [][2]string{
		{"internal/feature/account", "plaza/internal/feature/post"},
		{"internal/feature/comment", "plaza/internal/feature/reaction"},
		{"internal/feature/notify", "plaza/internal/feature/post"},
		{"internal/feature/moderation", "plaza/internal/feature/drop"},
		{"internal/feature/takeout", "plaza/internal/feature/account"},
		{"internal/feature/post", "plaza/internal/feature/unlisted"},
		{"internal/server/api", "plaza/internal/server/web"},
		{"internal/server/api", "plaza/internal/infra/db"},
		{"internal/feature/post", "net/http"},
		{"internal/core/text", "plaza/internal/infra/cache"},
		{"internal/util", "fmt"},
	} {
		if objection(c[0], c[1]) == "" {
			t.Errorf("%s may import %s", c[0], c[1])
		}
	}
}
