package apptest

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"time"
)

// Person is the User-Agent of a person's browser.
const Person = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/124.0.0.0 " +
	"Safari/537.36"

// Link is a short link.
type Link struct {
	Code         string    `json:"code"`
	ShortURL     string    `json:"short_url"`
	URL          string    `json:"url"`
	Title        string    `json:"title"`
	Tags         []string  `json:"tags"`
	State        string    `json:"state"`
	CreatedAt    time.Time `json:"created_at"`
	ExpiresAt    time.Time `json:"expires_at"`
	MaxClicks    int       `json:"max_clicks"`
	HasPassword  bool      `json:"has_password"`
	ForwardQuery bool      `json:"forward_query"`
	Clicks       int       `json:"clicks"`
}

// Path is the link's route in the API.
func (l Link) Path() string { return "/links/" + url.PathEscape(l.Code) }

// Short is the link's address from the site's root.
func (l Link) Short() string { return "/s/" + url.PathEscape(l.Code) }

// Clicks are a link's counts, in all or in one period.
type Clicks struct {
	Date     string `json:"date"`
	Clicks   int    `json:"clicks"`
	Bots     int    `json:"bots"`
	Visitors int    `json:"visitors"`
}

// Share is the clicks from one referrer, device, browser or country.
type Share struct {
	Name   string `json:"name"`
	Clicks int    `json:"clicks"`
}

// LinkStats are a link's statistics.
type LinkStats struct {
	Clicks    int      `json:"clicks"`
	Bots      int      `json:"bots"`
	Visitors  int      `json:"visitors"`
	ByDay     []Clicks `json:"by_day"`
	ByMonth   []Clicks `json:"by_month"`
	Referrers []Share  `json:"referrers"`
	Devices   []Share  `json:"devices"`
	Browsers  []Share  `json:"browsers"`
	Countries []Share  `json:"countries"`
}

// Shorten makes a new link.
func (c *Client) Shorten(address string, fields ...JSON) Link {
	c.t.Helper()
	body := JSON{"url": address}
	for _, more := range fields {
		maps.Copy(body, more)
	}
	return As[Link](c.Do("POST", "/links", body).Want(http.StatusCreated))
}

// Click opens a short link in a browser.
func (s *Site) Click(l Link) *Response {
	s.t.Helper()
	return s.Visitor().WithHeader("User-Agent", Person).At("GET", l.Short(), nil)
}

// Stats returns a link's statistics, with every click so far.
func (c *Client) Stats(l Link) LinkStats {
	c.t.Helper()
	for range 2 { // a busy site counts on its next quiet turn
		if err := c.site.Links.SaveClicks(context.Background()); err != nil {
			c.t.Errorf("save the clicks: %v", err)
		}
	}
	return As[LinkStats](c.Get(l.Path() + "/stats").Want(http.StatusOK))
}
