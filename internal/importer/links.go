package importer

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"plaza/internal/core/site"
	"plaza/internal/feature/redirect"
	"plaza/internal/importer/reference"
	"plaza/internal/importer/source"
)

var (
	// wrapped is a web address with stray marks around it.
	wrapped   = regexp.MustCompile(`^[(*_"'\s]+(https?://[^\s()*"']+)[)*_"'\s]*$`)
	gitRemote = regexp.MustCompile(`^[\w.-]+@[\w.-]+:`)
)

// isOldSite reports whether an address is relative, or names the old site's host.
func (r *run) isOldSite(address *url.URL) bool {
	if address.Host == "" {
		return address.Scheme == ""
	}
	if address.Scheme != "" && address.Scheme != "http" && address.Scheme != "https" {
		return false
	}
	configured, _, _ := strings.Cut(r.source.Site, "/")
	return sameHost(address.Host, configured) || r.source.URL != nil && sameHost(address.Host, r.source.URL.Host)
}

func sameHost(a, b string) bool {
	return strings.EqualFold(strings.TrimPrefix(a, "www."), strings.TrimPrefix(b, "www."))
}

// asOnOldSite resolves an address in a post as a browser did. It has a host if the old site's is known.
func (r *run) asOnOldSite(p *pending, address *url.URL) *url.URL {
	page := &url.URL{Path: "/"}
	if r.source.URL != nil {
		page = r.source.URL.JoinPath("/")
	}
	if addresses := p.entry.Post.Addresses; len(addresses) > 0 {
		page = page.ResolveReference(parseOld(addresses[0]))
	}
	return page.ResolveReference(address)
}

// findLinked returns what a link leads to, if that is a post or a page that has come along.
func (r *run) findLinked(ctx context.Context, p *pending, written string) (to address, found bool, err error) {
	written, _, _ = strings.Cut(written, "#")
	if key, ok := source.LinkedKey(written); ok {
		to.item = r.plan.byKey[key]
		return to, to.item != nil, nil
	}
	parsed := redirect.ParsePath(written)
	if !r.isOldSite(parsed) {
		return to, false, nil
	}
	tried := []*url.URL{r.asOnOldSite(p, parsed)}
	if parsed.Host == "" { // generators put the site's base path before a path, and authors leave out its first slash
		rooted := &url.URL{Path: path.Join("/", parsed.Path), RawQuery: parsed.RawQuery}
		tried = append(tried, rooted)
		if r.source.URL != nil {
			tried = append(tried, &url.URL{Path: path.Join(r.source.URL.Path, rooted.Path), RawQuery: parsed.RawQuery})
		}
	}
	for _, old := range tried {
		to, found = r.plan.addresses[redirect.PathOf(old)]
		if found {
			return to, true, nil
		}
	}
	if redirect.PathOf(tried[0]) == "" {
		return address{target: "/"}, path.Join("/", tried[0].Path) == "/", nil
	}
	earlier, found, err := r.of.Redirects.Find(ctx, redirect.PathOf(tried[0]))
	if err != nil {
		return to, false, err
	}
	if !found || earlier.Author != r.author.ID {
		return r.findNearest(ctx, tried[0])
	}
	if earlier.Post != 0 {
		return address{item: &item{post: earlier.Post, listed: earlier.Published}}, true, nil
	}
	return address{target: earlier.Target}, true, nil
}

// addressOf returns the address here for a link. A post's has no slug, which would give away a draft's title.
func (r *run) addressOf(to address, written string) string {
	if to.item == nil {
		below, isAuthors := strings.CutPrefix(to.target, redirect.ToProfile)
		if isAuthors {
			return site.Profile(r.author.Username) + below
		}
		return to.target
	}
	here := site.Post(to.item.imported().post)
	if r.source.Native {
		here = site.WithKey(here, redirect.ParsePath(written).Query().Get("key"))
	}
	if _, fragment, _ := strings.Cut(written, "#"); fragment != "" {
		here += "#" + fragment
	}
	return here
}

// moveLink returns the new address of a link, or "" to keep only its label.
func (m *mover) moveLink(ctx context.Context, written string) (string, error) {
	r, p := m.run, m.pending
	if written == "" || strings.HasPrefix(written, "#") {
		return written, nil
	}
	to, found, err := r.findLinked(ctx, p, written)
	if err != nil {
		return "", fmt.Errorf("look up a link: %w", err)
	}
	if found {
		if to.item != nil {
			m.noteLink(to.item.imported(), written)
		}
		return r.addressOf(to, written), nil
	}
	if key, ok := source.LinkedKey(strings.Split(written, "#")[0]); ok {
		m.lose(key, "the link to %s keeps only its text: that post is not imported", key)
		return "", nil
	}
	parsed := redirect.ParsePath(written)
	switch {
	case parsed.Host == "" && wrapped.MatchString(written):
		return m.moveLink(ctx, wrapped.FindStringSubmatch(written)[1])
	case !r.isOldSite(parsed), gitRemote.MatchString(written):
		return written, nil
	case purposeOf(parsed.Path) != "":
		return m.moveLinkedFile(ctx, written)
	case r.source.Native, namesHost(parsed), parsed.Host == "" && path.IsAbs(parsed.Path) && r.isPageHere(parsed):
		return written, nil
	}
	old := r.asOnOldSite(p, parsed)
	if old.Host == "" {
		m.lose(written, "the link to %.200s keeps only its text: no imported post has that address", written)
		return "", nil
	}
	m.lose(written, "the link to %.200s still leads to the old site: no imported post has that address", written)
	if parsed.Host != "" {
		return written, nil
	}
	return old.String(), nil
}

// isPageHere reports whether a link in a folder that was never a site is meant for this one.
func (r *run) isPageHere(link *url.URL) bool {
	return r.source.URL == nil && (r.of.Redirects.IsOwn(&url.URL{Path: path.Clean(link.Path)}) ||
		hereByID.MatchString(link.Path))
}

// namesHost reports whether a relative address is a host without its scheme, which the renderer links to.
func namesHost(address *url.URL) bool {
	return address.Host == "" && schemeless.MatchString(address.Path)
}

func (m *mover) noteLink(target *item, written string) {
	from := m.pending.item
	shown, isKey := source.LinkedKey(written)
	if !isKey {
		shown = written
	}
	switch {
	case target.deleted():
		m.lose(written, "the link to %.200s leads to a post that was deleted on the site", shown)
	case from.listed && !target.listed && !m.run.source.Native:
		m.lose(written, "the link to %.200s leads to a post that not everyone can open", shown)
	case !target.stored() && !m.quiet:
		target.linkedFrom = append(target.linkedFrom, mention{from, m.lineOf(written)})
	}
}

// reportDeadLinks names the posts that link to one that has failed.
func (r *run) reportDeadLinks() {
	for _, it := range r.plan.items {
		for _, link := range it.linkedFrom {
			if it.failed && !link.from.failed {
				failed := Note{File: it.file, Line: it.line}
				r.reportLoss(link.from, Note{
					Kind: Lost, File: link.from.file, Line: link.line,
					Detail: "it links to " + failed.Place() + ", which failed; the link works once that is imported",
				})
			}
		}
	}
}

// moveCommentLinks points a comment's links to imported posts at those. Any other stays as its writer typed it.
func (r *run) moveCommentLinks(ctx context.Context, p *pending, body string) (string, error) {
	return reference.Rewrite(body, func(ref reference.Reference) (string, error) {
		if ref.Image || ref.Address == "" || strings.HasPrefix(ref.Address, "#") {
			return ref.Address, nil
		}
		to, found, err := r.findLinked(ctx, p, ref.Address)
		if !found {
			return ref.Address, err
		}
		return r.addressOf(to, ref.Address), nil
	})
}
