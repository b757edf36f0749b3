package release_test

import (
	"strings"

	"plaza/internal/apptest"
)

// subscriber is the address on amy's list whose link to unsubscribe the fixture remembers.
const subscriber = "reader@example.com"

// mailOut sends a post to a list, on which one address bounces and one is not yet confirmed.
func (c *community) mailOut() {
	const gone = "gone@example.com"
	inbox := apptest.NewInbox(c.t)
	inbox.Reply(func(to string) string {
		if to == gone {
			return "550 5.1.1 No such user"
		}
		return ""
	})
	c.Restart(inbox.Receive)
	c.amy.AddSubscribers(subscriber, gone)
	c.Visitor().Do("POST", "/users/amy/subscribers", JSON{"email": "unsure@example.com"})
	c.lin.Do("PUT", "/users/amy/newsletter", JSON{"via": "notification"}).Want(204)
	news := c.amy.Publish("Studio news")
	c.amy.MailPost(news)
	c.Drain()
	inbox.One("unsure@example.com")
	c.Secrets.Unsubscribe = local(strings.Trim(inbox.One(subscriber).Header.Get("List-Unsubscribe"), "<>"))

	c.remember(c.amy, "/me/subscribers", "/me/mailings", news.Path()+"/mailing")
	c.remember(c.lin, "/me/newsletters")
	c.remember(c.ada, "/admin/suppressions")
}
