package release_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"mime/multipart"
	"net/url"
	"testing/fstest"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

// oldAddress is where an imported post used to be.
const oldAddress = "/2020/01/first-firing/"

const wordPressExport = `<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel><title>A blog</title><link>https://blog.example</link><wp:wxr_version>1.2</wp:wxr_version>
<item><title>First firing</title><link>https://blog.example` + oldAddress + `</link>
<content:encoded><![CDATA[<p>It held.</p><img src="lost.png">]]></content:encoded>
<wp:post_id>1</wp:post_id><wp:post_date_gmt>2020-01-02 03:04:05</wp:post_date_gmt>
<wp:post_name>first-firing</wp:post_name><wp:status>publish</wp:status><wp:post_type>post</wp:post_type>
<wp:comment><wp:comment_id>1</wp:comment_id><wp:comment_author>A guest</wp:comment_author>
<wp:comment_date_gmt>2020-01-03 03:04:05</wp:comment_date_gmt><wp:comment_content>Well done</wp:comment_content>
<wp:comment_approved>1</wp:comment_approved></wp:comment>
</item></channel></rss>`

// moveIn imports a blog with a comment, and a folder with a picture.
func (c *community) moveIn() {
	var folder bytes.Buffer
	archive := zip.NewWriter(&folder)
	must(c.t, errors.Join(archive.AddFS(fstest.MapFS{
		"bowl.md":  {Data: []byte("---\ntitle: An old bowl\ndate: 2020-02-03\n---\n![bowl](bowl.png)\n")},
		"bowl.png": {Data: picturetest.PNG(c.t, picturetest.Quarters(24, 24))},
	}), archive.Close()))

	admin := c.ada.Browser()
	c.importExport(admin, "blog.xml", []byte(wordPressExport))
	c.importExport(admin, "notes.zip", folder.Bytes())
	admin.Do("POST", "/admin/redirects", url.Values{"old": {"/old-shop"}, "new": {"/u/amy"}}).Want(303)

	c.remember(c.Visitor(), "/users/ada/posts")
	for _, p := range apptest.All[apptest.Post](c.ada, "/users/ada/posts") {
		c.remember(c.Visitor(), p.Path(), p.Path()+"/comments")
	}
}

// importExport uploads a file, waits for its preview and imports it, as the admin's own posts.
func (c *community) importExport(admin *apptest.Client, name string, content []byte) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("export", name)
	must(c.t, err)
	_, err = file.Write(content)
	must(c.t, errors.Join(err, form.Close()))
	job := admin.WithHeader("Content-Type", form.FormDataContentType()).
		Do("POST", "/admin/imports", &body).Want(303).Header.Get("Location")

	work := func() {
		_, err := c.Imports.RunNext(c.t.Context())
		must(c.t, err)
	}
	work()
	run := capture(c.t, admin.Get(job).Want(200).Body, `name="run" value="(\d+)"`)
	admin.Do("POST", job+"/start", url.Values{"run": {run}}).Want(303)
	work()
	apptest.Contains(c.t, admin.Get(job).Body, "The import has finished", true)
}
