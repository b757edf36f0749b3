package postfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/text"
)

// readPage reads the Markdown file at path.
func readPage(path string, open func() (*os.File, error), home Home, rules *siteRules, options Options) (Post, error) {
	around, err := rules.of(home, options.Encoding)
	if err != nil {
		return Post{}, err
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return Post{}, err
	}
	file, err := open()
	if err != nil {
		return Post{}, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, MaxEntryBytes+1))
	if err != nil {
		return Post{}, err
	}
	if len(content) > MaxEntryBytes {
		return Post{}, errTooLarge
	}
	page, err := decode(content, options.Encoding)
	if err != nil {
		return Post{}, err
	}
	at := parsePath(filepath.ToSlash(path), options.Zone)
	at.site = around
	return parseAsShown(page, at, options)
}

// parseAsShown is parsePage, but keeps from readers the text that was not meant for them.
func parseAsShown(content string, at pathInfo, options Options) (Post, error) {
	verbatim, err := parsePage(content, at, options)
	if err != nil {
		return Post{}, err
	}
	shown, misplaced := liftFrontMatter(content)
	_, body, err := splitFrontMatter(shown)
	if err != nil {
		return Post{}, err
	}
	noted, draftReason := commentsToNotes(body, at.site.generator == hexo || at.inHexoPosts)
	post := verbatim
	if misplaced || noted != body {
		post, err = parsePage(strings.TrimSuffix(shown, body)+noted, at, options)
		if err != nil {
			return Post{}, err
		}
		post.Verbatim = &Verbatim{verbatim.Title, verbatim.Body}
	}
	if misplaced {
		post.hide("there is text above its front matter")
	}
	post.hide(draftReason)
	if locksText(post.Body) {
		post.hide("a part of it has a password")
	}
	return post, nil
}

func parsePage(content string, at pathInfo, options Options) (Post, error) {
	if strings.TrimSpace(content) == "" {
		return Post{}, errors.New("it is empty")
	}
	matter, body, err := splitFrontMatter(unixLines(content))
	if err != nil {
		return Post{}, err
	}
	f := fieldReader{fields: matter, options: options}
	post := Post{
		Title:   f.text("title"),
		Summary: f.text("summary", "description", "excerpt"),
		Body:    trimBlankLines(body),
		Date:    f.date("date", "publishDate", "pubDate", "created_at", "created"),
		Cover:   matter.cover(),
	}
	matter.readExtras(&post)
	post.Tags = distinct(f.list("tags", at.jekyll), f.list("tag", false), f.list("categories", at.jekyll),
		f.list("category", false))

	// To Jekyll and Hexo, published is a switch. To Hugo it is a date.
	_, isSwitch := parseFlag(f.text("published"))
	if !isSwitch && post.Date.IsZero() {
		post.Date = f.date("published")
	}
	if post.Date.IsZero() {
		post.Date = at.date
	}

	if at.site.generator == hugo && post.Date.After(time.Now()) && !f.publishDate().IsZero() {
		post.Date = f.publishDate()
	}

	f.fields = fields{}
	maps.Copy(f.fields, at.site.defaults)
	maps.Copy(f.fields, matter)
	if at.draft {
		post.hide("it is in _drafts")
	}
	post.hide(cmp.Or(at.site.excluded, f.hidden(at.site), markedInParams(matter)))
	for _, tag := range post.Tags {
		if slices.Contains(at.site.lockedTags, text.Fold(tag)) {
			post.hide(fmt.Sprintf("its tag %q has a password", tag))
		}
	}
	if post.Date.After(time.Now()) {
		post.hide(reasonAhead)
	}
	if f.err != nil {
		return Post{}, f.err
	}
	return finish(post, at.title)
}

// trimBlankLines drops what editors add and remove at will, so that a file saved
// again is still the same post. The first line keeps its indentation.
func trimBlankLines(body string) string {
	body = strings.TrimRight(body, " \t\n")
	blank := body[:len(body)-len(strings.TrimLeft(body, " \t\n"))]
	return body[strings.LastIndexByte(blank, '\n')+1:]
}

// pathInfo is what a file's path says about its post.
type pathInfo struct {
	title  string
	date   time.Time
	draft  bool
	jekyll bool

	inHexoPosts bool
	site        inherited
}

var (
	datedName   = regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?)(?:[-_ ]+(.+))?$`)
	bundleIndex = regexp.MustCompile(`(?i)^index(\.[a-z]{2}(-[a-z]+)?)?$`) // perhaps with a language
)

func parsePath(path string, zone *time.Location) pathInfo {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if bundleIndex.MatchString(name) {
		name = filepath.Base(filepath.Dir(path)) // a Hugo bundle is named by its folder
	}
	at := pathInfo{title: name, draft: strings.Contains(path, "/_drafts/")}
	if m := datedName.FindStringSubmatch(name); m != nil {
		if date, err := time.ParseInLocation("2006-1-2", m[1], zone); err == nil {
			at.date = date
			if m[2] != "" {
				at.title = strings.ReplaceAll(m[2], "-", " ")
			}
		}
	}
	if at.draft || strings.Contains(path, "/_posts/") {
		at.inHexoPosts = strings.Contains(path, "/source/_") // Hexo has the same folders, under source
		at.jekyll = !at.inHexoPosts
	} else {
		at.jekyll = !at.date.IsZero() && !strings.Contains(path, "/content/") // Hugo allows the same names
	}
	return at
}
