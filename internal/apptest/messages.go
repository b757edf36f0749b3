package apptest

import (
	"net/http"
	"net/url"
	"time"
)

// Message is a message as one of its two people sees it.
type Message struct {
	ID        string    `json:"id"`
	Number    int       `json:"number"`
	Kind      string    `json:"kind"`
	Body      string    `json:"body"`
	Post      *Post     `json:"post"`
	Picture   *Media    `json:"picture"`
	Sender    User      `json:"sender"`
	With      User      `json:"with"`
	ClientKey string    `json:"client_key"`
	CreatedAt time.Time `json:"created_at"`
}

// Conversation is a row of the inbox.
type Conversation struct {
	With     User    `json:"with"`
	Last     Message `json:"last_message"`
	Unread   int     `json:"unread"`
	ReadUpTo int     `json:"read_up_to"`
}

// Notification is what one or more people did.
type Notification struct {
	ID         string `json:"id"`
	Kind       string `json:"kind"`
	Actor      User   `json:"actor"`
	ActorCount int    `json:"actor_count"`
	Post       *Post  `json:"post"`
	CommentID  string `json:"comment_id"`
	Excerpt    string `json:"excerpt"`
	Read       bool   `json:"read"`
}

// ConversationPath is the route of the caller's conversation with the client's member.
func (c *Client) ConversationPath() string { return "/conversations/" + url.PathEscape(c.Name) }

// Send tries to write to another member.
func (c *Client) Send(to *Client, message JSON) *Response {
	c.t.Helper()
	return c.Do("POST", to.ConversationPath()+"/messages", message)
}

// Say sends a text.
func (c *Client) Say(to *Client, body string) Message {
	c.t.Helper()
	return As[Message](c.Send(to, JSON{"body": body}).Want(http.StatusCreated))
}

// Share sends a post.
func (c *Client) Share(to *Client, p Post) Message {
	c.t.Helper()
	return As[Message](c.Send(to, JSON{"post_id": p.ID}).Want(http.StatusCreated))
}

// Messages returns a whole conversation, the newest first.
func (c *Client) Messages(with *Client) []Message {
	c.t.Helper()
	return All[Message](c, with.ConversationPath()+"/messages")
}
