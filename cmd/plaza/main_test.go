package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/rogpeppe/go-internal/testscript"

	"plaza/internal/config"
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
			if !slices.Contains(config.Variables(), name) {
				t.Errorf("config.Variables lacks %s", name)
			}
		}
	}
	if rows := strings.Count(string(manual), "\n| `PLAZA_"); rows != len(variables) || rows == 0 {
		t.Errorf("docs/operators/configuration.md has %d variables, and the program %d", rows, len(variables))
	}
}
