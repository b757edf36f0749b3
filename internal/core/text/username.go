package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"plaza/internal/core/fault"
)

// The length of a username, in characters.
const (
	MinUsername = 2
	MaxUsername = 32
)

var errUsername = fault.New(fault.Invalid, "invalid_username",
	"A username may hold letters of any script, digits and _, with - or . between them.").On("username")

// Username is a well-formed username, as its owner spells it.
type Username struct{ name string }

// ParseUsername checks a username and gives its letters their plain width.
func ParseUsername(s string) (Username, error) {
	s = strings.TrimSpace(s)
	if utf8.ValidString(s) {
		s = norm.NFKC.String(s)
	}
	if err := Check("username", s, MaxUsername); err != nil {
		return Username{}, err
	}
	if utf8.RuneCountInString(s) < MinUsername {
		return Username{}, ErrTooShort.On("username").With("min", MinUsername)
	}
	if LeadingUsername(s) != s {
		return Username{}, errUsername
	}
	return Username{s}, nil
}

func (u Username) String() string { return u.name }

// Key is equal for usernames that differ only in case or width.
func (u Username) Key() string { return Fold(u.name) }

// LeadingUsername returns the longest prefix of s that is made like a username.
// It is how a mention finds its end, and stops looking just past MaxUsername.
func LeadingUsername(s string) string {
	end, count := 0, 0
	for i, r := range s {
		count++
		if count > 2*MaxUsername {
			break
		}
		switch {
		case isInvisible(r):
			return s[:end]
		case unicode.IsLetter(r), unicode.IsDigit(r), r == '_', unicode.IsMark(r) && i > 0 && i == end:
			end = i + utf8.RuneLen(r)
		case (r == '-' || r == '.') && i > 0 && i == end:
			// Part of the name only if a letter follows.
		default:
			return s[:end]
		}
	}
	return s[:end]
}
