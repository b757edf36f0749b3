package postfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// configFiles are where a folder can say something of the posts below it. Later ones win.
var configFiles = []string{
	"config.*", "hugo.*", "config/_default/*", "config/production/*", "_config.yml", "_config.yaml", "_config.toml",
	indexFiles,
}

const indexFiles = "_index.*"

// hugoTables may each have a file of their own, such as config/_default/module.toml.
var hugoTables = []string{"cascade", "frontmatter", "languages", "module"}

// generator is the program that builds a site, or "" if the folder does not tell.
type generator string

const (
	hugo   generator = "Hugo"
	jekyll generator = "Jekyll"
	hexo   generator = "Hexo"
)

// ConfigError is a configuration file that cannot be read. All entries below it have the same one.
type ConfigError struct {
	name string
	err  error
}

func (e *ConfigError) Error() string {
	return fmt.Sprintf("%s may mark it as a draft, and cannot be read, so no post below that file is imported: %v",
		e.name, e.err)
}

type folderRules struct {
	generator generator
	configs   []fields // of a site that has its root here
	indexes   []fields // the front matter of Hugo's _index.md
	bundle    bool     // it has an index.md
	err       error
}

// setting returns a key's value in the last file that has it.
func (rules *folderRules) setting(key string) any {
	for _, config := range slices.Backward(rules.configs) {
		if value, found := config[plainKey(key)]; found {
			return value
		}
	}
	return nil
}

// holds reports whether the configuration names a folder, or one above it, as where its posts are.
func (rules *folderRules) holds(folder string) bool {
	sources := []string{rules.sourceFolder()}
	if rules.generator == hugo {
		for _, m := range rules.mounts() {
			sources = append(sources, m.source)
		}
	}
	return slices.ContainsFunc(sources, func(source string) bool {
		_, found := cutFolder(folder+"/", source)
		return found && source != "."
	})
}

func (rules *folderRules) read(site, dir, encoding string) error {
	root, err := os.OpenRoot(site)
	if err != nil {
		return err
	}
	defer root.Close()
	folder, err := fs.Sub(root.FS(), dir)
	if err != nil {
		return err
	}
	_, err = fs.Stat(folder, "index.md")
	rules.bundle = err == nil
	patterns := configFiles
	if slices.ContainsFunc(strings.Split(dir, "/"), postsFolder.MatchString) { // here it would be a post's example
		patterns = []string{indexFiles}
	}
	for _, pattern := range patterns {
		names, _ := fs.Glob(folder, pattern) // the patterns are valid
		for _, name := range names {
			stem, _, _ := strings.Cut(path.Base(name), ".")
			isTable := slices.Contains(hugoTables, stem)
			if path.Dir(name) != "." && !isTable && stem != "hugo" && stem != "config" {
				continue
			}
			values, err := readConfig(folder, name, encoding)
			if err != nil {
				return &ConfigError{path.Join(dir, name), err}
			}
			if strings.HasPrefix(name, "_index.") {
				rules.indexes = append(rules.indexes, values)
			} else if values != nil {
				if isTable && values[stem] == nil {
					values = fields{stem: map[string]any(values)}
				}
				rules.configs = append(rules.configs, values)
				rules.generator = cmp.Or(rules.generator, generatorOf(folder, name, values))
			}
		}
	}
	return nil
}

// readConfig returns nil for a file of another kind, such as config.js or the post hugo.md.
func readConfig(folder fs.FS, name, encoding string) (fields, error) {
	extension, isIndex := path.Ext(name), strings.HasPrefix(name, "_index.")
	if !isIndex && !slices.Contains([]string{".toml", ".yaml", ".yml", ".json"}, extension) {
		return nil, nil
	}
	info, err := fs.Stat(folder, name)
	if err != nil || info.IsDir() {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > MaxEntryBytes {
		return nil, errors.New("it is not a plain file of a few megabytes")
	}
	content, err := fs.ReadFile(folder, name)
	if err != nil {
		return nil, err
	}
	source, err := decode(content, encoding)
	if err != nil {
		return nil, err
	}
	var values fields
	switch {
	case strings.TrimSpace(source) == "":
	case isIndex:
		values, _, err = splitFrontMatter(source)
	case extension == ".toml":
		values, err = tomlFields("it", source)
	case extension == ".json":
		values, err = jsonFields([]byte(strings.TrimSpace(source)))
	default:
		values, err = yamlFields("it", source)
	}
	if values == nil {
		values = fields{}
	}
	return values, err
}

// generatorOf tells by a configuration file and what lies beside it.
func generatorOf(folder fs.FS, name string, config fields) generator {
	has := func(name string) bool {
		_, err := fs.Stat(folder, name)
		return err == nil
	}
	if strings.HasPrefix(name, "_config.") {
		if config["source"] == nil && (config["sourcedir"] != nil || has("source") && !has("_posts")) {
			return hexo
		}
		return jekyll
	}
	hasHugoKey := config["baseurl"] != nil || config["contentdir"] != nil || member(config["module"], "mounts") != nil
	if !strings.HasPrefix(name, "config.") || has("content") || hasHugoKey {
		return hugo
	}
	return "" // many programs have a config.json
}
