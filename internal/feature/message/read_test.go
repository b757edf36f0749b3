package message_test

import (
	"fmt"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
	"plaza/internal/core/id"
)

func TestReadPositionOnlyMovesForward(t *testing.T) {
	site, amy, bob := friends(t)
	one, two := amy.Say(bob, "1"), amy.Say(bob, "2")
	amy.Say(bob, "3")
	read := func(body any) *apptest.Response { return bob.Do("POST", "/conversations/amy/read", body) }
	apptest.Are(t, "the sender's inbox", inbox(amy), "bob 3 0")
	read(JSON{"message_id": two.ID}).Want(204)
	read(JSON{"message_id": one.ID}).Want(204)
	apptest.Are(t, "partly read", inbox(bob), "amy 3 1")
	apptest.Equal(t, "position", apptest.All[apptest.Conversation](bob, "/conversations")[0].ReadUpTo, 2)
	read(nil).Want(204)
	apptest.Are(t, "all read", inbox(bob), "amy 3 0")
	read(JSON{"message_id": site.Member("cat").Say(bob, "Elsewhere").ID}).Problem(404, "not_found")
}

func TestConcurrentReadingAndDeletingKeepTheUnreadCount(t *testing.T) {
	_, amy, bob := friends(t)
	apptest.Together(30, func(i int) {
		switch m := amy.Say(bob, "Hi"); i % 3 {
		case 0:
			bob.Do("POST", "/conversations/amy/read", JSON{"message_id": m.ID}).Want(204)
		case 1:
			apptest.Together(2, func(side int) { []*apptest.Client{amy, bob}[side].Delete("/messages/" + m.ID) })
		}
	})
	side, unread := apptest.All[apptest.Conversation](bob, "/conversations")[0], 0
	for _, m := range bob.Messages(amy) {
		if m.Number > side.ReadUpTo {
			unread++
		}
	}
	apptest.Are(t, "kept and unread", []int{len(bob.Messages(amy)), side.Unread}, 20, unread)
}

func TestHistoryPagesHoldEachMessageOnceWhileMoreArrive(t *testing.T) {
	_, amy, bob := friends(t)
	for i := range 5 {
		amy.Say(bob, fmt.Sprint(i))
	}
	const path = "/conversations/amy/messages?limit=3"
	first := apptest.Page[apptest.Message](bob, path, nil)
	amy.Say(bob, "Late")
	second := apptest.Page[apptest.Message](bob, path, first.Next)
	apptest.Are(t, "pages", bodies(append(first.Items, second.Items...)), "4", "3", "2", "1", "0")
	apptest.Equal(t, "cursor at the end", second.Next, nil)
}

func TestInboxIsOrderedByTheLastMessageAndPagesPastBlocks(t *testing.T) {
	site, amy, bob := strangers(t)
	bob.Say(amy, "Hi")
	crowd := site.Crowd(4)
	for i, c := range crowd {
		for range i%2 + 1 {
			c.Say(amy, "Hi")
		}
	}
	amy.Say(bob, "Yes")
	amy.Block(crowd[3])
	apptest.Are(t, "inbox", inbox(amy), "bob Yes 1", "member3 Hi 1", "member2 Hi 2", "member1 Hi 1")
}

func TestDeletingIsForOneselfAndErasesWhatNobodyKeeps(t *testing.T) {
	site, amy, bob := friends(t)
	amy.Say(bob, "1")
	last := amy.Say(bob, "2")
	bob.Delete("/messages/" + last.ID)
	bob.Do("DELETE", "/messages/"+last.ID, nil).Problem(404, "not_found")
	apptest.Are(t, "his inbox", inbox(bob), "amy 1 1")
	apptest.Are(t, "her history", bodies(amy.Messages(bob)), "2", "1")

	amy.Delete(bob.ConversationPath())
	apptest.Are(t, "her inbox", inbox(amy))
	apptest.Equal(t, "stored", site.Rows("messages"), 1)
	bob.Say(amy, "3")
	apptest.Are(t, "her new history", bodies(amy.Messages(bob)), "3")
	apptest.Are(t, "his history", bodies(bob.Messages(amy)), "3", "1")
}

func TestThirdMemberReadsNothingOfAConversation(t *testing.T) {
	site, amy, bob := friends(t)
	for _, third := range []*apptest.Client{site.Member("cat"), site.Admin("admin")} {
		socket := third.Listen()
		amy.Say(bob, "secret")
		m := amy.Say(bob, "secret")
		apptest.Are(t, "inbox", inbox(third))
		apptest.Are(t, "history", bodies(append(third.Messages(amy), third.Messages(bob)...)))
		third.Do("DELETE", "/messages/"+m.ID, nil).Problem(404, "not_found")
		third.Do("POST", "/conversations/amy/read", JSON{"message_id": m.ID}).Problem(404, "not_found")
		const path = "/conversations/amy/messages?limit=1"
		third.Get(path+"&cursor="+*apptest.Page[any](bob, path, nil).Next).Problem(422, "invalid_cursor")
		third.Delete(amy.ConversationPath())
		amy.Say(third, "For you")
		apptest.Equal(t, "first push", apptest.Next[apptest.Message](socket, "message").Body, "For you")
	}
	apptest.Are(t, "untouched", inbox(bob), "amy secret 4")
}

func TestCheckRepairsAWrongUnreadCount(t *testing.T) {
	site, amy, bob := friends(t)
	amy.Say(bob, "Hi")
	site.Exec("UPDATE conversations SET unread = 7")
	found, err := site.Checks.Run(t.Context())
	apptest.Equal(t, "error", err, nil)
	apptest.Equal(t, "mismatches", len(found), 2)
	for _, m := range found {
		apptest.Equal(t, "repair", m.Repair(t.Context()), nil)
	}
	apptest.Are(t, "inboxes", append(inbox(amy), inbox(bob)...), "bob Hi 0", "amy Hi 1")
}

func TestPushedMessageIsOnlyForThoseWhoKeepIt(t *testing.T) {
	site, amy, bob := friends(t)
	cat, m := site.Member("cat"), amy.Say(bob, "Hi")
	shown := func() []bool {
		return apptest.Pluck([]*apptest.Client{amy, bob, cat}, func(c *apptest.Client) bool {
			_, err := site.Messages.Pushed(t.Context(), access.Viewer{ID: id.OrNone(c.ID)}, id.OrNone(m.ID))
			return err == nil
		})
	}
	apptest.Are(t, "when sent", shown(), true, true, false)
	amy.Block(bob)
	apptest.Are(t, "during a block", shown(), false, false, false)
	amy.Delete(bob.Path() + "/block")
	bob.Delete("/messages/" + m.ID)
	apptest.Are(t, "after he deleted it", shown(), true, false, false)
}
