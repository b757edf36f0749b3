package message_test

import (
	"fmt"
	"testing"

	"plaza/internal/apptest"
)

type JSON = apptest.JSON

func strangers(t *testing.T) (site *apptest.Site, amy, bob *apptest.Client) {
	t.Helper()
	t.Parallel()
	site = apptest.Start(t)
	return site, site.Member("amy"), site.Member("bob")
}

func friends(t *testing.T) (site *apptest.Site, amy, bob *apptest.Client) {
	t.Helper()
	site, amy, bob = strangers(t)
	amy.Follow(bob)
	bob.Follow(amy)
	return site, amy, bob
}

func bodies(messages []apptest.Message) []string {
	return apptest.Pluck(messages, func(m apptest.Message) string { return m.Body })
}

// inbox gives each conversation as its other person, last message and unread count.
func inbox(c *apptest.Client) []string {
	return apptest.Pluck(apptest.All[apptest.Conversation](c, "/conversations?limit=2"),
		func(c apptest.Conversation) string {
			return fmt.Sprint(c.With.Username, " ", c.Last.Body, " ", c.Unread)
		})
}

func allow(c *apptest.Client, who string) {
	c.Do("PUT", "/me/message-settings", JSON{"allow": who}).Want(200)
}

func TestConcurrentMessagesHaveOneOrderForBoth(t *testing.T) {
	_, amy, bob := friends(t)
	pair := []*apptest.Client{amy, bob}
	apptest.Together(40, func(i int) { pair[i%2].Say(pair[1-i%2], fmt.Sprint(i)) })
	hers := amy.Messages(bob)
	apptest.Equal(t, "messages", len(hers), 40)
	apptest.Are(t, "his order", bodies(bob.Messages(amy)), bodies(hers)...)
	for i, m := range hers {
		apptest.Equal(t, "number", m.Number, 40-i)
		if i > 0 && m.CreatedAt.After(hers[i-1].CreatedAt) {
			t.Errorf("message %d is dated after the next", m.Number)
		}
	}
	apptest.Are(t, "her inbox", inbox(amy), "bob "+hers[0].Body+" 20")
	apptest.Are(t, "his inbox", inbox(bob), "amy "+hers[0].Body+" 20")
}

func TestRetryWithAKeyReturnsTheFirstMessage(t *testing.T) {
	site, amy, bob := strangers(t)
	first := apptest.As[apptest.Message](amy.Send(bob, JSON{"body": "你好", "client_key": "k"}).Want(201))
	allow(bob, "nobody")
	apptest.Equal(t, "retry",
		apptest.As[apptest.Message](amy.Send(bob, JSON{"body": "Other", "client_key": "k"}).Want(200)), first)
	apptest.Are(t, "inbox", inbox(bob), "amy 你好 1")
	apptest.Are(t, "key for each", []string{first.ClientKey, bob.Messages(amy)[0].ClientKey}, "k", "")

	bob.Send(amy, JSON{"body": "Mine", "client_key": "k"}).Want(201)
	amy.Send(site.Member("cat"), JSON{"body": "Another", "client_key": "k"}).Want(201)
}

func TestConcurrentRetriesMakeOneMessage(t *testing.T) {
	_, amy, bob := strangers(t)
	got := apptest.Race(12, func(int) *apptest.Response { return amy.Send(bob, JSON{"body": "Hi", "client_key": "k"}) })
	apptest.Equal(t, "answers", got, map[int]int{201: 1, 200: 11})
	apptest.Are(t, "inbox", inbox(bob), "amy Hi 1")
}

func TestStrangerSendsThreeMessagesUntilAnsweredOrFollowed(t *testing.T) {
	site, amy, bob := strangers(t)
	cat := site.Member("cat")
	for to, open := range map[*apptest.Client]func(){
		bob: func() { bob.Say(amy, "Yes?") }, cat: func() { cat.Follow(amy) },
	} {
		for range 3 {
			amy.Say(to, "Hi")
		}
		amy.Follow(to)
		amy.Delete(to.ConversationPath())
		to.Delete(amy.ConversationPath())
		amy.Send(to, JSON{"body": "Hi"}).Problem(403, "awaiting_reply")
		open()
		for range 4 {
			amy.Say(to, "Thanks")
		}
	}
	for range 4 {
		bob.Say(amy, "Whoever was written to may go on")
	}
}

func TestConcurrentMessagesOfAStrangerStopAtThree(t *testing.T) {
	_, amy, bob := strangers(t)
	apptest.Equal(t, "answers",
		apptest.Race(12, func(int) *apptest.Response { return amy.Send(bob, JSON{"body": "Hi"}) }),
		map[int]int{201: 3, 403: 9})
	apptest.Are(t, "inbox", inbox(bob), "amy Hi 3")
}

func TestMemberChoosesWhoMayWrite(t *testing.T) {
	site, amy, followed := friends(t)
	fan := site.Member("fan")
	fan.Follow(amy)
	chosen := func() any { return apptest.As[JSON](amy.Get("/me/message-settings"))["allow"] }
	apptest.Equal(t, "at first", chosen(), "anyone")
	for who, statuses := range map[string][2]int{"anyone": {201, 201}, "following": {201, 403}, "nobody": {403, 403}} {
		allow(amy, who)
		apptest.Equal(t, "setting", chosen(), any(who))
		for i, from := range []*apptest.Client{followed, fan} {
			if answer := from.Send(amy, JSON{"body": "Hi"}).Want(statuses[i]); statuses[i] == 403 {
				answer.Problem(403, "messages_not_allowed")
			}
		}
	}
	amy.Send(amy, JSON{"body": "Hi"}).Problem(422, "self_message")
}

func TestBlockStopsAndHidesAConversationBothWaysWhileItLasts(t *testing.T) {
	_, amy, bob := friends(t)
	amy.Say(bob, "One")
	bob.Say(amy, "Two")
	amy.Block(bob)
	for c, other := range map[*apptest.Client]*apptest.Client{amy: bob, bob: amy} {
		c.Send(other, JSON{"body": "Hi"}).Problem(403, "messages_blocked")
		apptest.Are(t, "history", bodies(c.Messages(other)))
		apptest.Are(t, "inbox", inbox(c))
		apptest.Equal(t, "badge", apptest.Next[apptest.Badges](c.Listen(), "badges").Messages, 0)
	}
	amy.Delete(bob.Path() + "/block")
	apptest.Are(t, "afterwards", bodies(bob.Messages(amy)), "Two", "One")
}

func TestNoticeFromAnAdminPassesSettingsAndTheStrangerLimit(t *testing.T) {
	site, amy, bob := strangers(t)
	admin := site.Admin("admin")
	allow(amy, "nobody")
	bob.Do("POST", "/admin/users/amy/notices", JSON{"body": "Forged"}).Problem(403, "forbidden")
	for range 4 {
		admin.Do("POST", "/admin/users/amy/notices", JSON{"body": "Notice"}).Want(201)
	}
	admin.Send(amy, JSON{"body": "Hi"}).Problem(403, "messages_not_allowed")
	apptest.Are(t, "inbox", inbox(amy), "admin Notice 4")
	apptest.Equal(t, "kind", amy.Messages(admin)[0].Kind, "system")
}

func TestSharedCardObeysVisibilityNowAndLater(t *testing.T) {
	site, amy, bob := friends(t)
	author := site.Member("author")
	p := author.Publish("Title", JSON{"visibility": "followers"})
	amy.Send(bob, JSON{"post_id": p.ID}).Problem(404, "not_found")
	amy.Follow(author)
	author.Approve(amy)
	sent := amy.Share(bob, p)
	apptest.Are(t, "for the sender", []string{sent.Kind, sent.Post.Title}, "post", "Title")
	shown := func(when string, want bool) {
		t.Helper()
		apptest.Equal(t, "card "+when, bob.Messages(amy)[0].Post != nil, want)
	}
	shown("before following", false)
	bob.Follow(author)
	shown("before approval", false)
	author.Approve(bob)
	shown("after approval", true)
	author.Edit(p, JSON{"visibility": "private"})
	shown("when private", false)
	p = author.Edit(p, JSON{"visibility": "unlisted"})
	shown("when unlisted since", false)
	amy.Given(p).Share(bob, p)
	shown("when sent with its key", true)
	author.Delete(p.Path())
	shown("when deleted", false)
}
