package apptest

// SitePage is one of the site's own pages, as the API shows it.
type SitePage struct {
	ID, Slug, URL, Title, Body, HTML string
	Version                          int64
}

// Path is the page's address in the API.
func (p SitePage) Path() string { return "/pages/" + p.ID }

// SetSite changes the site's options, as an admin.
func (c *Client) SetSite(fields JSON) {
	c.t.Helper()
	c.Do("PATCH", "/admin/site", fields).Want(200)
}

// AddPage adds a page to the site, as an admin.
func (c *Client) AddPage(title, body string, fields ...JSON) SitePage {
	c.t.Helper()
	return As[SitePage](c.Do("POST", "/admin/pages", merged(JSON{"title": title, "body": body}, fields)).Want(201))
}
