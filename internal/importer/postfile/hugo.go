package postfile

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// mount is a folder from which Hugo takes content.
type mount struct {
	source, target   string // the target is below content
	language         string
	include, exclude []string
}

// mounts returns the content mounts of a Hugo site or, if it has none, its content folders.
func (rules *folderRules) mounts() (mounts []mount) {
	for _, config := range slices.Backward(rules.configs) {
		for _, item := range items(table(config["module"])["mounts"]) {
			values := table(item)
			target, isContent := cutFolder(path.Clean(word(values["target"]))+"/", "content")
			if !isContent {
				continue
			}
			m := mount{
				source: path.Clean(word(values["source"])), target: target, language: plainKey(word(values["lang"])),
				include: words(values["includefiles"]), exclude: words(values["excludefiles"]),
			}
			for _, pattern := range words(values["files"]) {
				if negated, found := strings.CutPrefix(pattern, "! "); found {
					m.exclude = append(m.exclude, negated)
				} else {
					m.include = append(m.include, pattern)
				}
			}
			mounts = append(mounts, m)
		}
		if len(mounts) > 0 {
			return mounts
		}
	}
	languages := rules.languages()
	for name, language := range languages {
		if folder := word(language["contentdir"]); folder != "" {
			mounts = append(mounts, mount{source: path.Clean(folder), language: name})
		}
	}
	if len(mounts) == 0 || len(mounts) < len(languages) {
		mounts = append(mounts, mount{source: path.Clean(cmp.Or(word(rules.setting("contentDir")), "content"))})
	}
	return mounts
}

// languages returns the settings of each language, by its plain key.
func (rules *folderRules) languages() map[string]fields {
	all := map[string]fields{}
	for _, config := range rules.configs {
		for name, language := range table(config["languages"]) {
			if all[name] == nil {
				all[name] = fields{}
			}
			maps.Copy(all[name], table(language))
		}
	}
	return all
}

// mountOf returns the nearest mount above a file, and the reason if Hugo does not take the file from it.
func (rules *folderRules) mountOf(page string) (nearest mount, reason string) {
	reason = "it lies outside Hugo's content folders"
	for _, m := range rules.mounts() {
		below, found := cutFolder(page, m.source)
		if found && (len(m.source) > len(nearest.source) || m.source == nearest.source && reason != "") {
			nearest, reason = m, rules.mountExcludes(m, below)
		}
	}
	return nearest, reason
}

func (rules *folderRules) mountExcludes(m mount, page string) (reason string) {
	covers := func(pattern string) bool { return isWithin(strings.Trim(pattern, "/"), page) }
	includes := func(pattern string) bool { return matches(strings.TrimPrefix(pattern, "/"), page) }
	if slices.ContainsFunc(m.exclude, covers) || len(m.include) > 0 && !slices.ContainsFunc(m.include, includes) {
		return "Hugo's module.mounts leaves it out"
	}
	suffix := strings.TrimPrefix(path.Ext(strings.TrimSuffix(page, path.Ext(page))), ".") // fr in a.fr.md
	for _, language := range []string{plainKey(suffix), m.language} {
		disabled, _ := parseFlag(word(rules.languages()[language]["disabled"]))
		isIt := func(name string) bool { return plainKey(name) == language }
		if disabled || slices.ContainsFunc(words(rules.setting("disableLanguages")), isIt) {
			return "its language is disabled"
		}
	}
	return ""
}

// hugoExcludes returns the reason if a site builds no page for a file in its content.
func (rules *folderRules) hugoExcludes(page string) (reason string) {
	for _, config := range rules.configs {
		for _, pattern := range words(config["ignorefiles"]) {
			ignored, err := regexp.MatchString(pattern, "/"+page)
			if ignored || err != nil {
				return "Hugo's ignoreFiles leaves it out"
			}
		}
	}
	if slices.Contains(words(rules.setting("disableKinds")), "page") {
		return "Hugo's disableKinds leaves it out"
	}
	return ""
}

// cascade applies the blocks whose target is a page, given from the content folder. Within one file, the first to set
// a key wins.
func (in *inherited) cascade(config fields, inContent string) {
	inContent = strings.ToLower(inContent)
	rooted := inContent != ""
	logical := "/" + strings.TrimSuffix(strings.TrimSuffix(inContent, path.Ext(inContent)), "/index")
	for _, item := range slices.Backward(items(config["cascade"])) {
		block := table(item)
		target := table(block["target"])
		pattern, kind, environment := word(target["path"]), word(target["kind"]), word(target["environment"])
		pattern = strings.ToLower(pattern)
		switch {
		case kind != "" && !matches(kind, "page"), environment != "" && !matches(environment, "production"):
		case pattern != "" && rooted && !matches(pattern, logical) && !matches(pattern, "/"+inContent):
		default:
			maps.Copy(in.defaults, table(block["params"]))
			maps.Copy(in.defaults, block)
		}
	}
}
