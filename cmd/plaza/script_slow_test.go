//go:build unix && e2e

package main

import "testing"

func TestSlowScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/slow")
}
