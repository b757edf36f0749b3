package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"plaza/internal/infra/picture/picturetest"

	"github.com/alecthomas/kong"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this test binary on the PATH as plaza, where it runs main.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"plaza": main}) }

// allFlags returns the flags of every command.
func allFlags() []*kong.Flag {
	var flags []*kong.Flag
	for _, command := range kong.Must(&commands{}).Model.Leaves(false) {
		for _, flag := range slices.Concat(command.AllFlags(false)...) {
			if flag.Name != "help" && !slices.Contains(flags, flag) {
				flags = append(flags, flag)
			}
		}
	}
	return flags
}

func TestTheManualListsEveryFlagAndVariable(t *testing.T) {
	manual, err := os.ReadFile("../../docs/operators/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	variables := map[string]bool{} // two commands may take the same one
	for _, flag := range allFlags() {
		for _, name := range append([]string{"--" + flag.Name}, flag.Envs...) {
			if !strings.Contains(string(manual), "`"+name+"`") {
				t.Errorf("docs/operators/configuration.md lacks %s", name)
			}
		}
		for _, name := range flag.Envs {
			variables[name] = true
		}
	}
	if rows := strings.Count(string(manual), "\n| `PLAZA_"); rows != len(variables) || rows == 0 {
		t.Errorf("docs/operators/configuration.md has %d variables, and the program %d", rows, len(variables))
	}
}

func TestTheProgramDecodesHEIC(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	err := os.CopyFS(folder, fstest.MapFS{
		"blog/post.md":    {Data: []byte("# Photo\n\n![](photo.heic)\n")},
		"blog/photo.heic": {Data: picturetest.HEIC(t, picturetest.Quarters(128, 128), 0)},
	})
	if err != nil {
		t.Fatal(err)
	}
	var printed []byte
	for _, args := range []string{
		"user add amy --email amy@example.com --password-stdin", "import posts --author amy blog",
	} {
		cmd := exec.Command("plaza", strings.Fields(args)...)
		cmd.Dir, cmd.Env, cmd.Stdin = folder, []string{}, strings.NewReader("correct horse\n")
		printed, err = cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", args, err, printed)
		}
	}
	if stored, _ := filepath.Glob(filepath.Join(folder, "plaza-data/media/*/*/*.jpg")); len(stored) == 0 {
		t.Errorf("no picture was stored: %s", printed)
	}
}
