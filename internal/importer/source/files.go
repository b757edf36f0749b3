package source

import (
	"errors"
	"os"
)

// ErrNotAFile refuses a folder, a pipe or the like.
var ErrNotAFile = errors.New("it is not a plain file")

// OpenPlain opens a file below a folder, and none outside it. It does not wait for a pipe.
func OpenPlain(folder, name string) (*os.File, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return OpenIn(root, name)
}

// OpenIn is OpenPlain in a folder that is open already.
func OpenIn(root *os.Root, name string) (*os.File, error) {
	info, err := root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, ErrNotAFile
	}
	return root.Open(name)
}
