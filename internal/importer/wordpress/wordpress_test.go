package wordpress

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/importer/exportdir/exporttest"
	"plaza/internal/importer/source"
)

const head = `<?xml version="1.0" encoding="UTF-8" ?>
<rss version="2.0" xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/"
 xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel><link>https://www.amy.example/blog</link>
`

func wxr(items ...string) string { return head + strings.Join(items, "\n") + "\n</channel></rss>\n" }

// wp writes elements from names and values in turn.
func wp(pairs ...string) (xml string) {
	for pair := range slices.Chunk(pairs, 2) {
		xml += fmt.Sprintf("<wp:%s><![CDATA[%s]]></wp:%[1]s>", pair[0], pair[1])
	}
	return xml
}

func meta(key, value string) string {
	return "<wp:postmeta>" + wp("meta_key", key, "meta_value", value) + "</wp:postmeta>"
}

// post writes a published post. What follows its content wins over its usual fields.
func post(content string, more ...string) string {
	return "<item><title>T</title><content:encoded><![CDATA[" + content + "]]></content:encoded>" +
		wp("post_id", "1", "post_type", "post", "status", "publish") + strings.Join(more, "") + "</item>"
}

func upload(id, parent, name, caption string) string {
	return post("", wp("post_id", id, "post_parent", parent, "post_type", "attachment", "attachment_url", "/u/"+name),
		"<link>https://amy.example/blog/a/"+id+"/</link><excerpt:encoded>"+caption+"</excerpt:encoded>")
}

func read(t *testing.T, file string) exporttest.Export {
	t.Helper()
	return exporttest.Read(t, Open, exporttest.Folder(t, map[string]string{"a.xml": file}), source.Options{})
}

func TestAPostComesWithItsFieldsAndAddresses(t *testing.T) {
	export := read(t, wxr(
		"<wp:category>"+wp("category_nicename", "tents", "category_parent", "gear")+"</wp:category>",
		post("a<!--nextpage-->b", `<title>Tents &amp;amp; &lt;em&gt;tarps&lt;/em&gt;&hellip;</title>
			<link>https://amy.example/blog/2020/03/%e5%b8%90/</link><excerpt:encoded>Short</excerpt:encoded>
			<category domain="category" nicename="uncategorized">Uncategorized</category>
			<category domain="category" nicename="tents">Tents</category>
			<category domain="post_tag" nicename="rain">Rain</category>
			<category domain="post_format" nicename="post-format-aside">Aside</category>
			<category domain="series" nicename="camp">Camp</category>`,
			wp("post_id", "7", "post_name", "%e5%b8%90", "post_date_gmt", "2020-03-04 05:06:07", "is_sticky", "1",
				"post_modified_gmt", "2021-01-01 00:00:00", "comment_status", "closed"),
			meta("_wp_old_slug", "old"), meta("_wp_old_date", "2019-12-31"), meta("_thumbnail_id", "9"),
			meta("_series_part", "2")),
		post("", "<link>https://amy.example/blog/?page_id=8</link>", wp("post_id", "8", "post_type", "page",
			"post_date_gmt", "0000-00-00 00:00:00", "post_date", "2020-01-02 03:04:05")),
		upload("9", "7", "cover.jpg", ""),
	))
	p, page := export.Posts[0], export.Posts[1]
	got := fmt.Sprintln(export.Site, p.Key, p.Title, p.Summary, p.Slug, p.Tags, p.Series, p.Cover,
		p.Date.Format(time.DateTime), p.Updated.Year(), p.Pinned, p.CommentsClosed, p.Page)
	if want := "amy.example/blog 7 Tents & tarps… Short 帐 [Tents Rain] [{Camp  false  2}] /u/cover.jpg " +
		"2020-03-04 05:06:07 2021 true true false\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	if want := []string{
		"/blog/2020/03/%e5%b8%90/", "/blog/2019/12/%e5%b8%90/", "/blog/2020/03/old/", "/blog/2019/12/old/",
		"/blog/2020/03/%e5%b8%90/2/", "/blog/?p=7",
	}; !slices.Equal(p.Addresses, want) {
		t.Errorf("its addresses are %q", p.Addresses)
	}
	if !maps.Equal(p.TagPages, map[string]string{
		"/blog/category/gear/tents/": "Tents", "/blog/category/tents/": "Tents", "/blog/tag/rain/": "Rain",
	}) {
		t.Errorf("its tags' pages are %q", p.TagPages)
	}
	if !page.Page || page.Date.Hour() != 3 ||
		!slices.Equal(page.Addresses, []string{"/blog/?page_id=8", "/blog/?p=8"}) {
		t.Errorf("the page is %+v", page.Post)
	}
}

func TestWhatIsNoPostIsCounted(t *testing.T) {
	export := read(t, wxr(upload("2", "0", "a.png", ""), upload("3", "0", "b.png", ""), post("", wp("status", "trash")),
		post("", wp("post_type", "nav_menu_item")), post("A visitor's message", wp("post_type", "feedback")),
		post("", "<dc:creator>amy</dc:creator>"), post("", "<dc:creator>bob</dc:creator>")))
	if want := []string{
		"a.xml: it is in the trash", "a.xml: 2 attachments are not posts",
		"a.xml: 1 item of the type feedback is not a post", "a.xml: 1 menu item is not a post",
		"a.xml: its 2 writers are not imported; all their posts go to one author",
	}; !slices.Equal(export.Others, want) || len(export.Posts) != 2 {
		t.Errorf("got %d posts and %q", len(export.Posts), export.Others)
	}
}

func TestThePartsOfAnExportAreOneSource(t *testing.T) {
	files := map[string]string{
		"x/1.xml":                            wxr(post(`[gallery ids="2"]`)),
		"x/2.xml":                            wxr(upload("2", "0", "a.png", "")),
		"wp-content/uploads/2020/01/a b.png": "",
	}
	p := exporttest.Read(t, Open, exporttest.Folder(t, files), source.Options{}).Posts[0]
	file, err := p.Entry.Open("https://amy.example/blog/wp-content/uploads/2020/01/a%20b-300x200.png?w=1")
	if err != nil || p.Body != "![](/u/a.png)" {
		t.Fatalf("got %q, %v", p.Body, err)
	}
	defer file.Close()
	files["x/3.xml"] = strings.Replace(wxr(), "amy", "bob", 1)
	_, err = Open(t.Context(), exporttest.Folder(t, files), source.Options{})
	if err == nil || !strings.Contains(err.Error(), "one site at a time") {
		t.Errorf("two sites give %v", err)
	}
}

func TestFilesAreReadAsWordPressWritesThem(t *testing.T) {
	plain := wxr(post("café"))
	for name, file := range map[string]string{
		"mark":     "\ufeff" + plain,
		"warning":  "\n\n<br />\n<b>Warning</b>: a < b in <b>x.php</b>\n" + plain + "<!-- cached -->",
		"latin":    strings.NewReplacer("UTF-8", "ISO-8859-1", "é", "\xe9").Replace(plain),
		"controls": strings.Replace(plain, "caf", "c\x0ba\x00f\uffff", 1),
		"https":    strings.NewReplacer("http://wordpress", "https://wordpress", "1.2", "1.0").Replace(plain),
		"prefix":   strings.NewReplacer("wp:", "w:", ":wp", ":w").Replace(plain),
		"windows":  strings.ReplaceAll(plain, "\n", "\r\n"),
		"sections": strings.Replace(plain, "caf", "ca]]><![CDATA[f", 1),
		"meta":     wxr(post("café", "<wp:postmeta><wp:meta_value>a & <br></wp:meta_value></wp:postmeta>")),
	} {
		if p := read(t, file).Posts[0]; p.Body != "café" || p.Key != "1" {
			t.Errorf("%s: got %q", name, p.Body)
		}
	}
}

func TestABadFileIsRefusedWithItsCauseAndLine(t *testing.T) {
	plain := wxr(post("a\nb"))
	entities := strings.Replace(plain, "<rss", `<!DOCTYPE rss [<!ENTITY a "b">]><rss`, 1)
	for file, want := range map[string]string{
		plain[:len(plain)-60]:                             "line 6: the file is cut off",
		strings.Replace(plain, "</title>", "</titel>", 1): "line 5: the XML is broken: <title> of line 5",
		strings.Replace(plain, "</item>", "", 1):          "line 7: the XML is broken: <item> of line 5",
		strings.Replace(plain, "b]]>", "\xe9]]>", 1):      "Line 6 is not valid UTF-8",
		wxr(strings.Repeat("<a>", 200)):                   "line 5: the XML nests",
		entities:                                          "line 2: the XML declares entities",
	} {
		_, err := Open(t.Context(), exporttest.Folder(t, map[string]string{"a.xml": file}), source.Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOtherFilesAreLeftToOtherReaders(t *testing.T) {
	for _, file := range []string{"", `<rss version="2.0"><channel/></rss>`, "# On exports\n\n```\n" + wxr() + "```"} {
		path := filepath.Join(exporttest.Folder(t, map[string]string{"a.xml": file}), "a.xml")
		if _, err := Open(t.Context(), path, source.Options{}); !errors.Is(err, source.ErrOtherFormat) {
			t.Errorf("%q gives %v", file, err)
		}
	}
}

func TestAHugeElementSpoilsOnlyItsPost(t *testing.T) {
	const lines = maxToken/100 + 1000
	export := read(t, wxr(post(strings.Repeat(strings.Repeat("长", 33)+"\n", lines)), post("next")))
	if len(export.Posts) != 1 || export.Posts[0].Entry.Line != 6+lines ||
		!slices.Equal(export.Others, []string{"a.xml: " + source.ErrTooLarge.Error()}) {
		t.Errorf("got %d posts and %q", len(export.Posts), export.Others)
	}
}

func TestOnlyApprovedCommentsComeAndNoAddresses(t *testing.T) {
	comment := func(id, parent, day, name, text string, more ...string) string {
		return "<wp:comment>" + wp("comment_id", id, "comment_parent", parent, "comment_author", name,
			"comment_author_email", "secret@example.com", "comment_author_url", "https://secret.example",
			"comment_author_IP", "192.0.2.1", "comment_date_gmt", "2020-01-0"+day+" 00:00:00", "comment_content", text,
			"comment_approved", "1") + wp(more...) + "</wp:comment>"
	}
	p := read(t, wxr(post("a",
		comment("2", "1", "2", "secret@example.com", "@bob <b>yes</b>\nand $latex x$"),
		comment("1", "0", "1", "Bob &amp; Li", "First"),
		comment("3", "0", "3", "Spam", "Buy", "comment_approved", "spam"),
		comment("4", "0", "3", "Blog", "Linked", "comment_type", "pingback"),
		comment("5", "3", "5", "Cy", "Reply"),
		comment("6", "5", "4", "Di", "By a slow clock"),
	))).Posts[0]
	var got []string
	for _, c := range p.Comments {
		got = append(got, strings.Join([]string{c.Key, c.Parent, c.Name, c.Body}, "|"))
	}
	want := []string{
		"1||Bob & Li|First", "2|1|Anonymous|\\@bob **yes**  \nand $x$", "5||Cy|Reply", "6|5|Di|By a slow clock",
	}
	if !slices.Equal(got, want) || strings.Count(p.Lost(), "are left out: 1") != 2 {
		t.Errorf("got %q with %s", got, p.Lost())
	}
}
