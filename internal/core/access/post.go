package access

import (
	"crypto/subtle"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
)

// State is where a post stands in its life.
type State string

// The states of a post.
const (
	Draft     State = "draft"
	Waiting   State = "waiting" // published by its author, but its time has not come or its video is not ready
	Published State = "published"
	Deleted   State = "deleted"
)

// Visibility is the audience that an author chose for a post.
type Visibility string

// The audiences of a post.
const (
	Public    Visibility = "public"
	Unlisted  Visibility = "unlisted" // anyone with its key, but in no list
	Followers Visibility = "followers"
	Paid      Visibility = "paid" // whole for those who pay its author, and a teaser for everyone else
	Private   Visibility = "private"
	// Withheld is the visibility of a post under moderation, which no author can choose.
	Withheld Visibility = "withheld"
	// SectionOnly takes the place of Public in a section that is limited to a tier. No author can choose it either.
	SectionOnly Visibility = "section"
)

// ParseVisibility checks the name of an audience.
func ParseVisibility(s string) (Visibility, error) {
	switch v := Visibility(s); v {
	case Public, Unlisted, Followers, Paid, Private:
		return v, nil
	}
	return "", fault.ErrChoice.On("visibility").With("choices", "public, unlisted, followers, paid, private")
}

// Within reports whether everyone in this audience is also in the other. If not, a change to it reaches new readers.
func (v Visibility) Within(other Visibility) bool {
	return v == other || v == Private || other == Public
}

// Listed reports whether a published post with this audience is in the lists that everyone shares.
func (v Visibility) Listed() bool { return Post{State: Published, Visibility: v}.Listed() }

// NoKey is stored as the key of a post that was shared before unlisted posts had keys. Its id alone opens it.
const NoKey = "-"

// Post is all that the rules need to know of a post.
type Post struct {
	Author     id.ID
	State      State
	Visibility Visibility
	Key        string // opens it while it is unlisted; nothing opens an empty one
}

// Listed reports whether the post belongs in the lists that everyone shares.
func (p Post) Listed() bool { return p.Sight(Viewer{}, Relation{}, ByList) != Hidden }

// Public reports whether everyone gets all of the post.
func (p Post) Public() bool { return p.Sight(Viewer{}, Relation{}, ByList) == Whole }

// NeedsKey reports whether the post's address must carry its key.
func (p Post) NeedsKey() bool { return p.Visibility == Unlisted && p.Key != NoKey }

// Sight says what a viewer who stands in rel to the author gets. Staff get no exception: private means private.
func (p Post) Sight(v Viewer, rel Relation, via Via) Sight {
	if v.is(p.Author) {
		unpublished := p.State == Draft || p.State == Waiting
		return wholeIf(p.State == Published || unpublished && via != ByList)
	}
	if p.State != Published || v.cutOff(rel) {
		return Hidden
	}
	switch p.Visibility {
	case Public:
		return Whole
	case Unlisted:
		return wholeIf(via != ByList && p.opensWith(v.Key))
	case Followers:
		return wholeIf(rel.Following && rel.ApprovedBy)
	case Paid:
		return max(Teaser, wholeIf(rel.Paying))
	case SectionOnly:
		return wholeIf(rel.Admitted)
	default:
		return Hidden
	}
}

func (p Post) opensWith(key string) bool {
	return p.Key == NoKey || p.Key != "" && subtle.ConstantTimeCompare([]byte(key), []byte(p.Key)) == 1
}

// ManagedBy reports whether the viewer may change or delete the post, and read the notes in its source.
func (p Post) ManagedBy(v Viewer) bool { return v.is(p.Author) }
