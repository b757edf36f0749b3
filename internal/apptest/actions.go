package apptest

import (
	"maps"
	"net/http"
	"net/url"
	"strings"
)

// Path is the route of the client's member.
func (c *Client) Path() string { return "/users/" + url.PathEscape(c.Name) }

// Me returns the client's own account.
func (c *Client) Me() User {
	c.t.Helper()
	return As[User](c.Get("/me").Want(http.StatusOK))
}

// User returns how another member looks to the client.
func (c *Client) User(other *Client) User {
	c.t.Helper()
	return As[User](c.Get(other.Path()).Want(http.StatusOK))
}

// Publish makes a post, which is public and has a short body unless fields say otherwise.
func (c *Client) Publish(title string, fields ...JSON) Post {
	c.t.Helper()
	body := JSON{"title": title, "body": "Some words."}
	for _, each := range fields {
		maps.Copy(body, each)
	}
	return As[Post](c.Do("POST", "/posts", body).Want(http.StatusCreated))
}

// Read returns a post as the client sees it now.
func (c *Client) Read(p Post) Post {
	c.t.Helper()
	return As[Post](c.Get(p.Path()).Want(http.StatusOK))
}

// Edit changes a post.
func (c *Client) Edit(p Post, fields JSON) Post {
	c.t.Helper()
	return As[Post](c.Do("PATCH", p.Path(), fields).Want(http.StatusOK))
}

// Comment writes a comment at the top level.
func (c *Client) Comment(p Post, body string) Comment {
	c.t.Helper()
	return As[Comment](c.Do("POST", p.Path()+"/comments", JSON{"body": body}).Want(http.StatusCreated))
}

// Reply answers a comment.
func (c *Client) Reply(to Comment, body string) Comment {
	c.t.Helper()
	return As[Comment](c.Do("POST", "/posts/"+to.PostID+"/comments", JSON{"body": body, "parent_id": to.ID}).
		Want(http.StatusCreated))
}

// Follow follows another member.
func (c *Client) Follow(other *Client) {
	c.t.Helper()
	c.Put(other.Path() + "/follow")
}

// Block blocks another member.
func (c *Client) Block(other *Client) {
	c.t.Helper()
	c.Put(other.Path() + "/block")
}

// Put switches something on, and reports a failure.
func (c *Client) Put(path string) *Response {
	c.t.Helper()
	return c.Do("PUT", path, nil).succeeded()
}

// Delete removes something or switches it off, and reports a failure.
func (c *Client) Delete(path string) *Response {
	c.t.Helper()
	return c.Do("DELETE", path, nil).succeeded()
}

func (r *Response) succeeded() *Response {
	r.t.Helper()
	if r.Status == http.StatusNoContent {
		return r
	}
	return r.Want(http.StatusOK)
}

// Page returns the page of a list that follows cursor, or its first for nil.
func Page[T any](c *Client, path string, cursor *string) List[T] {
	c.t.Helper()
	switch {
	case cursor == nil:
	case strings.Contains(path, "?"):
		path += "&cursor=" + url.QueryEscape(*cursor)
	default:
		path += "?cursor=" + url.QueryEscape(*cursor)
	}
	return As[List[T]](c.Get(path).Want(http.StatusOK))
}

// All walks every page of a list.
func All[T any](c *Client, path string) (items []T) {
	c.t.Helper()
	const maxPages = 1000
	var cursor *string
	for range maxPages {
		page := Page[T](c, path, cursor)
		items = append(items, page.Items...)
		cursor = page.Next
		if cursor == nil {
			return items
		}
	}
	c.t.Errorf("%s does not end", path)
	return items
}

// Titles returns the titles of a whole list of posts or drops.
func (c *Client) Titles(path string) []string {
	c.t.Helper()
	return Pluck(All[struct{ Title string }](c, path), func(p struct{ Title string }) string { return p.Title })
}

// Usernames returns the names of a whole list of members.
func (c *Client) Usernames(path string) []string {
	c.t.Helper()
	return Pluck(All[User](c, path), func(u User) string { return u.Username })
}

// Bodies returns the texts of a whole list of comments.
func (c *Client) Bodies(path string) []string {
	c.t.Helper()
	return Pluck(All[Comment](c, path), func(c Comment) string { return c.Body })
}

// Pluck returns one field of each item.
func Pluck[T, F any](items []T, field func(T) F) []F {
	fields := make([]F, len(items))
	for i, item := range items {
		fields[i] = field(item)
	}
	return fields
}

// Approve lets a follower see the client's posts for followers.
func (c *Client) Approve(follower *Client) {
	c.t.Helper()
	c.Put("/me/followers/" + url.PathEscape(follower.Name))
}
