// Package id makes and parses the 64-bit Snowflake ids of everything stored:
// 41 bits of milliseconds, 10 of node number and 12 of sequence.
package id

import (
	"strconv"

	"plaza/internal/core/fault"
)

// ID identifies a stored thing. The zero value means "none". In JSON an id is
// a string, because JavaScript's numbers lose bits above 2^53.
type ID int64

var errSyntax = fault.New(fault.Invalid, "invalid_id", "The {field} is not a valid id.").On("id")

// Parse reads the decimal form of an id that was given in the named field.
func Parse(field, s string) (ID, error) {
	n, err := strconv.ParseUint(s, 10, 63)
	if err != nil || n == 0 {
		return 0, errSyntax.On(field)
	}
	return ID(n), nil
}

// ParseOptional is Parse, except that the empty string gives the zero id.
func ParseOptional(field, s string) (ID, error) {
	if s == "" {
		return 0, nil
	}
	return Parse(field, s)
}

// ParseAll is Parse for a list. It keeps a nil list nil.
func ParseAll(field string, all []string) (ids []ID, err error) {
	if all != nil {
		ids = make([]ID, len(all))
	}
	for i, s := range all {
		ids[i], err = Parse(field, s)
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// OrNone reads an id from an address. A malformed one gives the zero id, under
// which nothing is found.
func OrNone(s string) ID {
	parsed, err := Parse("id", s)
	if err != nil {
		return 0
	}
	return parsed
}

func (i ID) String() string { return strconv.FormatInt(int64(i), 10) }

// MarshalText implements encoding.TextMarshaler.
func (i ID) MarshalText() ([]byte, error) {
	return strconv.AppendInt(nil, int64(i), 10), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (i *ID) UnmarshalText(b []byte) error {
	n, err := strconv.ParseUint(string(b), 10, 63)
	if err != nil {
		return errSyntax
	}
	*i = ID(n)
	return nil
}
