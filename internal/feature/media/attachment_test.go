package media_test

import (
	"archive/zip"
	"bytes"
	"mime"
	"regexp"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

const (
	pdf     = "%PDF-1.7\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"
	drawing = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 100" onload="alert(1)">` +
		`<script>alert(2)</script><circle r="9"/></svg>`
)

func zipped(t *testing.T) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	_, err := archive.Create("notes.txt")
	if err != nil {
		t.Fatal(err)
	}
	err = archive.Close()
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// named uploads a file under a name, and claims that it is a page.
func named(c *apptest.Client, purpose, name, content string) apptest.Media {
	u := apptest.As[apptest.Upload](c.Do("POST", "/uploads", JSON{
		"purpose": purpose, "content_type": "text/html", "size": len(content), "name": name,
	}).Want(201))
	c.Transfer(u, []byte(content)).Want(200)
	return apptest.As[apptest.Media](c.Confirm(u).Want(200))
}

func linking(m apptest.Media) string { return "[Report](/media/" + m.ID + ")" }

func linkIn(t *testing.T, p apptest.Post) string {
	t.Helper()
	link := regexp.MustCompile(`<a class="attachment"[^>]* href="([^"]+)"`).FindStringSubmatch(p.HTML)
	if link == nil {
		t.Fatalf("no attachment in %s", p.HTML)
	}
	return link[1]
}

func TestWhatCouldRunIsServedAsASandboxedDownload(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	for _, c := range []struct{ purpose, name, content, wantType, wantName string }{
		{"attachment", "年度 报告.PDF", pdf, "application/pdf", "年度 报告.pdf"},
		{"attachment", "..\\../a\"; x=\r\ny.html", pdf, "application/pdf", "a_; x=  y.html.pdf"},
		{"attachment", "setup\u202e.exe", zipped(t), "application/zip", "setup.exe.zip"},
		{"attachment", strings.Repeat("长", 200), pdf, "application/pdf", strings.Repeat("长", 80) + ".pdf"},
		{"attachment", "", pdf, "application/pdf", "ID.pdf"},
		{"image", "flow.svg", drawing, "image/svg+xml", "flow.svg"},
	} {
		m := named(amy, c.purpose, c.name, c.content)
		served := site.Visitor().At("GET", m.URL, nil).Want(200)
		disposition, params, err := mime.ParseMediaType(served.Header.Get("Content-Disposition"))
		if err != nil {
			t.Fatal(err)
		}
		name := strings.Replace(c.wantName, "ID", m.ID, 1)
		apptest.Are(t, "reply", []string{
			disposition, params["filename"], m.Name, served.Header.Get("Content-Type"),
			served.Header.Get("X-Content-Type-Options"),
		}, "attachment", name, name, c.wantType, "nosniff")
		apptest.Contains(t, served.Header.Get("Content-Security-Policy"), "sandbox; default-src 'none'", true)
		apptest.Contains(t, served.Body, "alert", false)
		apptest.Equal(t, "size", m.Size, len(served.Body))
		apptest.Equal(t, "unchanged", served.Body == c.content, c.purpose == "attachment")
	}
	apptest.Equal(t, "a photo's name", named(amy, "image", "At home.jpg", string(photo(t))).Name, "")
}

func TestAnAttachmentIsJudgedByItsContent(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, func(c *apptest.Config) { c.MaxAttachmentSize = "1KB" })
	amy := site.Member("amy")
	for content, code := range map[string]string{
		"<html>" + pdf: "attachment_format", drawing: "attachment_format", "MZ" + zipped(t): "attachment_format",
		pdf[:30]: "attachment_truncated", zipped(t)[:50]: "attachment_truncated",
	} {
		apptest.Contains(t, amy.Offer("attachment", []byte(content)).Want(422).Body, code, true)
	}
	apptest.Equal(t, "files", stored(t, site), 0)
	apptest.Contains(t,
		amy.Do("POST", "/uploads", JSON{"purpose": "attachment", "content_type": "", "size": 1025}).Want(413).Body,
		"1 KB", true)
}

func TestAnAttachmentFollowsItsPost(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor()
	m, unused := named(amy, "attachment", "report.pdf", pdf), named(amy, "attachment", "other.pdf", pdf)
	p := amy.Publish("Report", JSON{"draft": true, "body": linking(m)})
	apptest.Contains(t, p.HTML, `data-type="PDF" data-size="69 B"`, true)
	visitor.At("GET", linkIn(t, p), nil).Want(200)
	visitor.At("GET", "/media/"+m.ID, nil).Want(404)

	// Another member's link neither opens it nor keeps it.
	theirs := site.Member("bob").Publish("Mine", JSON{"body": linking(m) + linking(unused)})
	apptest.Contains(t, theirs.HTML, "pass=", false)
	visitor.At("GET", "/media/"+m.ID, nil).Want(404)

	amy.Edit(p, JSON{"draft": false})
	amy = after(site, 25*time.Hour, amy)
	amy.Get("/media/" + unused.ID).Want(404)
	public := linkIn(t, visitor.Read(p))
	apptest.Equal(t, "content", visitor.At("GET", public, nil).Want(200).Body, pdf)
	apptest.Equal(t, "export", amy.Exported("posts/"+p.ID+"/"+m.ID+".pdf"), pdf)

	own := linkIn(t, amy.Edit(p, JSON{"visibility": "private"}))
	visitor.At("GET", public, nil).Want(404)
	visitor.At("GET", own, nil).Want(200)
	amy.Delete(p.Path())
	visitor.At("GET", own, nil).Want(404)
	after(site, 2*time.Minute, amy)
	apptest.Equal(t, "files", stored(t, site), 0)
}

func TestAttachmentsCountTowardsTheQuota(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t, func(c *apptest.Config) { c.MediaQuota = "100" }).Member("amy")
	named(amy, "attachment", "", pdf)
	refused := amy.Do("POST", "/uploads", JSON{"purpose": "attachment", "content_type": "", "size": len(pdf)})
	apptest.Contains(t, refused.Want(413).Body, "quota_exceeded", true)
}

func TestOnlyATextShowsAnSVGOrAnAttachment(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	file, svg := named(amy, "attachment", "", pdf), named(amy, "image", "", drawing)
	for upload, code := range map[string]string{file.ID: "wrong_purpose", svg.ID: "image_svg"} {
		for field, value := range map[string]any{"cover_id": upload, "media_ids": []string{upload}} {
			refused := amy.Do("POST", "/posts", JSON{"title": "Title", "body": "Text", field: value})
			apptest.Contains(t, refused.Want(422).Body, code, true)
		}
	}

	apptest.Contains(t, amy.Offer("avatar", []byte(drawing)).Want(422).Body, "image_svg", true)

	body := linking(file) + "\n\n![Flow](/media/" + svg.ID + ")"
	p := amy.Publish("Flow", JSON{"body": body})
	apptest.Contains(t, p.HTML, `.svg" width="400" height="100" alt="Flow"`, true)
	apptest.Equal(t, "cover", p.CoverURL, "")

	picture := amy.Upload("image", photo(t))
	p = amy.Edit(p, JSON{"body": body + "\n\n![](/media/" + picture.ID + ")"})
	apptest.Contains(t, p.CoverURL, "/media/"+picture.ID+"/", true)
}

func TestStaffGetAReportedPostsAttachment(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	staff, amy := site.Moderator("mod"), site.Member("amy")
	p := amy.Publish("Report", JSON{"body": linking(named(amy, "attachment", "report.pdf", pdf))})
	site.Member("bob").Do("POST", "/reports", JSON{"target_type": "post", "target_id": p.ID, "reason": "Malware"}).
		Want(201)
	amy.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	staff = after(site, 2*time.Minute, after(site, 2*time.Minute, staff))

	queue := apptest.All[struct {
		ID    string
		Media []apptest.Media
	}](staff, "/admin/reports")
	if len(queue) != 1 || len(queue[0].Media) != 1 {
		t.Fatalf("the queue is %+v", queue)
	}
	apptest.Equal(t, "evidence", staff.At("GET", queue[0].Media[0].URL, nil).Want(200).Body, pdf)
	apptest.Contains(t, staff.Browser().Get("/admin/reports/"+queue[0].ID).Body, "<bdi>report.pdf</bdi> (69 B)", true)
	site.Visitor().At("GET", "/media/"+queue[0].Media[0].ID, nil).Want(404)
}
