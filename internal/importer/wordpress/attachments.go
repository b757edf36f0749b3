package wordpress

import (
	"cmp"
	"hash/maphash"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// attachment is an uploaded file. A large site has hundreds of thousands, so it is kept small.
type attachment struct {
	texts       string // its address, description and caption, between NULs
	id, order   int32
	lostCaption bool
}

func (a *attachment) parts() (address, alt, caption string) {
	address, rest, _ := strings.Cut(a.texts, "\x00")
	alt, caption, _ = strings.Cut(rest, "\x00")
	return address, alt, caption
}

func (a *attachment) address() string {
	address, _, _ := a.parts()
	return address
}

type attachments struct {
	byID     map[int32]*attachment
	byParent map[int32][]*attachment
	byPage   map[uint64]*attachment // by the hash of its page's address
	seed     maphash.Seed
}

func newAttachments() attachments {
	return attachments{
		map[int32]*attachment{}, map[int32][]*attachment{}, map[uint64]*attachment{}, maphash.MakeSeed(),
	}
}

// number is 0 for what is none.
func number(text string) int32 {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil {
		return 0
	}
	return int32(n)
}

func (s *site) addAttachment(it *item) {
	const longestAddress = 2000
	id, parent := number(it.id), number(it.parent)
	if id == 0 || it.attachmentURL == "" || len(it.attachmentURL) > longestAddress || s.attachments.byID[id] != nil {
		return
	}
	a := &attachment{texts: it.attachmentURL, id: id, order: number(it.order)}
	words := it.metaValue("_wp_attachment_image_alt") + "\x00" + it.excerpt
	if s.keep(words[1:]) {
		a.texts += "\x00" + words
	} else {
		a.lostCaption = true
	}
	s.attachments.byID[id] = a
	if parent != 0 {
		s.attachments.byParent[parent] = append(s.attachments.byParent[parent], a)
	}
	page, err := url.Parse(it.link)
	if err == nil && page.RawQuery == "" && strings.Trim(page.Path, "/") != "" {
		s.attachments.byPage[s.attachments.hash(page)] = a
	}
}

func (all attachments) hash(page *url.URL) uint64 { return maphash.String(all.seed, siteName(page)) }

// of returns a post's attachments, in the order of its gallery.
func (all attachments) of(post string) []*attachment {
	return slices.SortedFunc(slices.Values(all.byParent[number(post)]), func(a, b *attachment) int {
		return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.id, b.id))
	})
}

var attachmentRel = regexp.MustCompile(`\bwp-att-(\d+)`)

// attachmentAt returns the attachment whose page a link leads to, or nil.
func (s *site) attachmentAt(address, rel string) *attachment {
	page, err := url.Parse(address)
	if err != nil || fileExtension.MatchString(page.Path) {
		return nil
	}
	if match := attachmentRel.FindStringSubmatch(rel); match != nil && s.attachments.byID[number(match[1])] != nil {
		return s.attachments.byID[number(match[1])]
	}
	if s.url != nil {
		page = s.url.ResolveReference(page)
	}
	if s.url != nil && page.RawQuery != "" && siteName(page) == siteName(s.url) {
		return s.attachments.byID[number(cmp.Or(page.Query().Get("attachment_id"), page.Query().Get("p")))]
	}
	return s.attachments.byPage[s.attachments.hash(page)]
}

var (
	fileExtension = regexp.MustCompile(`(?i)\.(?:jpe?g|png|gif|webp|avif|svg|pdf|zip|mp[34])$`)
	resized       = regexp.MustCompile(`-\d+x\d+(\.\w+)$`)
)

// uploadNames returns where a copy of an upload may lie: as on the server, or as in WordPress.com's export of media.
// A picture's original does for a smaller size.
func uploadNames(address *url.URL) (names []string) {
	_, upload, found := strings.Cut(address.Path, "/wp-content/uploads/")
	if !found && strings.HasSuffix(address.Host, ".files.wordpress.com") {
		upload, found = address.Path[1:], true
	}
	if !found {
		if _, other, found := strings.Cut(address.Path, "/wp-content/"); found {
			return []string{"wp-content/" + other}
		}
		return nil
	}
	for _, name := range slices.Compact([]string{upload, resized.ReplaceAllString(upload, "$1")}) {
		names = append(names, "wp-content/uploads/"+name, "uploads/"+name)
		if strings.Contains(name, "/") { // never what lies right beside the export, such as its zip
			names = append(names, name)
		}
	}
	return names
}
