package ui

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/server"
)

// Form is what a form's fields show, and what is wrong with them.
type Form struct {
	url.Values

	Field   string // at fault; empty if the problem is with no one field
	Problem string

	refusal error
	status  int
}

// NewForm returns an empty form if refusal is nil, and otherwise what was typed and why it was not accepted.
func (r *Request) NewForm(refusal error) Form {
	if refusal == nil || r.WantsJSON() {
		return Form{refusal: refusal}
	}
	problem, status := server.Explain(r.Ctx, refusal)
	return Form{
		Values: r.Form, Field: problem.Field, Problem: r.Language().Explain(problem), refusal: refusal, status: status,
	}
}

// FormOr is NewForm for a form that starts with some values.
func (r *Request) FormOr(refusal error, values url.Values) Form {
	if refusal != nil {
		return r.NewForm(refusal)
	}
	return Form{Values: values}
}

// LocalTimeLayout is how a datetime-local field writes a time.
const LocalTimeLayout = "2006-01-02T15:04"

// Int reads a number from the form: 0 if it is left empty, and -1 if it is no number,
// which every range refuses.
func (r *Request) Int(field string) int64 {
	typed := text.Fold(r.Form.Get(field))
	n, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(typed), "0"), 10, 64)
	if err != nil {
		return -1
	}
	return n
}

var (
	errNotWhole = fault.New(fault.Invalid, "not_a_whole_number", "Give the {field} as a whole number, such as 30.")
	errNotTime  = fault.New(fault.Invalid, "unreadable_time",
		"Give the {field} as a date and a time that exist, such as 2030-05-01T20:00.")
	errSkippedTime = fault.New(fault.Invalid, "skipped_time", "The clocks in {zone} skip that time. Choose another.")
)

// Uint reads a number that is not negative, and 0 from an empty field.
func (r *Request) Uint(field string) (int64, error) {
	n, err := strconv.ParseUint(cmp.Or(width.Narrow.String(strings.TrimSpace(r.Form.Get(field))), "0"), 10, 32)
	if err != nil {
		return 0, errNotWhole.On(field)
	}
	return int64(n), nil
}

// LocalTime reads a time on a zone's clocks. A field that still shows old means old,
// with its seconds, and on whichever side of a repeated hour it lies.
func (r *Request) LocalTime(field string, zone *time.Location, old time.Time) (time.Time, error) {
	typed := strings.Replace(strings.TrimSpace(r.Form.Get(field)), " ", "T", 1)
	if typed == old.In(zone).Format(LocalTimeLayout) {
		return old, nil
	}
	wall, err := time.Parse(LocalTimeLayout, typed)
	if err != nil {
		return old, errNotTime.On(field)
	}
	t := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), 0, 0, zone)
	if t.Format(LocalTimeLayout) != wall.Format(LocalTimeLayout) {
		return old, errSkippedTime.On(field).With("zone", zone)
	}
	return t.UTC(), nil
}
