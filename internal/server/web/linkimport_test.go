package web_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"html"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/sheet"
)

// importFile sends the import's form as a browser does, in chunks of unknown length.
func importFile(c *apptest.Client, order, name, content string) *apptest.Response {
	const part = "--edge\r\nContent-Disposition: form-data; name="
	body := io.MultiReader(strings.NewReader(
		part + "time_zone\r\n\r\nAsia/Shanghai\r\n" + part + "date_order\r\n\r\n" + order + "\r\n" +
			part + `file; filename="` + name + "\"\r\n\r\n" + content + "\r\n--edge--\r\n"))
	return c.WithHeader("Content-Type", "multipart/form-data; boundary=edge").Do(post, "/links/import", body)
}

func TestLinksComeInThroughTheFormAndGoOutAgain(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy := api.Browser()
	const file = "code,url,created_at,clicks\n春游,https://example.com/a,01/02/2024 " +
		"08:00,1234\nbad,ftp://example.com/,,\nodd,https://example.com/b,<b>soon</b>,\n"
	body := importFile(amy, "dmy", "links.csv", file).Want(http.StatusOK).Body
	apptest.Are(t, "totals", captures(body, `<dd>(\d+)</dd>`), "1", "0", "2")
	apptest.Are(t, "rows", captures(body, `<th scope="row">(\d+)`), "3", "4")
	apptest.Contains(t, body, "&lt;b&gt;soon", true)
	l := linkAt(api, "/links/春游")
	apptest.Equal(t, "created", l.CreatedAt.Format("2006-01-02 15:04Z07"), "2024-02-01 00:00Z")
	apptest.Contains(t, page(amy, l.Path()), "<dt>Imported</dt><dd>1,234</dd>", true)
	apptest.Contains(t, importFile(amy.WithHeader("Accept-Language", "zh"), "dmy", "links.csv", file).Body,
		"只能缩短以 http", true)

	again := importFile(amy, "", "ours.csv", page(amy, "/links/export")).Want(http.StatusOK).Body
	apptest.Are(t, "totals of our own export", captures(again, `<dd>(\d+)</dd>`), "0", "1", "0")
}

func TestARefusedImportSaysWhyAndAddsNothing(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy := api.Browser()
	const file = "url\nhttps://example.com/\n"
	importFile(amy.WithHeader("Sec-Fetch-Site", "cross-site"), "", "links.csv", file).Want(http.StatusForbidden)
	apptest.Contains(t, importFile(amy, "", "", "").Want(http.StatusUnprocessableEntity).Body,
		"Choose a CSV file", true)
	apptest.Contains(t, importFile(amy, "", "a.csv", "a,b\n1,2\n").Want(http.StatusUnprocessableEntity).Body,
		"No column holds", true)
	huge := file + strings.Repeat("\n", sheet.MaxImportBytes)
	apptest.Contains(t, importFile(amy, "", "a.csv", huge).Want(http.StatusRequestEntityTooLarge).Body,
		"at most 32 MB", true)
	apptest.Equal(t, "links", len(apptest.All[apptest.Link](api, "/links")), 0)
}

// answerEncoding sends the form that asks for an encoding, as a browser does.
func answerEncoding(c *apptest.Client, question, encoding string) *apptest.Response {
	var body strings.Builder
	for _, field := range regexp.MustCompile(`name="(time_zone|date_order|packed_file)" value="([^"]*)"`).
		FindAllStringSubmatch(question, -1) {
		if field[1] == "packed_file" {
			body.WriteString("--edge\r\nContent-Disposition: form-data; name=encoding\r\n\r\n" + encoding + "\r\n")
		}
		body.WriteString("--edge\r\nContent-Disposition: form-data; name=" + field[1] + "\r\n\r\n" +
			html.UnescapeString(field[2]) + "\r\n")
	}
	return c.WithHeader("Content-Type", "multipart/form-data; boundary=edge").
		Do(post, "/links/import", strings.NewReader(body.String()+"--edge--\r\n"))
}

func TestAFileInAnotherEncodingIsPreviewedAndKept(t *testing.T) {
	t.Parallel()
	for encoding, c := range map[string]struct{ saved, title string }{
		"gbk":          {"\xdf\xd9\xc1\xa8\xdf\xd9\xc1\xa8", "哔哩哔哩"},
		"windows-1252": {"Caf\xe9 <b>", "Café <b>"},
	} {
		api := apptest.Start(t).Member("amy")
		amy := api.Browser()
		file := "code,url,created_at,title\r\nb23,https://example.com/,01/02/2024 08:00," + c.saved + "\r\n"
		question := importFile(amy, "dmy", "links.csv", file).Want(http.StatusUnprocessableEntity).Body
		apptest.Contains(t, question, "This file is not saved as UTF-8", true)
		apptest.Contains(t, captures(question, `value="`+encoding+`" required>\s*<span><bdi>(.*?)</bdi>`)[0],
			c.title, true)
		apptest.Contains(t, question, `type="file"`, false)
		apptest.Contains(t, question, "<b></bdi>", false)
		apptest.Equal(t, "links before the answer", len(apptest.All[apptest.Link](api, "/links")), 0)

		again := answerEncoding(amy, question, "utf-8").Want(http.StatusUnprocessableEntity).Body
		apptest.Contains(t, again, "Line 2 is not valid utf-8", true)
		answerEncoding(amy, again, encoding).Want(http.StatusOK)
		l := linkAt(api, "/links/b23")
		apptest.Equal(t, "title", l.Title, c.title)
		apptest.Equal(t, "created, by the options of the first form", l.CreatedAt.Format(time.RFC3339),
			"2024-02-01T00:00:00Z")
	}
}

func TestAPackedFileCannotExceedTheLimit(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy").Browser()
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(make([]byte, sheet.MaxImportBytes+1))
	apptest.Equal(t, "packing", errors.Join(err, packer.Close()), nil)
	field := `name="packed_file" value="` + base64.StdEncoding.EncodeToString(packed.Bytes()) + `"`
	answerEncoding(amy, field, "gbk").Want(http.StatusRequestEntityTooLarge)
	answerEncoding(amy, `name="packed_file" value="damaged"`, "gbk").Want(http.StatusBadRequest)
}
