package release_test

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"

	"plaza/internal/apptest"
)

func (c *community) addPage() {
	page := c.ada.AddPage("House rules", "Be **kind**.")
	c.remember(c.Visitor(), "/pages", page.Path())
}

func (c *community) makeAPIKey() {
	made := c.bob.Do("POST", "/me/api-keys", JSON{"name": "A script", "scopes": []string{"read"}}).Want(201)
	c.Secrets.APIKey = apptest.As[struct{ Key string }](made).Key
	c.remember(c.bob, "/me/api-keys")
}

// callWebhook delivers one event and then disables the webhook, so that no later test calls its port.
func (c *community) callWebhook() {
	endpoint := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer endpoint.Close()
	c.Restart(func(settings *apptest.Config) { settings.FetchAllow = []string{"127.0.0.1"} })
	made := c.ada.Do("POST", "/admin/webhooks", JSON{"url": endpoint.URL, "events": []string{"post.published"}})
	path := "/admin/webhooks/" + apptest.As[struct{ ID string }](made.Want(201)).ID
	c.amy.Publish("Open on Sunday")
	c.Drain()
	c.ada.Do("PATCH", path, JSON{"enabled": false, "version": 1}).Want(200)
	c.remember(c.ada, "/admin/webhooks", path+"/deliveries")
}

// rescue makes a link for a member to set a new password.
func (c *community) rescue() {
	form := url.Values{"id": {c.bob.ID}, "action": {"reset_link"}, "password": {apptest.Password}}
	page := c.ada.Browser().Do("POST", "/admin/members/bob/rescue", form).Want(200).Body
	c.Secrets.ResetLink = local(html.UnescapeString(capture(c.t, page, `data-reset-link>(.*?)<`)))
}

// backUp copies the database into the data folder. An archive elsewhere would put its path into the fixture.
func (c *community) backUp() {
	c.Restart(func(settings *apptest.Config) { settings.BackupEvery = "24h" })
	must(c.t, c.Upkeep.RunDue(c.t.Context())) // which starts the schedule
	c.ada.Browser().Do("POST", "/admin/backups", url.Values{}).Want(303)
	must(c.t, c.Upkeep.RunDue(c.t.Context()))
}
