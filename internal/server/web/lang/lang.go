// Package lang holds the pages' words in English and Simplified Chinese.
package lang

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/language"

	"plaza/internal/core/fault"
)

// Each part of the site has a file for each language, named PART.CODE.toml.
//
//go:embed messages/*.toml
var files embed.FS

// Language is one set of words.
type Language struct {
	Code string // as in cookies and profiles
	Tag  string // as in HTML
	Name string // in the language itself

	localizer *i18n.Localizer
	plain     map[string]string // the messages without arguments, looked up on every page
}

// Catalog is all the languages, English first.
type Catalog struct {
	All []*Language
}

// Load reads the embedded messages.
func Load() (*Catalog, error) {
	c := &Catalog{All: []*Language{{Code: "en", Tag: "en", Name: "English"}, {Code: "zh", Tag: "zh-Hans", Name: "简体中文"}}}
	bundle := i18n.NewBundle(language.English)
	bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	for _, l := range c.All {
		if err := l.load(bundle); err != nil {
			return nil, fmt.Errorf("%s messages: %w", l.Code, err)
		}
	}
	return c, nil
}

func (l *Language) load(bundle *i18n.Bundle) error {
	names, err := fs.Glob(files, "messages/*."+l.Code+".toml")
	if err != nil {
		return err
	}
	l.localizer, l.plain = i18n.NewLocalizer(bundle, l.Code), map[string]string{}
	seen := map[string]string{}
	for _, name := range names {
		file, err := bundle.LoadMessageFileFS(files, name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, m := range file.Messages {
			if other, twice := seen[m.ID]; twice {
				return fmt.Errorf("%s is in both %s and %s", m.ID, other, name)
			}
			if seen[m.ID] = name; !strings.Contains(m.Other, "{{") {
				l.plain[m.ID] = m.Other
			}
		}
	}
	return nil
}

// Find returns the language with a code, or nil.
func (c *Catalog) Find(code string) *Language {
	for _, l := range c.All {
		if l.Code == code {
			return l
		}
	}
	return nil
}

// Choose returns the language that the reader chose or else their browser prefers.
func (c *Catalog) Choose(code, acceptLanguage string) *Language {
	if l := c.Find(code); l != nil {
		return l
	}
	// Browsers list languages best first. Any Chinese is nearer to ours than English is.
	for preferred := range strings.SplitSeq(acceptLanguage, ",") {
		tag, _, _ := strings.Cut(strings.TrimSpace(preferred), ";")
		base, _, _ := strings.Cut(tag, "-")
		if l := c.Find(strings.ToLower(base)); l != nil {
			return l
		}
	}
	return c.All[0]
}

// Has reports whether there is a message without arguments under key.
func (l *Language) Has(key string) bool { return l.plain[key] != "" }

// T returns a message.
func (l *Language) T(key string) string { return cmp.Or(l.plain[key], key) }

// With returns a message that has one argument, {{.}}.
func (l *Language) With(key string, argument any) string {
	return l.localize(&i18n.LocalizeConfig{MessageID: key, TemplateData: argument})
}

// Count returns a message about n things, with {{.}} for n.
func (l *Language) Count(key string, n int64) string {
	return l.localize(&i18n.LocalizeConfig{MessageID: key, TemplateData: n, PluralCount: n})
}

func (l *Language) localize(config *i18n.LocalizeConfig) string {
	message, err := l.localizer.Localize(config)
	if err != nil {
		return config.MessageID // a test keeps every key present; this shows where one is not
	}
	return message
}

// Explain returns a fault's message. The English is the fault's own.
func (l *Language) Explain(f *fault.Error) string {
	message, ok := l.plain["error."+f.Code]
	if !ok {
		if noun, odd := l.plain["noun."+f.Field]; odd { // a field whose name does not read as one
			f = f.On(noun)
		}
		return f.Error()
	}
	return f.Fill(message, cmp.Or(l.plain["field."+f.Field], f.Field))
}
