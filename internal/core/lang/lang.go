// Package lang is the catalogue of the strings that people read, on pages and in mail.
//
// Strings are data. Each part of the program brings files named for their language, such as en.toml:
//
//	post.edit = "Edit"
//	post.delete_lead = "Delete “{{.}}”?"
//	post.likes = { one = "{{.}} like", other = "{{.}} likes" }
//
// A language is added by adding its files. One of them gives language.name and language.tag.
// Whatever a language leaves out is shown in English.
package lang

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const english = "en"

// Catalog is all the languages.
type Catalog struct {
	All []*Language // English first, then by code
}

// Load reads every .toml file in the sources, at any depth. A key that one language defines twice is an error.
func Load(sources ...fs.FS) (*Catalog, error) {
	byCode := map[string]entries{english: {}}
	for _, source := range sources {
		err := fs.WalkDir(source, ".", func(name string, _ fs.DirEntry, err error) error {
			code, isStrings := strings.CutSuffix(path.Base(name), ".toml")
			if err != nil || !isStrings {
				return err
			}
			if byCode[code] == nil {
				byCode[code] = entries{}
			}
			if err := byCode[code].readFile(source, name); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("load strings: %w", err)
		}
	}

	others := slices.DeleteFunc(slices.Sorted(maps.Keys(byCode)), func(code string) bool { return code == english })
	catalog := &Catalog{}
	for _, code := range append([]string{english}, others...) {
		own := byCode[code]
		tag, err := language.Parse(cmp.Or(own["language.tag"].text, code))
		if err != nil {
			return nil, fmt.Errorf("read the tag of language %q: %w", code, err)
		}
		catalog.All = append(catalog.All, &Language{
			Code: code, Tag: tag.String(), Name: cmp.Or(own["language.name"].text, code),
			tag: tag, printer: message.NewPrinter(tag), own: own, english: byCode[english],
		})
	}
	return catalog, nil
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

// Match returns the best language for a tag, such as "zh-CN", or for a whole Accept-Language header.
// It ignores regions and scripts, since any Chinese is nearer to ours than English is. The default is English.
func (c *Catalog) Match(tags string) *Language {
	preferred, _, err := language.ParseAcceptLanguage(tags)
	if err != nil {
		return c.All[0]
	}
	for _, tag := range preferred {
		wanted, _ := tag.Base()
		for _, l := range c.All {
			if base, _ := l.tag.Base(); base == wanted {
				return l
			}
		}
	}
	return c.All[0]
}
