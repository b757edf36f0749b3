// Package source is what the importer's readers have in common. Each reader knows one program's files, and yields the
// same kind of post.
//
// A reader writes nothing and requests nothing. It leaves the addresses of links and pictures as they were, and the
// importer points them at posts and uploads.
package source

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"os"
	"time"

	"plaza/internal/core/charset"
	"plaza/internal/core/when"
)

// MaxEntryBytes bounds one post in its source.
const MaxEntryBytes = 4 << 20

var (
	// ErrOtherFormat is a reader's answer to a path that is not its program's.
	ErrOtherFormat = errors.New("it is in another format")
	// ErrTooLarge refuses one entry.
	ErrTooLarge = fmt.Errorf("it is larger than %d MiB, the most that one post may take", MaxEntryBytes>>20)
)

// Reader recognises a file or folder by its content. It refuses one that is cut or broken as a whole, so that
// nothing of it is imported.
type Reader func(ctx context.Context, path string, options Options) (*Source, error)

// Options settle what the files leave open.
type Options struct {
	OldURL    *url.URL       // where the site was; nil to go by what its files say
	Zone      *time.Location // of dates that name none; nil to go by the site's configuration, or else UTC
	DateOrder when.Order
	Encoding  string // a WHATWG label, for the files that are neither marked nor UTF-8
}

// Source is one blog or export. It keeps no file open.
type Source struct {
	Format string   // such as "WordPress"
	URL    *url.URL // of the old site's front page, or nil
	// Site tells this source from the author's others, in every run: its host and path if it names them, or else the
	// absolute path of its folder. Options.OldURL does not change it.
	Site      string
	Feeds     []string   // the addresses of its feeds, if they are not among the usual ones
	Redirects []Redirect // that the old site had
	Len       int        // the number of entries
	HasIDs    bool       // its keys are a program's own ids, so two entries with one text are two posts
	Native    bool       // it is Plaza's own export, whose texts are as their author saw them

	// Holds reports whether the site still has the file with a key, also outside what is imported. It may be nil.
	Holds func(key string) bool

	// Entries yields the same entries in the same order each time. An error ends the import.
	Entries iter.Seq2[Entry, error]
}

// Redirect leads from a path to another address of the old site, or to another site.
type Redirect struct{ From, To string }

// Entry is one file or record: a post, something that is left out, or the reason why it cannot be read.
type Entry struct {
	File string // from the imported folder, with slashes
	Line int    // where it starts; 0 for a whole file

	Err     error  // why it cannot be read
	Skipped string // or why it is no post, as in "it is in the trash" or "14 menu items are not posts"
	Post    Post   // or else the post; the other two have a title, and one that is in the trash its key

	// Text converts the post's body. It is called at most once, before the next entry is read.
	Text func() (Text, error)
	// Open opens the local file that an address in the post means, or says why it cannot. It may be nil.
	Open func(address string) (*os.File, error)
}

// SharedError is one cause that fails many entries, such as a configuration that cannot be read. Entries in a row
// that have the same one are reported once.
type SharedError struct{ Err error }

func (e *SharedError) Error() string { return e.Err.Error() }

// WithEncodingHint adds how to name an encoding to an error that asks for one.
func WithEncodingHint(err error) error {
	if errors.Is(err, charset.ErrUnknown) {
		return fmt.Errorf("%w For example, pass --encoding gbk or --encoding windows-1252", err)
	}
	if errors.Is(err, charset.ErrNUL) {
		return fmt.Errorf("%w For example, pass --encoding utf-16le", err)
	}
	return err
}
