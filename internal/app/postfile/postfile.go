// Package postfile forwards to plaza/internal/importer/postfile, for the tests that still import this path.
package postfile

import "plaza/internal/importer/postfile"

// The types of the same names there.
type (
	Entry   = postfile.Entry
	Options = postfile.Options
	Post    = postfile.Post
)

// Open is the function of the same name there.
var Open = postfile.Open
