package ghost

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/access"
	"plaza/internal/core/dom"
	"plaza/internal/importer/htmlpost"
	"plaza/internal/importer/source"
)

const (
	paywallComment = "members-only"
	gateStart      = "<!--kg-gated-block:begin"
	gateEnd        = "<!--kg-gated-block:end-->"
	emailCardLoss  = "a card that was only for mail is left out"
)

var (
	// A block that never ends takes the rest of the post.
	gatedBlock = regexp.MustCompile(`(?s)<!--\s*kg-gated-block:begin(.*?)-->(.*?)(?:<!--\s*kg-gated-block:end\s*-->|$)`)
	emailCard  = regexp.MustCompile(`"type": ?"email(?:-cta)?"|\["email(?:-cta)?",`)
)

func (s *site) text(p *post, original source.Original, column string, found source.Post) (source.Text, error) {
	visibility := found.Visibility
	var r renderer
	if err := r.render(column, original.Text); err != nil {
		return source.Text{}, err
	}
	markup, gated := withoutGatedCards(r.String(), visibility == access.Paid)
	page, err := htmlpost.Parse(s.withAddresses(markup), original)
	if err != nil {
		return source.Text{}, err
	}
	lose := func(lost bool, what string) {
		if lost {
			r.losses = append(r.losses, what)
		}
	}
	lose(gated, "a card that was only for members or for mail is left out")
	lose(column == "html" && emailCard.MatchString(string(p.Lexical+p.Mobiledoc)), emailCardLoss)
	lose(strings.TrimSpace(string(p.Head+p.Foot)) != "", "its injected code is left out")
	lose(s.hasPictureCaption[p.ID], "the caption of its feature image is left out")
	for _, loss := range r.losses {
		page.Lose("", loss)
	}
	page.Addresses = found.Addresses
	page.TeX = s.tex || htmlpost.LoadsTeX(string(p.Head+p.Foot))
	if visibility == access.Public || visibility == access.Followers {
		page.SetPaywall(nil)
	} else {
		page.SetPaywall(page.FindComment(paywallComment))
	}
	dom.Walk(page.Body, func(n *html.Node) { rewriteCard(page, n) })
	text := source.Text{Original: original, Cover: s.withAddresses(string(cmp.Or(p.FeatureImage, p.Image)))}
	text.Body, text.Losses, err = page.Markdown()
	return text, err
}

// withoutGatedCards takes out the cards that visitors did not see. Those for payers stay in the paid part of a post.
func withoutGatedCards(markup string, paid bool) (rest string, dropped bool) {
	var out strings.Builder
	paywall, copied := strings.Index(markup, "<!--"+paywallComment+"-->"), 0
	for _, match := range gatedBlock.FindAllStringSubmatchIndex(markup, -1) {
		settings := markup[match[2]:match[3]]
		forPayers := strings.Contains(settings, "status:-free") && !strings.Contains(settings, "+")
		if strings.Contains(settings, "nonMember:true") || forPayers && paid && paywall < match[0] {
			continue
		}
		out.WriteString(markup[copied:match[0]])
		copied, dropped = match[1], true
	}
	return out.String() + markup[copied:], dropped
}

// rewriteCard turns a card into plain elements.
func rewriteCard(page *htmlpost.Post, n *html.Node) {
	part := func(class string) *html.Node { return dom.FindClass(n, class) }
	caption := func() *html.Node { return dom.Element("p", dom.Children(dom.Find(n, "figcaption"))...) }
	switch {
	case dom.HasAttribute(n, "data-gh-segment"):
		page.Drop(n, "a card that was only for mail")
	case dom.HasClass(n, "kg-signup-card"):
		page.Drop(n, "a form to sign up")
	case dom.Is(n, "a") && strings.Contains(dom.Attribute(n, "href"), "#/portal"):
		page.Lose("", "a link to Ghost's sign-up is now text")
		dom.SetAttribute(n, "href", "")
	case dom.HasClass(n, "kg-bookmark-card") && part("kg-bookmark-container") != nil:
		address := dom.Attribute(part("kg-bookmark-container"), "href")
		title := dom.Element("p", dom.Link(address, cmp.Or(dom.LineOf(part("kg-bookmark-title")), address)))
		description := dom.Element("p", dom.Text(dom.LineOf(part("kg-bookmark-description"))))
		dom.Become(n, "div", dom.Element("blockquote", title, description), caption())
	case dom.HasClass(n, "kg-callout-card"):
		content := dom.Children(part("kg-callout-text"))
		dom.Become(n, "div", slices.Insert(content, 0, dom.Text(dom.LineOf(part("kg-callout-emoji"))+" "))...)
		htmlpost.Callout(n, "NOTE", "")
	case dom.HasClass(n, "kg-toggle-card"):
		summary := dom.Element("summary", dom.Text(dom.LineOf(part("kg-toggle-heading-text"))))
		dom.Become(n, "details", summary, part("kg-toggle-content"))
	case dom.HasClass(n, "kg-file-card"):
		address := dom.Attribute(dom.Find(n, "a"), "href")
		label := cmp.Or(dom.LineOf(part("kg-file-card-title")), htmlpost.FileName(address))
		dom.Become(n, "div", dom.Element("p", dom.Link(address, label)), part("kg-file-card-caption"))
	case dom.HasClass(n, "kg-audio-card", "kg-video-card") && dom.Find(n, "audio", "video") != nil:
		player := dom.Find(n, "audio", "video")
		dom.SetAttribute(player, "title", dom.LineOf(part("kg-audio-title")))
		dom.Become(n, "div", player, caption())
	case dom.HasClass(n, "kg-product-card-rating"):
		var stars strings.Builder
		for _, star := range dom.FindAll(n, "span") {
			if dom.HasClass(star, "kg-product-card-rating-active") {
				stars.WriteString("★")
			} else {
				stars.WriteString("☆")
			}
		}
		dom.Become(n, "p", dom.Text(stars.String()))
	case dom.HasClass(n, "kg-btn", "kg-product-card-button", "kg-header-card-button", "kg-cta-button") &&
		!dom.Within(n, "p") && dom.Is(n, "a"):
		dom.Become(n, "p", dom.Link(dom.Attribute(n, "href"), dom.LineOf(n)))
	}
}
