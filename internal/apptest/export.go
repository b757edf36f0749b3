package apptest

import (
	"archive/zip"
	"io/fs"
	"net/http"
	"strings"
)

// Exported returns one file of the member's export.
func (c *Client) Exported(name string) string {
	c.t.Helper()
	body := c.Get("/me/export").Want(http.StatusOK).Body
	archive, err := zip.NewReader(strings.NewReader(body), int64(len(body)))
	if err != nil {
		c.t.Fatal(err)
	}
	file, err := fs.ReadFile(archive, name)
	if err != nil {
		c.t.Fatal(err)
	}
	return string(file)
}
