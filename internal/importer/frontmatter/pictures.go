package frontmatter

import (
	"path"
	"slices"
	"strings"

	"plaza/internal/importer/source"
)

// coverKeys are where themes keep a post's picture, the likeliest first.
var coverKeys = []string{
	"cover", "coverImage", "cover_img", "featuredImage", "featureImage", "image", "images", "thumbnail", "banner",
	"index_img", "banner_img", "top_img", "header_img", "header_image", "header", "heroImage", "hero", "img",
	"featuredImagePreview",
}

// Pictures returns a text with the cover and the gallery that the fields name, and the names of their files.
func (f Fields) Pictures() source.Text {
	found := source.Text{Cover: f.With(Table(f["params"])).cover()}
	for _, address := range slices.Concat(Words(f["media"]), Words(f["photos"])) {
		if isPicture(address) {
			found.Media = append(found.Media, address)
		}
	}
	for name, original := range Pairs(f.Get("file_names")) {
		if found.FileNames == nil {
			found.FileNames = map[string]string{}
		}
		found.FileNames[name] = Word(original)
	}
	return found
}

// cover passes over values that are no address, since themes also use these keys as switches.
func (f Fields) cover() string {
	for _, key := range coverKeys {
		values := Items(f.Get(key))
		if len(values) == 0 {
			continue
		}
		nested := Table(values[0]).Word("image", "path", "src", "url", "feature", "overlay_image", "teaser")
		for _, address := range []string{strings.TrimSpace(Word(values[0])), nested} {
			if isPicture(address) {
				return address
			}
		}
	}
	return ""
}

// CoverCaption returns the caption or credit that the fields give a cover, or "".
func (f Fields) CoverCaption() string {
	all := f.With(Table(f["params"]))
	for _, key := range coverKeys {
		if caption := all.Word(key+".caption", key+".credit", key+"_caption", key+"_credit"); caption != "" {
			return caption
		}
	}
	return ""
}

func isPicture(address string) bool {
	if strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") {
		return true
	}
	return path.Ext(address) != "" && !strings.HasPrefix(address, "data:") && !strings.Contains(address, "gradient(")
}
