//go:build ruleguard

// Package lint holds the rules of style that no stock linter has. gocritic runs them.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

func assignmentInCondition(m dsl.Matcher) {
	m.Match(
		`if $*_ = $*_; $_ { $*_ }`, `if $*_ = $*_; $_ { $*_ } else { $*_ }`,
		`if $*_ = $*_; $_ { $*_ } else if $*_ { $*_ }`,
		`switch $*_ = $*_; { $*_ }`, `switch $*_ = $*_; $_ { $*_ }`,
	).Report("give the assignment a line of its own")
}

func mergedErrors(m dsl.Matcher) {
	m.Match(`cmp.Or($err, $*_)`).
		Where(m["err"].Type.Is("error")).
		Report("cmp.Or runs the next step after one has failed; check each error in turn")
}

func bareQueryError(m dsl.Matcher) {
	m.Match(
		`if $*_, err := $q.$_($*_); err != nil { return $*_, err }`,
		`$*_, err := $q.$_($*_); if err != nil { return $*_, err }`,
		`$*_, err = $q.$_($*_); if err != nil { return $*_, err }`,
	).
		Where(m["q"].Text.Matches(`^store\.New\(.*\)$`) ||
			m["q"].Text.Matches(`^(l\.)?q$`) && m.File().PkgPath.Matches(`/feature/`)).
		Report("say what was being done: fmt.Errorf(\"…: %w\", err)")
}
