package lang

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"plaza/internal/core/fault"
)

// Language gives the strings of one language. A key that no file defines comes back as it is, which shows the gap.
type Language struct {
	Code string // as in cookies, profiles and the names of its files
	Tag  string // as in HTML
	Name string // in the language itself

	tag          language.Tag
	printer      *message.Printer
	own, english entries
}

func (l *Language) find(key string) entry {
	if found, ok := l.own[key]; ok {
		return found
	}
	return l.english[key]
}

// Has reports whether there is a string for key, if only in English.
func (l *Language) Has(key string) bool { return l.find(key).text != "" }

// Translates reports whether the language has a string of its own for key.
func (l *Language) Translates(key string) bool { return l.own[key].text != "" }

// T returns a string. data is at most one value: what {{.}} stands for, or a map or struct for {{.Name}}.
func (l *Language) T(key string, data ...any) string {
	found := l.find(key)
	switch {
	case found.text == "":
		return key
	case len(data) == 0:
		return found.text
	case found.template == nil:
		return strings.ReplaceAll(found.text, argument, fmt.Sprint(data[0]))
	}
	var out strings.Builder
	if err := found.template.Execute(&out, data[0]); err != nil {
		return key
	}
	return out.String()
}

// Count returns the plural form that suits n, with n for {{.}}.
func (l *Language) Count(key string, n int64) string {
	found := l.find(key)
	form := plural.Cardinal.MatchPlural(l.tag, int(max(n, -n)), 0, 0, 0, 0)
	return strings.ReplaceAll(cmp.Or(found.forms[form], found.text, key), argument, strconv.FormatInt(n, 10))
}

// Date writes t in the layout under key, such as "Jan 2, 2006" (see time.Layout).
// A language names the months in language.months and language.short_months, with commas between them.
func (l *Language) Date(key string, t time.Time) string {
	layout := l.T(key)
	month, list := "January", "language.months"
	if !strings.Contains(layout, month) {
		month, list = "Jan", "language.short_months"
	}
	before, after, named := strings.Cut(layout, month)
	names := strings.Split(l.T(list), ",")
	if !named || len(names) != 12 {
		return t.Format(layout)
	}
	return t.Format(before) + strings.TrimSpace(names[t.Month()-1]) + t.Format(after)
}

// Format writes a number with its thousands apart, or a currency's symbol, as the language does.
func (l *Language) Format(value any) string { return l.printer.Sprint(value) }

// Explain returns a fault's message from the table "error". The English one is the fault's own.
func (l *Language) Explain(f *fault.Error) string {
	if translated := l.find("error." + f.Code).text; translated != "" {
		return f.Fill(translated, cmp.Or(l.find("field."+f.Field).text, f.Field))
	}
	// The name of a field such as cover_id does not read well in a sentence.
	if noun := l.find("noun." + f.Field).text; noun != "" {
		f = f.On(noun)
	}
	return f.Error()
}
