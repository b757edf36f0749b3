package folder

import (
	"path"
	"path/filepath"
	"regexp"

	"plaza/internal/importer/shortcode"
)

var (
	draftsFolder = regexp.MustCompile(`(?i)(?:^|/)(_?(?:drafts?|private|unpublished|trash)|草稿箱?|私密)/`)
	withinPosts  = regexp.MustCompile(`(^|/)_(posts|drafts)/`)
	assetFolder  = regexp.MustCompile(`(?i)^(source/)?(assets?|images?|img|static|media|uploads|attachments)/`)
)

// whyPlaceIsUnclear returns a reason if a file may not be meant for readers, by where it lies.
func (p *page) whyPlaceIsUnclear(hasMatter bool) string {
	if p.site == nil {
		if folder := draftsFolder.FindStringSubmatch(path.Join(filepath.Base(p.root), p.name)); folder != nil {
			return "it is in a folder named " + folder[1]
		}
		return ""
	}
	file := p.fileOf(p.site, p.name)
	switch {
	case withinPosts.MatchString(file):
	case assetFolder.MatchString(file) && p.matter.Word("title") == "":
		return "it lies among the site's assets, and may not be a page"
	case p.site.Dialect == shortcode.Jekyll && !hasMatter:
		return "it has no front matter, so Jekyll may not have made a page of it"
	}
	return ""
}
