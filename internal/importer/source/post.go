package source

import (
	"time"

	"plaza/internal/core/access"
)

// Post is what a source says of a post, apart from its converted text.
type Post struct {
	// Key names the post in its site in every run: its id, or its file's path from the site's root. Without one, a
	// post whose text has changed is a new post.
	Key string
	// Wordings are its title and body as the source has them, before any conversion. A post that was imported with any
	// of them is this one. The first is stored, and there must be one.
	Wordings []Wording

	Title, Summary string // plain text
	Tags           []string
	Date, Updated  time.Time // zero if unknown
	Slug, Language string
	Section        string // a slug
	Series         []Series
	Page           bool // it stands outside the lists of posts, as About does
	Pinned         bool
	CommentsClosed bool
	Question       bool

	Audience

	// Addresses are the paths at which the old site showed it, the main one first: "/2020/01/a/" or "/?p=12".
	Addresses []string
	// TagPages are the paths of the old site's lists for its tags, each with its tag.
	TagPages map[string]string
}

// Wording is a title and a body.
type Wording struct{ Title, Body string }

// Series is a series, and a post's place in it.
type Series struct {
	Title, Description string
	Paid               bool   // it makes its posts paid
	Tier               string // for this tier, if not for all who pay
	Order              int    // from 1, or 0 to go by the post's date
}

// Audience is who saw a post on its old site. Its zero value is private.
type Audience struct {
	Visibility access.Visibility
	Tiers      []string // by name, if a paid post was not for all who pay
	LinkKey    string   // that opens an unlisted post; empty for a new one
	Draft      bool
	Scheduled  bool   // to come out at its Date
	Reason     string // why it is a draft or has a narrower audience, as in "it has a password"
}

// Private is the audience of a post that only its author may see here.
func Private(reason string) Audience { return Audience{Visibility: access.Private, Reason: reason} }

// Text is a post's content as Plaza's Markdown.
type Text struct {
	// Body has <!--paywall--> where a paid post's teaser ends. Without it, such a post has no teaser.
	Body      string
	Cover     string            // the address of a picture
	Media     []string          // those of a gallery's pictures, or of a video
	FileNames map[string]string // what files were called when they were uploaded, if not what they are now
	Comments  []Comment         // the oldest first
	Revisions []Revision        // the oldest first
	Losses    []Loss

	// Original is the text that Body was made from, in which the importer finds the lines of what it reports.
	Original Original
}

// Comment is a reader's comment. It has no email, IP or web address.
type Comment struct {
	Key, Parent string // Parent is another comment's key, or empty
	Name, Body  string // plain text, and Markdown
	Date        time.Time
	Line        int
}

// Revision is an earlier text of a post.
type Revision struct {
	Title, Summary, Body string
	Date                 time.Time
}

// Loss is something in a post that did not come along as it was.
type Loss struct {
	Line int    // in the entry's file
	What string // as in "the shortcode chart is unknown; its text is kept"
}
