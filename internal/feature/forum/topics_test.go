package forum_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/forum"
)

type JSON = apptest.JSON

type scene struct {
	*apptest.Site

	amy, bob, cat, root *apptest.Client
}

func newScene(t *testing.T) scene {
	t.Helper()
	site := apptest.Start(t)
	return scene{site, site.Member("amy"), site.Member("bob"), site.Member("cat"), site.Admin("root")}
}

// tick sets the next act apart from the last in time.
func (s scene) tick() { s.Clock.Advance(time.Second) }

func (s scene) topic(title string, fields ...JSON) apptest.Post {
	defer s.tick()
	return s.amy.Publish(title, append([]JSON{{"section": "tech"}}, fields...)...)
}

type topic struct {
	Post      apptest.Post
	LastVoice *apptest.User `json:"last_voice"`
	New       bool
	Unread    int
	ReadUntil string `json:"read_until"`
}

const tech = "/topics?section=tech"

// rows describes a list of topics as "title voice mark".
func rows(c *apptest.Client, path string) []string {
	return apptest.Pluck(apptest.All[topic](c, path), func(t topic) string {
		row := []string{t.Post.Title}
		if t.LastVoice != nil {
			row = append(row, t.LastVoice.Username)
		}
		if t.New {
			row = append(row, "new")
		}
		if t.Unread > 0 {
			row = append(row, fmt.Sprint("+", t.Unread))
		}
		return strings.Join(row, " ")
	})
}

func open(c *apptest.Client, p apptest.Post) { c.Do("POST", p.Path()+"/read", nil).Want(204) }

func TestOnlyACommentThatIsShownBringsATopicUp(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	old := s.topic("Old", JSON{"tags": []string{"go"}})
	s.topic("Recent", JSON{"tags": []string{"go"}})
	order := func(what string, want ...string) {
		t.Helper()
		for _, filter := range []string{"", "&section=tech", "&tag=go"} {
			apptest.Are(t, what+filter, s.Visitor().Titles("/posts?sort=active"+filter), want...)
		}
	}
	order("at first", "Recent", "Old")

	s.root.Do("POST", "/admin/rules", JSON{"kind": "word", "pattern": "casino", "hold": true}).Want(201)
	s.cat.Comment(old, "casino")
	s.amy.Edit(old, JSON{"body": "Edited"})
	order("after a held comment and an edit", "Recent", "Old")

	c := s.bob.Comment(old, "Up")
	order("after a comment", "Old", "Recent")
	apptest.Are(t, "rows", rows(s.Visitor(), tech), "Old bob", "Recent")
	s.amy.Edit(old, JSON{"body": "Edited again"})
	order("after another edit", "Old", "Recent")

	s.root.Do("PUT", "/admin/users/bob/ban", JSON{"reason": "Spam"}).Want(204)
	order("during a ban", "Recent", "Old")
	s.root.Delete("/admin/users/bob/ban")
	order("after the ban", "Old", "Recent")
	s.amy.Delete(c.Path())
	order("after its deletion", "Recent", "Old")
}

func TestADraftOrAScheduledPostIsActiveFromItsPublication(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	draft := s.topic("Draft", JSON{"draft": true})
	s.topic("Scheduled", JSON{"publish_at": s.Clock.Now().Add(time.Minute)})
	s.topic("Plain")
	s.amy.Edit(draft, JSON{"draft": false})
	s.Clock.Advance(time.Minute)
	s.Drain()
	apptest.Are(t, "topics", rows(s.Visitor(), tech), "Scheduled", "Draft", "Plain")
}

func TestUnreadCountsWhatOthersWroteSinceTheLastVisit(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	p := s.topic("T")
	apptest.Are(t, "its author's", rows(s.amy, tech), "T")
	apptest.Are(t, "before a visit", rows(s.bob, tech), "T new")
	open(s.bob, p)
	apptest.Are(t, "after it", rows(s.bob, tech), "T")

	first := s.cat.Comment(p, "one")
	s.bob.Reply(first, "my own")
	s.amy.Reply(first, "two")
	apptest.Are(t, "after replies", rows(s.bob, tech), "T amy +2")
	since := apptest.All[topic](s.bob, tech)[0].ReadUntil
	apptest.Are(t, "since", s.bob.Bodies(p.Path()+"/comments?since="+since), "one", "my own", "two")

	s.cat.Comment(p, "three")
	s.cat.Block(s.bob)
	apptest.Are(t, "across a block", rows(s.bob, tech), "T +1")
	open(s.bob, p)
	apptest.Are(t, "after another visit", rows(s.bob, tech), "T")

	s.Clock.Advance(forum.NewFor)
	apptest.Are(t, "a quiet topic", rows(s.root.SignIn(), tech), "T cat")
}

func TestVisitsAreReadingHistory(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	p := s.topic("T")
	open(s.bob, p)
	open(s.cat, p)
	apptest.Contains(t, s.bob.Exported("topics-read.json"), p.ID, true)
	s.bob.Do("PATCH", "/me/feed-settings", JSON{"keep_history": false}).Want(200)
	open(s.bob, p)
	apptest.Equal(t, "visits", s.Rows("topic_visits"), 1)
	apptest.Are(t, "marks", rows(s.bob, tech), "T")

	s.cat.Put(p.Path() + "/follow")
	s.amy.Delete(p.Path())
	s.Drain()
	apptest.Equal(t, "rows of a deleted post", s.Rows("topic_visits")+s.Rows("topic_follows"), 0)
}

func TestAPaidTopicNamesNoVoiceToThoseWhoDoNotPay(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Entitle(s.bob, s.root.AddTier("Friend"), time.Hour)
	p := s.root.Publish("Paid", JSON{"section": "tech", "visibility": "paid"})
	s.bob.Comment(p, "Thanks")
	apptest.Are(t, "a payer's", rows(s.bob, tech), "Paid bob new")
	apptest.Are(t, "another's", rows(s.cat, tech), "Paid")
	s.cat.Do("PUT", p.Path()+"/follow", nil).Problem(403, "post_locked")
}

func TestAQuestionIsUnansweredWhileNoAcceptedCommentIsShown(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	plain, q := s.topic("Plain"), s.topic("Why?", JSON{"question": true})
	first, second, elsewhere := s.bob.Comment(q, "Because"), s.cat.Comment(q, "Well"), s.bob.Comment(plain, "Hi")
	answer := func(what, want string) {
		t.Helper()
		apptest.Equal(t, what, s.Visitor().Read(q).AnswerID, want)
		for _, path := range []string{"/topics?unanswered=true", tech + "&unanswered=true"} {
			apptest.Equal(t, what+": it is listed", len(rows(s.Visitor(), path)) == 1, want == "")
		}
	}
	accept := func(c *apptest.Client, p apptest.Post, comment apptest.Comment) *apptest.Response {
		return c.Do("PUT", p.Path()+"/answer", JSON{"comment_id": comment.ID})
	}
	accept(s.bob, q, first).Problem(403, "not_post_author")
	accept(s.amy, q, elsewhere).Problem(404, "answer_not_found")
	accept(s.amy, plain, elsewhere).Problem(409, "not_a_question")
	answer("at first", "")

	accept(s.amy, q, second).Want(200)
	accept(s.amy, q, first).Want(200)
	accept(s.amy, q, first).Want(200)
	answer("accepted", first.ID)
	apptest.Are(t, "its author's notifications", s.told(s.bob), "answer_accepted amy")
	apptest.Are(t, "the earlier one's", s.told(s.cat))

	s.root.Do("PUT", "/admin/users/bob/ban", JSON{"reason": "Spam"}).Want(204)
	answer("during a ban", "")
	s.root.Delete("/admin/users/bob/ban")
	answer("after the ban", first.ID)
	s.amy.Delete(q.Path() + "/answer")
	answer("taken back", "")
	accept(s.amy, q, second).Want(200)
	s.cat.Delete(second.Path())
	answer("deleted", "")
}

func TestStaffPinLockAndMoveATopic(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	p := s.topic("Rules")
	mine := s.bob.Comment(p, "Mine")
	s.tick()
	s.topic("Later")
	s.amy.Block(s.root) // does not shield the topic
	for _, path := range []string{"/section-pin", "/lock"} {
		s.amy.Do("PUT", p.Path()+path, nil).Problem(403, "forbidden")
		s.root.Put(p.Path() + path)
		s.root.Put(p.Path() + path)
	}
	apptest.Are(t, "pinned", rows(s.Visitor(), tech+"&limit=1"), "Rules bob", "Later")

	s.cat.Do("POST", p.Path()+"/comments", JSON{"body": "More"}).Problem(403, "topic_locked")
	s.bob.Do("PATCH", mine.Path(), JSON{"body": "More"}).Problem(403, "topic_locked")
	s.amy.Do("PATCH", p.Path(), JSON{"section": "life"}).Problem(403, "topic_locked")
	s.Moderator("mod").Comment(p, "Locked because it is settled")

	s.root.Do("PUT", p.Path()+"/section", JSON{"section": "nowhere"}).Problem(422, "unknown_choice")
	s.root.Do("PUT", p.Path()+"/section", JSON{"section": "life"}).Want(204)
	apptest.Are(t, "the old section", s.Visitor().Titles("/posts?section=tech"), "Later")
	apptest.Are(t, "the new one", s.Visitor().Titles("/posts?section=life"), "Rules")
	apptest.Equal(t, "pins", s.Rows("posts WHERE topic_pinned"), 0)
	apptest.Equal(t, "logged actions", s.Rows("staff_actions WHERE action LIKE '%topic'"), 3)
	s.Drain()
	apptest.Equal(t, "rulings", s.Rows("notifications WHERE kind = 'moderation'"), 2)

	s.root.Delete(p.Path() + "/lock")
	s.cat.Comment(p, "More")
}
