package access

import (
	"slices"
	"strings"

	"plaza/internal/core/fault"
)

// Scopes is a set of things that an API key may do. None of them implies another.
type Scopes uint8

// The scopes.
const (
	ReadScope Scopes = 1 << iota
	WriteScope
	AdminScope // acts with its member's rank among the staff
)

// ErrKeyNotAllowed refuses an API key whatever could turn it into a login or into another key.
var ErrKeyNotAllowed = fault.New(fault.Forbidden, "key_not_allowed",
	"An API key cannot manage keys, signing in or who is staff. Sign in to do this.")

// ScopeNames lists the scopes, from the lowest bit up.
func ScopeNames() []string { return []string{"read", "write", "admin"} }

// ParseScopes reads a list of at least one name.
func ParseScopes(names []string) (Scopes, error) {
	unknown := fault.ErrChoice.On("scopes").With("choices", strings.Join(ScopeNames(), ", "))
	if len(names) == 0 {
		return 0, unknown
	}
	var scopes Scopes
	for _, name := range names {
		bit := slices.Index(ScopeNames(), name)
		if bit < 0 {
			return 0, unknown
		}
		scopes |= 1 << bit
	}
	return scopes, nil
}

// Has reports whether a scope is in the set.
func (s Scopes) Has(scope Scopes) bool { return s&scope != 0 }

// Names lists the scopes in the set.
func (s Scopes) Names() (names []string) {
	for bit, name := range ScopeNames() {
		if s.Has(1 << bit) {
			names = append(names, name)
		}
	}
	return names
}

func (s Scopes) String() string { return strings.Join(s.Names(), " ") }

// WithScopes returns the viewer as one of their API keys acts. Without AdminScope they are no staff anywhere. An admin
// is then a seller, so that the key still manages their own drops and tiers.
func (v Viewer) WithScopes(scopes Scopes) Viewer {
	v.Scopes = scopes
	switch {
	case scopes.Has(AdminScope):
	case v.Role == Admin:
		v.Role = Seller
	case v.Role.IsStaff():
		v.Role = Member
	}
	return v
}

// UsesAPIKey reports whether the request came with an API key, and not with a login.
func (v Viewer) UsesAPIKey() bool { return v.Scopes != 0 }

// RequireLogin returns a fault unless the viewer is a member who has signed in.
func (v Viewer) RequireLogin() error {
	if v.UsesAPIKey() {
		return ErrKeyNotAllowed
	}
	return v.Require()
}
