package lang

import (
	"fmt"
	"io/fs"
	"strings"
	"text/template"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/feature/plural"
)

// argument is the placeholder of a string with one argument.
const argument = "{{.}}"

var pluralForms = map[string]plural.Form{
	"zero": plural.Zero, "one": plural.One, "two": plural.Two, "few": plural.Few, "many": plural.Many,
	"other": plural.Other,
}

// entries are one language's strings, by keys such as "post.edit".
type entries map[string]entry

type entry struct {
	text     string
	forms    map[plural.Form]string // if it depends on a number; text is then the form "other"
	template *template.Template     // if it has named arguments, such as {{.Buyer}}
}

func (all entries) readFile(source fs.FS, name string) error {
	content, err := fs.ReadFile(source, name)
	if err != nil {
		return err
	}
	var tables map[string]map[string]any
	if err := toml.Unmarshal(content, &tables); err != nil {
		return err
	}
	for table, values := range tables {
		for name, value := range values {
			key := table + "." + name
			if _, twice := all[key]; twice {
				return fmt.Errorf("%s is defined twice", key)
			}
			parsed, err := parseEntry(value)
			if err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
			all[key] = parsed
		}
	}
	return nil
}

func parseEntry(value any) (entry, error) {
	if text, ok := value.(string); ok {
		if strings.Count(text, "{{") == strings.Count(text, argument) {
			return entry{text: text}, nil
		}
		parsed, err := template.New("").Option("missingkey=error").Parse(text)
		return entry{text: text, template: parsed}, err
	}
	table, _ := value.(map[string]any)
	forms := map[plural.Form]string{}
	for name, text := range table {
		form, known := pluralForms[name]
		if !known {
			return entry{}, fmt.Errorf("%q is not a plural form", name)
		}
		forms[form] = fmt.Sprint(text)
	}
	if forms[plural.Other] == "" {
		return entry{}, fmt.Errorf("want a string, or plural forms with %q", "other")
	}
	return entry{text: forms[plural.Other], forms: forms}, nil
}
