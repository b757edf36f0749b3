package bench

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"strings"
	"time"
)

// wxr is a WordPress export.
type wxr struct {
	path                   string
	posts, comments, bytes int
}

// wxrWriter writes the same blog each time. A shorter export is the start of a longer one.
type wxrWriter struct {
	wxr
	*corpus

	out  *bufio.Writer
	home string
	ids  int
}

// writeWXR writes posts until there are enough. The blog lies in a folder of its host, so that two share no address.
func writeWXR(path, folder string, enough func(posts, bytes int) bool) wxr {
	file, err := os.Create(path)
	check(err, "making the export")
	defer file.Close()
	w := &wxrWriter{wxr{path: path}, newCorpus(5), bufio.NewWriter(file), "https://blog.example/" + folder, 0}
	w.printf(`<?xml version="1.0" encoding="UTF-8" ?>
<rss version="2.0" xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/"
	xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/"
	xmlns:wp="http://wordpress.org/export/1.2/">
<channel>
<link>%s</link>
<wp:wxr_version>1.2</wp:wxr_version>
`, w.home)
	for w.posts == 0 || !enough(w.posts, w.bytes) {
		w.post()
	}
	w.printf("</channel>\n</rss>\n")
	check(w.out.Flush(), "writing the export")
	check(file.Close(), "closing the export")
	return w.wxr
}

func (w *wxrWriter) printf(format string, args ...any) {
	n, err := fmt.Fprintf(w.out, format, args...)
	check(err, "writing the export")
	w.bytes += n
}

// fields writes WordPress's elements from names and values in turn.
func (w *wxrWriter) fields(pairs ...any) {
	for i := 0; i < len(pairs); i += 2 {
		w.printf("\t<wp:%s><![CDATA[%v]]></wp:%[1]s>\n", pairs[i], pairs[i+1])
	}
}

func (w *wxrWriter) meta(key string, value any) {
	w.printf("\t<wp:postmeta>\n")
	w.fields("meta_key", key, "meta_value", value)
	w.printf("\t</wp:postmeta>\n")
}

func (w *wxrWriter) newID() int {
	w.ids++
	return w.ids
}

func dateOfPost(n int) time.Time {
	return time.Date(2005, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(n) * time.Hour)
}

func (w *wxrWriter) permalink(n int) string {
	return fmt.Sprintf("%s/%s/post-%d/", w.home, dateOfPost(n).Format("2006/01"), n)
}

// startItem writes what every item has.
func (w *wxrWriter) startItem(id, parent int, kind, status, title, link, slug, content string) {
	date := dateOfPost(w.posts).Format(time.DateTime)
	w.printf("<item>\n\t<title><![CDATA[%s]]></title>\n\t<link>%s</link>\n\t<dc:creator>amy</dc:creator>\n"+
		"\t<guid isPermaLink=\"false\">%s/?p=%d</guid>\n\t<content:encoded><![CDATA[%s]]></content:encoded>\n",
		title, link, w.home, id, content)
	w.fields("post_id", id, "post_date", date, "post_date_gmt", date, "post_modified_gmt", date,
		"comment_status", "open", "post_name", slug, "status", status, "post_parent", parent, "menu_order", 0,
		"post_type", kind, "post_password", "", "is_sticky", 0)
}

// some returns a count that is mostly small and now and then large, as lengths and comments are.
func (w *wxrWriter) some(median float64, most int) int {
	return min(int(median*math.Exp(w.rand.NormFloat64())), most)
}

func (w *wxrWriter) post() {
	id, lang := w.newID(), w.language()
	var blocks, pictures []string
	var pictureIDs []int
	for range w.rand.IntN(4) {
		picture := w.newID()
		month := dateOfPost(w.posts).Format("2006/01")
		address := fmt.Sprintf("%s/wp-content/uploads/%s/%d.jpg", w.home, month, picture)
		w.startItem(picture, id, "attachment", "inherit", w.phrase(lang, 2),
			fmt.Sprint(w.permalink(w.posts), picture, "/"), fmt.Sprint(picture), "")
		w.fields("attachment_url", address)
		w.meta("_wp_attachment_metadata", strings.Repeat(`s:5:"width";i:1024;s:6:"height";i:768;`, 25))
		w.printf("</item>\n")
		pictures, pictureIDs = append(pictures, address), append(pictureIDs, picture)
	}
	classic := w.rand.IntN(3) == 0
	for i := range 1 + w.some(12, 200) {
		name, markup := w.block(lang)
		if i < len(pictures) {
			name, markup = "image", fmt.Sprintf(`<figure class="wp-block-image"><a href="%s">`+
				`<img src="%s" alt=""/></a><figcaption>%s</figcaption></figure>`,
				pictures[i], strings.Replace(pictures[i], ".jpg", "-1024x768.jpg", 1), w.sentence(lang))
		}
		if classic {
			blocks = append(blocks, strings.TrimSuffix(strings.TrimPrefix(markup, "<p>"), "</p>"))
		} else {
			blocks = append(blocks, fmt.Sprintf("<!-- wp:%s -->\n%s\n<!-- /wp:%[1]s -->", name, markup))
		}
	}
	if classic && len(pictures) > 1 {
		blocks = append(blocks, "[gallery]")
	}
	w.startItem(id, 0, "post", "publish", w.phrase(lang, 3+w.rand.IntN(4)), w.permalink(w.posts),
		fmt.Sprint("post-", w.posts), strings.Join(blocks, "\n\n"))
	for range 3 {
		tag := lang.words[100+w.rand.IntN(tagCount)]
		w.printf("\t<category domain=\"post_tag\" nicename=\"%s\"><![CDATA[%[1]s]]></category>\n", tag)
	}
	if len(pictureIDs) > 0 {
		w.meta("_thumbnail_id", pictureIDs[0])
	}
	w.thread(lang)
	w.printf("</item>\n")
	w.posts++
}

func (w *wxrWriter) block(lang language) (name, markup string) {
	switch w.rand.IntN(12) {
	case 0:
		return "heading", "<h2>" + w.phrase(lang, 4) + "</h2>"
	case 1:
		return "list", "<ul><li>" + w.sentence(lang) + "</li><li>" + w.sentence(lang) + "</li></ul>"
	case 2:
		return "quote", "<blockquote><p>" + w.sentence(lang) + "</p></blockquote>"
	case 3:
		return "paragraph", fmt.Sprintf(`<p>%s <a href="%s">%s</a></p>`, w.sentence(lang),
			w.permalink(w.rand.IntN(w.posts+1)), w.phrase(lang, 3))
	}
	sentences := []string{"<strong>" + w.phrase(lang, 2) + "</strong>"}
	for range 3 + w.rand.IntN(6) {
		sentences = append(sentences, w.sentence(lang))
	}
	return "paragraph", "<p>" + strings.Join(sentences, lang.space) + "</p>"
}

// thread writes a post's comments, of which a third are replies.
func (w *wxrWriter) thread(lang language) {
	last := 0
	for i := range w.some(2, 300) {
		id, parent := w.newID(), 0
		if w.rand.IntN(3) == 0 {
			parent = last
		}
		w.printf("\t<wp:comment>\n")
		w.fields("comment_id", id, "comment_author", w.phrase(lang, 2), "comment_author_email", "reader@example.com",
			"comment_author_IP", "192.0.2.1",
			"comment_date_gmt", dateOfPost(w.posts).Add(time.Duration(i+1)*time.Minute).Format(time.DateTime),
			"comment_content", w.sentence(lang)+"\n\n"+w.sentence(lang), "comment_approved", 1,
			"comment_type", "comment", "comment_parent", parent)
		w.printf("\t</wp:comment>\n")
		last = id
		w.comments++
	}
}
