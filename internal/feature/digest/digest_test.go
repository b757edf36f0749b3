package digest_test

import (
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/digest"
)

const address = "amy@example.com"

type scene struct {
	*apptest.Site

	inbox    *apptest.Inbox
	amy, bob *apptest.Client
	post     apptest.Post
}

func newScene(t *testing.T) *scene {
	t.Helper()
	inbox := apptest.NewInbox(t)
	site := apptest.Start(t, inbox.Receive)
	s := &scene{Site: site, inbox: inbox, amy: site.Member("amy"), bob: site.Member("bob")}
	site.Verify(s.amy)
	s.post = s.amy.Publish("Birds & <b>bees</b>")
	return s
}

// after lets time pass, and returns the mails that amy has got meanwhile.
func (s *scene) after(d time.Duration) []apptest.Mail {
	s.Drain()
	s.Clock.Advance(d)
	s.Drain()
	s.amy, s.bob = s.amy.SignIn(), s.bob.SignIn()
	return s.inbox.Take(address)
}

func only(t *testing.T, mails []apptest.Mail) apptest.Mail {
	t.Helper()
	if len(mails) != 1 {
		t.Fatalf("got %d mails, want one", len(mails))
	}
	return mails[0]
}

func TestWhatStaysUnreadIsMailedOnceInOneBatch(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.bob.Put(s.post.Path() + "/like")
	s.bob.Comment(s.post, "First thought")
	s.bob.Say(s.amy, "A private word")
	s.bob.Say(s.amy, "Another")
	apptest.Equal(t, "mails before the delay", len(s.after(digest.Delay-digest.Period)), 0)
	s.bob.Publish("Notes", apptest.JSON{"body": "Ask @amy"})

	m := only(t, s.after(digest.Period+time.Second))
	for part, want := range map[string]bool{
		"bob commented on your post: Birds & <b>bees</b>": true, "First thought": true, "bob sent you 2 messages": true,
		"mentioned you": true, "private word": false, "liked": false,
	} {
		apptest.Contains(t, m.Text, part, want)
	}
	apptest.Contains(t, m.HTML, "<b>bees", false)

	s.bob.Comment(s.post, "Second thought")
	apptest.Equal(t, "mails within the day", len(s.after(23*time.Hour)), 0)
	m = only(t, s.after(time.Hour))
	apptest.Contains(t, m.Text, "Second thought", true)
	apptest.Contains(t, m.Text, "First thought", false)

	s.amy.Do("PUT", "/me/digest-settings", apptest.JSON{"frequency": "hourly"}).Want(200)
	s.bob.Comment(s.post, "Third thought")
	apptest.Contains(t, only(t, s.after(time.Hour)).Text, "Third thought", true)
}

func TestNothingIsMailedThatTheSiteWouldNotShowAsUnread(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	cat := s.Member("cat")
	cat.Comment(s.post, "Blocked")
	cat.Say(s.amy, "Blocked")
	s.bob.Comment(s.post, "Read on its page")
	s.bob.Say(s.amy, "Read")
	hidden := s.bob.Publish("Hidden", apptest.JSON{"body": "For @amy"})
	s.amy.Comment(hidden, "To a member whose address is not confirmed")
	s.Drain()
	s.amy.Block(cat)
	s.amy.Browser().At("GET", "/p/"+s.post.ID, nil).Want(200)
	s.amy.Do("POST", s.bob.ConversationPath()+"/read", apptest.JSON{}).Want(204)
	s.bob.Edit(hidden, apptest.JSON{"visibility": "private"})
	s.after(digest.Delay - digest.Period)
	s.bob.Comment(s.post, "Only just written")

	apptest.Equal(t, "mails", len(s.after(digest.Period+time.Second)), 0)
	apptest.Are(t, "others who were mailed", s.inbox.Empty())
	apptest.Contains(t, only(t, s.after(digest.Delay)).Text, "Only just written", true)
}

func TestOneClickUnsubscribesAndOpeningTheLinkDoesNot(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.bob.Comment(s.post, "Hello")
	m := only(t, s.after(time.Hour))
	apptest.Equal(t, "the header", m.Header.Get("List-Unsubscribe-Post"), "List-Unsubscribe=One-Click")
	link := strings.Trim(m.Header.Get("List-Unsubscribe"), "<>")
	apptest.Contains(t, m.Text, link, true)
	_, query, _ := strings.Cut(link, digest.UnsubscribePath)
	path := digest.UnsubscribePath + query
	frequency := func() any { return apptest.As[apptest.JSON](s.amy.Get("/me/digest-settings"))["frequency"] }

	s.Visitor().At("GET", path, nil).Want(200)
	s.Visitor().At("POST", path+"x", nil).Want(404)
	apptest.Equal(t, "after opening it", frequency(), "daily")
	for range 2 {
		s.Visitor().At("POST", path, nil).Want(200)
	}
	apptest.Equal(t, "after the click", frequency(), "never")
	s.bob.Comment(s.post, "Hello again")
	apptest.Equal(t, "mails", len(s.after(25*time.Hour)), 0)
}
