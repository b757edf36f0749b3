package release_test

import "plaza/internal/apptest"

func (c *community) discuss() {
	question := c.lin.Publish("Which clay?", JSON{"section": "tech", "question": true})
	reply := c.amy.Comment(question, "Stoneware.")
	c.lin.Do("PUT", question.Path()+"/answer", JSON{"comment_id": reply.ID})
	apptest.Equal(c.t, "answer", c.lin.Read(question).AnswerID, reply.ID)
	c.bob.Put(question.Path() + "/follow")
	c.bob.Put("/sections/life/follow")
	c.bob.Do("POST", question.Path()+"/read", nil).Want(204)
	c.bob.Do("PUT", "/me/digest-settings", JSON{"frequency": "hourly"}).Want(200)
	c.remember(c.bob, question.Path(), "/topics?section=tech", "/me/followed", "/me/digest-settings")
}

// welcome has an admin follow a newcomer, which counts only while the rate limits are on.
func (c *community) welcome() {
	c.Restart(apptest.RateLimits)
	c.ada.Follow(c.lin)
	c.Drain()
	c.Restart(func(settings *apptest.Config) { settings.RateLimits = "off" })
}
