package hugo

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/generator"
)

// mount is a folder from which Hugo takes content.
type mount struct {
	source, target   string // the target is below content
	language         string
	include, exclude []string
}

// readMounts returns the content mounts of a Hugo site or, if it has none, its content folders.
func (s *Site) readMounts() (mounts []mount) {
	for _, config := range slices.Backward(s.config) {
		for _, item := range frontmatter.Items(config.Get("module.mounts")) {
			values := frontmatter.Table(item)
			target, isContent := generator.CutFolder(path.Clean(values.Word("target"))+"/", "content")
			if !isContent {
				continue
			}
			m := mount{
				source: path.Clean(values.Word("source")), target: target,
				language: frontmatter.Key(values.Word("lang")),
				include:  frontmatter.Words(values["includefiles"]),
				exclude:  frontmatter.Words(values["excludefiles"]),
			}
			for _, pattern := range frontmatter.Words(values["files"]) {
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
	for name, language := range s.languages {
		if folder := language.config.Word("contentDir"); folder != "" {
			mounts = append(mounts, mount{source: path.Clean(folder), language: name})
		}
	}
	if len(mounts) == 0 || len(mounts) < len(s.languages) {
		mounts = append(mounts, mount{source: path.Clean(cmp.Or(s.config.Word("contentDir"), "content"))})
	}
	return mounts
}

// mountOf returns the nearest mount above a file, and the reason if Hugo does not take the file from it.
func (s *Site) mountOf(page string) (nearest mount, reason string) {
	reason = "it lies outside Hugo's content folders"
	for _, m := range s.mounts {
		below, found := generator.CutFolder(page, m.source)
		if found && (len(m.source) > len(nearest.source) || m.source == nearest.source && reason != "") {
			nearest, reason = m, s.mountExcludes(m, below)
		}
	}
	return nearest, reason
}

func (s *Site) mountExcludes(m mount, page string) (reason string) {
	covers := func(pattern string) bool { return generator.IsWithin(strings.Trim(pattern, "/"), page) }
	includes := func(pattern string) bool { return generator.Matches(strings.TrimPrefix(pattern, "/"), page) }
	if slices.ContainsFunc(m.exclude, covers) || len(m.include) > 0 && !slices.ContainsFunc(m.include, includes) {
		return "Hugo's module.mounts leaves it out"
	}
	suffix := strings.TrimPrefix(path.Ext(strings.TrimSuffix(page, path.Ext(page))), ".") // fr in a.fr.md
	if s.isDisabled(frontmatter.Key(suffix)) || s.isDisabled(m.language) {
		return "its language is disabled"
	}
	return ""
}

func (s *Site) isDisabled(language string) bool {
	isIt := func(name string) bool { return frontmatter.Key(name) == language }
	return s.languages[language].config.Is("disabled") ||
		slices.ContainsFunc(frontmatter.Words(s.config.Get("disableLanguages")), isIt)
}

// excludes returns the reason if a site builds no page for a file in its content.
func (s *Site) excludes(page string) (reason string) {
	for _, config := range s.config {
		for _, pattern := range frontmatter.Words(config["ignorefiles"]) {
			ignored, err := regexp.MatchString(pattern, "/"+page)
			if ignored || err != nil {
				return "Hugo's ignoreFiles leaves it out"
			}
		}
	}
	if slices.Contains(frontmatter.Words(s.config.Get("disableKinds")), "page") {
		return "Hugo's disableKinds leaves it out"
	}
	return ""
}

// Cascade applies the blocks whose target is a page, given from the content folder. Within one file, the first to set
// a key wins.
func Cascade(defaults, config frontmatter.Fields, inContent string) {
	inContent = strings.ToLower(inContent)
	rooted := inContent != ""
	logical := "/" + strings.TrimSuffix(strings.TrimSuffix(inContent, path.Ext(inContent)), "/index")
	for _, item := range slices.Backward(frontmatter.Items(config["cascade"])) {
		block := frontmatter.Table(item)
		target := frontmatter.Table(block["target"])
		pattern, kind, environment := target.Word("path"), target.Word("kind"), target.Word("environment")
		pattern = strings.ToLower(pattern)
		switch {
		case kind != "" && !generator.Matches(kind, "page"):
		case environment != "" && !generator.Matches(environment, "production"):
		case pattern != "" && rooted && !generator.Matches(pattern, logical) &&
			!generator.Matches(pattern, "/"+inContent):
		default:
			maps.Copy(defaults, frontmatter.Table(block["params"]))
			maps.Copy(defaults, block)
		}
	}
}
