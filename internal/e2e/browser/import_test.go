//go:build e2e

package browser_test

import (
	"os"
	"path/filepath"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
)

const wordPressExport = `<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel><link>https://blog.example</link><wp:wxr_version>1.2</wp:wxr_version>
<item><title>Tea on the hill</title><link>https://blog.example/2020/01/tea/</link>
<content:encoded><![CDATA[We walked up. <img src="https://blog.example/hill.jpg">]]></content:encoded>
<wp:post_id>7</wp:post_id><wp:post_date_gmt>2020-01-02 03:04:05</wp:post_date_gmt><wp:post_name>tea</wp:post_name>
<wp:status>publish</wp:status><wp:post_type>post</wp:post_type>
<wp:comment><wp:comment_id>1</wp:comment_id><wp:comment_author>Wen</wp:comment_author>
<wp:comment_date_gmt>2020-01-03 00:00:00</wp:comment_date_gmt><wp:comment_content>Lovely</wp:comment_content>
<wp:comment_approved>1</wp:comment_approved></wp:comment></item></channel></rss>`

func TestBrowserFromAnUploadedExportToItsOldAddress(t *testing.T) {
	site := apptest.Start(t)
	site.Admin("root")
	site.Member("amy")
	export := filepath.Join(t.TempDir(), "blog.xml")
	apptest.Equal(t, "writing", os.WriteFile(export, []byte(wordPressExport), 0o600), nil)
	tab := browser.Open(t, site)
	tab.SignIn("root")
	tab.Resize(360, 740)
	tab.Go("/admin/overview")
	tab.Follow(".tabs [href='/admin/imports']")
	tab.Choose("#export", export)
	tab.Follow("main .primary")
	tab.Shows("#import", "Nothing has been imported yet")
	tab.Shows(".import-row", "hill.jpg")

	tab.Click(".import-options summary")
	tab.Run(`document.getElementById("author").value = "amy"`)
	tab.Follow(".import-options button")
	tab.Shows("#import .primary", "Import for @amy")
	tab.Until("document.documentElement.scrollWidth <= innerWidth")
	tab.Follow("#import .primary")
	tab.Shows("#import", "The import has finished")

	tab.Go("/admin/redirects?q=tea")
	tab.Shows(".import-row", "Tea on the hill")
	tab.Go("/2020/01/tea/")
	tab.Shows("h1", "Tea on the hill")
	tab.Shows(".comment .name", "Wen")
}
