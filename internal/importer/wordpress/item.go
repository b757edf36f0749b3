package wordpress

import (
	"cmp"
	"slices"
	"strings"

	"plaza/internal/importer/source"
)

// item is an <item>: a post, a page, an attachment, or anything else that WordPress stores as a post.
type item struct {
	line                                int
	id, parent, order, kind, status     string
	title, link, slug, creator, excerpt string
	date, dateGMT, published            string
	modified, modifiedGMT               string
	password, sticky, commentStatus     string
	attachmentURL                       string
	content                             source.Original
	terms                               []term
	meta                                map[string][]string

	comments            []comment // the approved ones
	unapproved, pings   int
	commentsWithoutRoom int
	size                int // of the terms, meta and comments
}

type term struct{ taxonomy, slug, name string }

type comment struct {
	id, parent, author, date, dateGMT string
	content                           source.Original
}

// maxItemBytes bounds what is kept of an item beside its fields.
const maxItemBytes = 24 << 20

// hasRoom counts some bytes against maxItemBytes.
func (it *item) hasRoom(bytes int) bool {
	const overhead = 200
	it.size += bytes + overhead
	return it.size <= maxItemBytes
}

// usedMeta are the keys that are kept, besides those that restrict a post.
var usedMeta = []string{
	"_thumbnail_id", "_wp_old_slug", "_wp_old_date", "_wp_attachment_image_alt", "footnotes", "enclosure",
	"_series_part", "_elementor_edit_mode", jetpackAccess, jetpackTier,
}

func (it *item) metaValue(key string) string {
	if len(it.meta[key]) == 0 {
		return ""
	}
	return it.meta[key][0]
}

func (p *parser) item(e element) (*item, error) {
	it := &item{line: e.line, meta: map[string][]string{}, content: source.Original{Line: e.line}}
	fields := map[string]*string{
		"title": &it.title, "link": &it.link, "dc:creator": &it.creator, "excerpt:encoded": &it.excerpt,
		"pubDate": &it.published, "wp:post_id": &it.id, "wp:post_parent": &it.parent, "wp:menu_order": &it.order,
		"wp:post_type": &it.kind, "wp:status": &it.status, "wp:post_name": &it.slug, "wp:post_date": &it.date,
		"wp:post_date_gmt": &it.dateGMT, "wp:post_modified": &it.modified, "wp:post_modified_gmt": &it.modifiedGMT,
		"wp:post_password": &it.password, "wp:is_sticky": &it.sticky, "wp:comment_status": &it.commentStatus,
		"wp:attachment_url": &it.attachmentURL,
	}
	err := p.children(e, func(child element) (err error) {
		switch child.name {
		case "content:encoded":
			it.content.Line = child.line
			it.content.Text, err = p.text(child)
			return err
		case "category":
			return p.term(child, it)
		case "wp:postmeta":
			return p.meta(child, it)
		case "wp:comment":
			return p.comment(child, it)
		}
		return p.field(child, fields[child.name])
	})
	it.kind = cmp.Or(it.kind, "post")
	return it, err
}

func (p *parser) term(e element, it *item) error {
	t := term{taxonomy: cmp.Or(e.attribute("domain"), "category"), slug: e.attribute("nicename")}
	err := p.field(e, &t.name)
	if it.hasRoom(len(t.taxonomy) + len(t.slug) + len(t.name)) {
		it.terms = append(it.terms, t)
	}
	return err
}

func (p *parser) meta(e element, it *item) error {
	var key, value string
	err := p.fields(e, map[string]*string{"wp:meta_key": &key, "wp:meta_value": &value})
	if restricts(key, value) {
		it.meta[restrictingKey] = []string{key}
	} else if slices.Contains(usedMeta, key) && (len(it.meta[key]) == 0 || it.hasRoom(len(value))) {
		it.meta[key] = append(it.meta[key], value)
	}
	return err
}

func (p *parser) comment(e element, it *item) error {
	var c comment
	var approved, kind string
	fields := map[string]*string{
		"wp:comment_id": &c.id, "wp:comment_parent": &c.parent, "wp:comment_author": &c.author,
		"wp:comment_date": &c.date, "wp:comment_date_gmt": &c.dateGMT, "wp:comment_content": &c.content.Text,
		"wp:comment_approved": &approved, "wp:comment_type": &kind,
	}
	c.content.Line = e.line
	err := p.children(e, func(child element) error {
		if child.name == "wp:comment_content" {
			c.content.Line = child.line
		}
		return p.field(child, fields[child.name])
	})
	switch {
	case approved != "1" && !strings.EqualFold(approved, "approve"):
		it.unapproved++
	case kind != "" && kind != "comment":
		it.pings++
	case !it.hasRoom(len(c.id) + len(c.parent) + len(c.author) + len(c.date) + len(c.dateGMT) + len(c.content.Text)):
		it.commentsWithoutRoom++
	default:
		it.comments = append(it.comments, c)
	}
	return err
}
