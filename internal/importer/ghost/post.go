package ghost

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/when"
	"plaza/internal/importer/source"
)

// post is a row of the posts table, of any version.
type post struct {
	ID, UUID, Title, Slug, Type, Page, Status, Visibility value
	HTML, Lexical, Mobiledoc, Markdown                    value

	Image        value
	FeatureImage value `json:"feature_image"`
	Excerpt      value `json:"custom_excerpt"`
	Author       value `json:"author_id"`
	Created      value `json:"created_at"`
	Published    value `json:"published_at"`
	Updated      value `json:"updated_at"`
	Head         value `json:"codeinjection_head"`
	Foot         value `json:"codeinjection_foot"`

	line int
	raw  []byte
}

// original returns the column that the post's text is taken from, and its name.
func (p *post) original() (source.Original, string) {
	text, column := p.HTML, "html"
	switch {
	case strings.TrimSpace(string(text)) != "":
	case p.Lexical != "":
		text, column = p.Lexical, "lexical"
	case p.Mobiledoc != "":
		text, column = p.Mobiledoc, "mobiledoc"
	case p.Markdown != "":
		text, column = p.Markdown, "markdown"
	}
	before := p.raw[:max(0, bytes.Index(p.raw, []byte(`"`+column+`":`)))]
	return source.Original{Text: string(text), Line: p.line + bytes.Count(before, []byte("\n")), Flat: true}, column
}

// key is the same in every export of a site, and in no other's. The first versions counted their ids from 1.
func (p *post) key() string {
	if _, err := strconv.Atoi(string(p.ID)); p.UUID == "" && (err == nil || p.ID == "") {
		return string(p.ID + " " + cmp.Or(p.Created, p.Published) + " " + p.Slug)
	}
	return string(cmp.Or(p.UUID, p.ID))
}

func (s *site) entry(p *post) source.Entry {
	original, column := p.original()
	found := source.Post{Title: strings.TrimSpace(string(p.Title))}
	if len(original.Text) > source.MaxEntryBytes {
		return source.Entry{Post: found, Err: source.ErrTooLarge}
	}
	found.Key, found.Slug, found.Summary = p.key(), string(p.Slug), strings.TrimSpace(string(p.Excerpt))
	found.Wordings = []source.Wording{{Title: string(p.Title), Body: original.Text}}
	found.Date, found.Updated = date(cmp.Or(p.Published, p.Created)), date(p.Updated)
	found.Page = p.Type == "page" || p.Page.isTrue()
	found.Audience = s.audience(p)
	tags := related(s.tagsOf[p.ID], s.tags)
	found.TagPages = map[string]string{}
	for _, tag := range tags {
		if tag.isPublic() {
			found.Tags = append(found.Tags, string(tag.Name))
			found.TagPages[s.tagPage(tag)] = string(tag.Name)
		}
	}
	found.Addresses = s.addresses(p, found, tags)
	return source.Entry{Post: found, Text: func() (source.Text, error) {
		return s.text(p, original, column, found)
	}}
}

func (tag named) isPublic() bool {
	return tag.Name != "" && tag.Name[0] != '#' && tag.Visibility != "internal"
}

// date is zero for what is none. Ghost keeps its dates in UTC.
func date(v value) time.Time {
	t, err := when.Parse(string(v), time.UTC, "")
	if err != nil {
		return time.Time{}
	}
	return t
}

func (s *site) audience(p *post) source.Audience {
	audience := s.readers(p)
	switch p.Status {
	case "published":
	case "scheduled":
		audience.Scheduled = true
	case "draft":
		audience.Draft, audience.Reason = true, cmp.Or(audience.Reason, "it was a draft")
	case "sent":
		return source.Private("it was only sent by mail")
	default:
		return source.Private("its status “" + string(p.Status) + "” is unknown")
	}
	return audience
}

// readers returns who could see a post once it was published.
func (s *site) readers(p *post) source.Audience {
	switch {
	case s.private:
		return source.Private("its whole site had a password")
	case s.emailOnly[p.ID]:
		return source.Private("it was only for sending by mail")
	}
	switch p.Visibility {
	case "public", "": // the first versions had no other
		return source.Audience{Visibility: access.Public}
	case "members":
		return source.Audience{Visibility: access.Followers, Reason: "it was for members, paying or not"}
	case "paid":
		return source.Audience{Visibility: access.Paid}
	case "tiers":
		audience := source.Audience{Visibility: access.Paid}
		for _, tier := range related(s.tiersOf[p.ID], s.tiers) {
			if tier.Name != "" && tier.Type != "free" {
				audience.Tiers = append(audience.Tiers, string(tier.Name))
			}
		}
		if len(audience.Tiers) == 0 {
			return source.Private("it was for tiers, and the export names no paid one")
		}
		return audience
	}
	return source.Private("its audience “" + string(p.Visibility) + "” is unknown")
}
