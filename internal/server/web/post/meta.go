package post

import (
	"cmp"
	"strconv"
	"time"

	"plaza/internal/core/site"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

// postMeta is what a post's page tells search engines and link previews.
func postMeta(v *ui.View, p *post.Post, part *post.Part) ui.Meta {
	meta := ui.Meta{Canonical: p.Path(""), Description: p.Excerpt, Kind: "article", Unlisted: !p.Listed(), Post: p}
	if !p.Listed() { // a preview outlives the signed addresses of its files
		return meta
	}
	// The version makes those who keep previews fetch a new one after an edit.
	drawn := site.Post(p.ID) + "/preview.png?v=" + strconv.FormatInt(p.Version, 10)
	meta.Image = drawn
	if p.Public() || p.Locked { // a payer's addresses are signed
		meta.Image, meta.Video = cmp.Or(ui.CoverURL(p), drawn), ui.PlayableVideo(p)
	}
	meta.Data = ui.LinkedData{
		"@type": "BlogPosting", "headline": p.Title, "description": p.Excerpt, "url": v.BaseURL + meta.Canonical,
		"mainEntityOfPage": v.BaseURL + meta.Canonical, "image": site.Absolute(v.BaseURL, meta.Image),
		"datePublished": p.PublishedAt.Format(time.RFC3339), "dateModified": p.UpdatedAt.Format(time.RFC3339),
		"author": v.PersonData(p.By.Member), "publisher": v.SiteData("Organization"), "keywords": p.Tags,
		"wordCount": p.Words, "commentCount": p.Counts.Comments, "isAccessibleForFree": p.Public(),
	}
	if p.Language != "" {
		meta.Data["inLanguage"] = p.Language
	}
	if part != nil {
		meta.Data["isPartOf"] = ui.LinkedData{
			"@type": "CreativeWorkSeries", "name": part.Title, "url": v.BaseURL + part.Path(),
		}
	}
	if meta.Video != nil {
		meta.Kind = "video.other"
		meta.Data["video"] = ui.LinkedData{
			"@type": "VideoObject", "name": p.Title, "thumbnailUrl": meta.Data["image"],
			"uploadDate": meta.Data["datePublished"], "contentUrl": site.Absolute(v.BaseURL, meta.Video.URL),
		}
	}
	return meta
}
