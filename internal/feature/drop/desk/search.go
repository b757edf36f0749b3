package desk

import (
	"encoding/json"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/postal"
	"plaza/internal/core/text"
	"plaza/internal/feature/drop/internal/store"
)

// MaxSearch is the length of a search, which a whole code fits.
const MaxSearch = 500

// Fewer digits than these would match orders by chance.
const (
	minNumberDigits = 6 // of the end of an order's number, unless a # says that it is one
	minPhoneDigits  = 4
)

var errSealedSearch = fault.New(fault.Invalid, "unknown_search",
	"This search belongs to another member or drop. Open the dashboard, and search again.")

// search is what a seller has typed, prepared for each thing that it may be.
type search struct {
	folded string // empty if nothing was typed
	packed string // without spaces, for tracking numbers
	number string // the end of an order's number, or empty
	phone  string // digits, or empty
}

func newSearch(typed string) search {
	s := search{folded: text.Fold(typed)}
	s.packed = strings.ReplaceAll(s.folded, " ", "")
	number, marked := strings.CutPrefix(s.packed, "#")
	if number == digitsOf(number) && (marked || len(number) >= minNumberDigits) {
		s.number = number
	}
	if digits := digitsOf(s.packed); len(digits) >= minPhoneDigits && strings.Trim(s.packed, "0123456789+-().") == "" {
		s.phone = digits
	}
	return s
}

func digitsOf(s string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, s)
}

func (s search) matches(o store.ScanOrdersRow) bool {
	return s.folded == "" ||
		s.number != "" && strings.HasSuffix(o.ID.String(), s.number) ||
		s.isIn("@"+o.Username) || s.isIn(o.DisplayName) || s.isIn(o.Code) ||
		strings.Contains(strings.ReplaceAll(text.Fold(o.Tracking), " ", ""), s.packed) ||
		s.matchesRecipient(o.Address)
}

func (s search) isIn(field string) bool { return strings.Contains(text.Fold(field), s.folded) }

func (s search) matchesRecipient(stored string) bool {
	var a postal.Address
	if stored == "" || json.Unmarshal([]byte(stored), &a) != nil {
		return false
	}
	// Either number may have the country's code.
	phone := digitsOf(a.Phone)
	return s.isIn(a.Name) || s.phone != "" &&
		(strings.Contains(phone, s.phone) || phone != "" && strings.HasSuffix(s.phone, strings.TrimLeft(phone, "0")))
}

// SealSearch encrypts a search for a page's URL, which browsers keep and proxies log. Only this viewer can open it.
func (s *Service) SealSearch(v access.Viewer, dropID id.ID, typed string) (string, error) {
	typed, err := text.Line("q", typed, MaxSearch)
	if err != nil || typed == "" {
		return "", err
	}
	var runes []int64
	for _, r := range typed {
		runes = append(runes, int64(r))
	}
	return s.cursors.Seal(searchScope(v, dropID), runes...), nil
}

// OpenSearch undoes SealSearch.
func (s *Service) OpenSearch(v access.Viewer, dropID id.ID, sealed string) (string, error) {
	if sealed == "" {
		return "", nil
	}
	runes, err := s.cursors.Values(searchScope(v, dropID), sealed)
	if err != nil {
		return "", errSealedSearch
	}
	var typed strings.Builder
	for _, r := range runes {
		typed.WriteRune(rune(r))
	}
	return typed.String(), nil
}

func searchScope(v access.Viewer, dropID id.ID) string {
	return "search of " + v.ID.String() + " in " + dropID.String()
}
