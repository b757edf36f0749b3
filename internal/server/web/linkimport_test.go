package web_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/feature/link"
)

// importFile sends the import's form as a browser does, in chunks of unknown length.
func importFile(c *apptest.Client, order, name, content string) *apptest.Response {
	const part = "--edge\r\nContent-Disposition: form-data; name="
	body := io.MultiReader(strings.NewReader(part + "time_zone\r\n\r\nAsia/Shanghai\r\n" + part + "date_order\r\n\r\n" + order + "\r\n" +
		part + `file; filename="` + name + "\"\r\n\r\n" + content + "\r\n--edge--\r\n"))
	return c.WithHeader("Content-Type", "multipart/form-data; boundary=edge").Do(post, "/links/import", body)
}

func TestLinksComeInThroughTheFormAndGoOutAgain(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy := api.Browser()
	const file = "code,url,created_at,clicks\n春游,https://example.com/a,01/02/2024 08:00,1234\nbad,ftp://example.com/,,\nodd,https://example.com/b,<b>soon</b>,\n"
	body := importFile(amy, "dmy", "links.csv", file).Want(http.StatusOK).Body
	apptest.Are(t, "totals", captures(body, `<dd>(\d+)</dd>`), "1", "0", "2")
	apptest.Are(t, "rows", captures(body, `<th scope="row">(\d+)`), "3", "4")
	apptest.Holds(t, body, "&lt;b&gt;soon", true)
	l := linkAt(api, "/links/春游")
	apptest.Equal(t, "created", l.CreatedAt.Format("2006-01-02 15:04Z07"), "2024-02-01 00:00Z")
	apptest.Holds(t, page(amy, l.Path()), "<dt>Imported</dt><dd>1,234</dd>", true)
	apptest.Holds(t, importFile(amy.WithHeader("Accept-Language", "zh"), "dmy", "links.csv", file).Body, "只能缩短以 http", true)

	again := importFile(amy, "", "ours.csv", page(amy, "/links/export")).Want(http.StatusOK).Body
	apptest.Are(t, "totals of our own export", captures(again, `<dd>(\d+)</dd>`), "0", "1", "0")
}

func TestARefusedImportSaysWhyAndAddsNothing(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy := api.Browser()
	const file = "url\nhttps://example.com/\n"
	importFile(amy.WithHeader("Sec-Fetch-Site", "cross-site"), "", "links.csv", file).Want(http.StatusForbidden)
	apptest.Holds(t, importFile(amy, "", "", "").Want(http.StatusUnprocessableEntity).Body, "Choose a CSV file", true)
	apptest.Holds(t, importFile(amy, "", "a.csv", "a,b\n1,2\n").Want(http.StatusUnprocessableEntity).Body, "No column holds", true)
	huge := file + strings.Repeat("\n", link.MaxImportBytes)
	apptest.Holds(t, importFile(amy, "", "a.csv", huge).Want(http.StatusRequestEntityTooLarge).Body, "at most 32 MB", true)
	apptest.Equal(t, "links", len(apptest.All[apptest.Link](api, "/links")), 0)
}
