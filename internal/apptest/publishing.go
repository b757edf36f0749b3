package apptest

import (
	"context"
	"net/http"
)

// Series is a series as the API gives it.
type Series struct {
	ID, URL, Title, Description string
	PostIDs                     []string `json:"post_ids"`
}

// Path is the series' route in the API, and the address of its page.
func (s Series) Path() string { return "/series/" + s.ID }

// StartSeries makes an empty series.
func (c *Client) StartSeries(title string) Series {
	c.t.Helper()
	return As[Series](c.Do("POST", "/series", JSON{"title": title}).Want(http.StatusCreated))
}

// Revision is one of a post's texts.
type Revision struct {
	Version     int64
	Title, Body string
}

// Revisions returns all of a post's texts, from the current one back.
func (c *Client) Revisions(p Post) []Revision {
	c.t.Helper()
	return All[Revision](c, p.Path()+"/revisions")
}

// Views are those of a post, of one day or from one referrer.
type Views struct {
	Date, Name  string
	Views, Bots int
}

// PostStats are a post's views.
type PostStats struct {
	Views, Bots int
	ByDay       []Views `json:"by_day"`
	Referrers   []Views
}

// PostStats saves the buffered views, and returns those of a post.
func (c *Client) PostStats(p Post) PostStats {
	c.t.Helper()
	err := c.site.Readership.SaveViews(context.Background())
	if err != nil {
		c.t.Errorf("save the views: %v", err)
	}
	return As[PostStats](c.Get(p.Path() + "/stats").Want(http.StatusOK))
}
