// Package testenv skips the tests that need something which the machine lacks.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Need skips a test that lacks something which a bare machine does not have.
// With PLAZA_TEST_STRICT=1, as in CI, the test fails instead.
func Need(t testing.TB, ok bool, what string) {
	t.Helper()
	switch {
	case ok:
	case os.Getenv("PLAZA_TEST_STRICT") == "1":
		t.Fatalf("this test needs %s", what)
	default:
		t.Skipf("this test needs %s", what)
	}
}

// Data returns the path of a file or folder below PLAZA_TEST_DATA. Such data is
// not part of the repository, so without it the test skips, in CI too.
func Data(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("PLAZA_TEST_DATA")
	path := filepath.Join(root, filepath.FromSlash(name))
	if _, err := os.Stat(path); root == "" || err != nil {
		t.Skipf("this test needs %s in the folder that PLAZA_TEST_DATA names", name)
	}
	return path
}
