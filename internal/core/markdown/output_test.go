package markdown

import (
	"errors"
	"runtime"
	"strings"
	"testing"
)

func TestWithoutNotesKeepsAllElse(t *testing.T) {
	for source, want := range map[string]string{
		"a <!-- b --> c":                       "a  c",
		"<!-- a -->\nb":                        "\nb",
		"<!--\na\n\nb\n--> c":                  " c",
		"> a <!-- b\n> c --> d":                "> a  d",
		"- <!-- a -->\n- b":                    "- \n- b",
		"|a|\n|-|\n|<!-- b -->|":               "|a|\n|-|\n||",
		"[a <!-- b -->](/c)":                   "[a ](/c)",
		"[//]: # (a)\n\nb":                     "\n\nb",
		"[A]: /a\n[note]: <> (b\nc)\n\n[a]":    "[A]: /a\n\n\n[a]",
		"`<!-- a -->`\n\n```\n<!-- b -->\n```": "`<!-- a -->`\n\n```\n<!-- b -->\n```",
		"a <!-- never closed":                  "a <!-- never closed",
	} {
		if got := WithoutNotes(source); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func FuzzWithoutNotesOnlyRemoves(f *testing.F) {
	f.Add("a <!-- b -->\n\n> <!--\n> c\n\n[d]: e 'f\ng'\n\t<!-->\n-\t<!--->")
	f.Fuzz(func(t *testing.T, source string) {
		if got := WithoutNotes(source); len(got) > len(source) {
			t.Errorf("%q became %q", source, got)
		}
	})
}

func TestHTMLOutOfProportionIsRefused(t *testing.T) {
	for name, source := range map[string]string{
		"one address many times": "[a]: /" + fill("x", 900) + "\n\n" + fill("[a] ", 8400),
		"implied cells":          fill("a|", 400) + "\n" + fill("-|", 400) + "\n" + fill("a\n", 400),
	} {
		doc, err := New(Options{}).Parse("body", source)
		if err == nil {
			_, err = doc.Render(RenderOptions{})
		}
		if !errors.Is(err, ErrOutputTooLarge) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestCodeLosesItsColoursBeforeItIsRefused(t *testing.T) {
	source := "```json\n[" + fill("1,", 6000) + "1]\n```"
	out := render(t, Options{}, source)
	if strings.Contains(out, "<span") || !strings.Contains(out, fill("1,", 6000)) {
		t.Errorf("got %.200q", out)
	}
}

func TestCostCoversWhatAParsedDocumentHolds(t *testing.T) {
	held := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for name, source := range map[string]string{
		"links":         fill("[a](/b)\n\n", longBody),
		"references":    "[a]: /b\n\n" + fill("[a]\n\n", longBody),
		"short lines":   fill("a\n", longBody),
		"list items":    fill("- a\n", longBody),
		"emphasis":      fill("*a*\n\n", longBody),
		"tags":          fill("<b>", longBody),
		"headings":      fill("# a\n", longBody),
		"formulas":      fill("$a$ ", longBody),
		"quotes":        fill(">>>>>>>>a\n\n", longBody/2),
		"implied cells": fill("a|", 400) + "\n" + fill("-|", 400) + "\n" + fill("a\n", 400),
	} {
		before := held()
		doc, err := New(Options{}).Parse("body", source)
		tree := held() - before
		runtime.KeepAlive(doc)
		if copies := 4 * int64(htmlLimit([]byte(source))); err != nil || tree+copies > Cost(source) {
			t.Errorf("%s holds %d and writes %d of %d bytes: %v", name, tree, copies, Cost(source), err)
		}
	}
}
