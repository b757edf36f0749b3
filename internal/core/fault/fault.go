// Package fault defines the errors that a member is meant to read. A fault
// knows nothing of HTTP: the server maps its Kind to a status in one table.
package fault

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"
)

// Kind says what the caller can do about a fault.
type Kind int

// The kinds of fault.
const (
	Internal     Kind = iota // our mistake; nothing the caller can do
	Malformed                // the request cannot be read at all
	Invalid                  // a field has a wrong value
	Unauthorized             // not signed in
	Forbidden                // signed in, but not allowed
	NotFound                 // absent or hidden
	Conflict                 // at odds with the current state
	Gone                     // it existed, and will not work again
	TooLarge                 // over a size limit
	TooMany                  // over a rate limit
	Unavailable              // overloaded, or a store is down
)

// Error is a fault. Values are immutable, so packages declare them once and
// refine copies with On, With and After.
type Error struct {
	Kind       Kind
	Code       string // stable; pages translate by it
	Field      string // the input at fault, if any
	Args       map[string]any
	RetryAfter time.Duration
	message    string
}

// Faults that belong to no single feature.
var (
	ErrInternal  = New(Internal, "internal", "Something went wrong on our side. Try again in a moment.")
	ErrNotFound  = New(NotFound, "not_found", "This does not exist, or you may not see it.")
	ErrSignIn    = New(Unauthorized, "sign_in_required", "Sign in to do this.")
	ErrForbidden = New(Forbidden, "forbidden", "You are not allowed to do this.")
	ErrBusy      = New(Unavailable, "busy", "The site is too busy right now. Try again in a moment.").After(time.Second)
	ErrStale     = New(Conflict, "stale_version",
		"This was changed somewhere else since you loaded it, so nothing was saved. Reload it and make your "+
			"change again.")
	ErrChoice = New(Invalid, "unknown_choice", "The {field} must be one of: {choices}.")
)

// Within refuses a number that is out of its range.
func Within(field string, n, least, most int64) error {
	if n < least || n > most {
		return New(Invalid, "out_of_range", "The {field} must be between {min} and {max}.").On(field).
			With("min", least).With("max", most)
	}
	return nil
}

// New declares a fault. The message says what happened and what to do; it may
// refer to {field} and to any argument given to With.
func New(kind Kind, code, message string) *Error {
	return &Error{Kind: kind, Code: code, message: message}
}

// On names the field at fault.
func (e *Error) On(field string) *Error {
	c := *e
	c.Field = field
	return &c
}

// With supplies the value of one placeholder of the message.
func (e *Error) With(name string, value any) *Error {
	c := *e
	c.Args = make(map[string]any, len(e.Args)+1)
	maps.Copy(c.Args, e.Args)
	c.Args[name] = value
	return &c
}

// After says when the same request may succeed.
func (e *Error) After(wait time.Duration) *Error {
	c := *e
	c.RetryAfter = wait
	return &c
}

// Unless returns err if there is one, and otherwise the fault. It is for a step
// that can both fail and come out the wrong way.
func (e *Error) Unless(err error) error {
	if err != nil {
		return err
	}
	return e
}

// Error returns the message in English.
func (e *Error) Error() string {
	return e.Fill(e.message, strings.ReplaceAll(e.Field, "_", " "))
}

// Fill puts the fault's arguments and a label for its field into a message,
// such as a translation of its own.
func (e *Error) Fill(message, fieldLabel string) string {
	if !strings.Contains(message, "{") {
		return message
	}
	pairs := []string{"{field}", fieldLabel}
	for name, value := range e.Args {
		pairs = append(pairs, "{"+name+"}", fmt.Sprint(value))
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

// Is reports whether target has the same code, whatever its field or arguments.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

// From returns the fault inside err, or ErrInternal when err is not meant for
// a member's eyes.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return ErrInternal
}
