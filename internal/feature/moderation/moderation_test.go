package moderation_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

type JSON = apptest.JSON

type report struct {
	TargetType string `json:"target_type"`
	TargetID   string `json:"target_id"`
	ContentID  string `json:"content_id"`
	Excerpt    string
	Current    string
	Reporter   *apptest.User
	Context    []struct{ Text string }
}

// scene is a member who has written one of everything, each with a word in it.
type scene struct {
	*apptest.Site

	t               *testing.T
	word            string
	mod, spam, amy  *apptest.Client
	amysPost, post  apptest.Post
	link            apptest.Link
	drop            apptest.Drop
	comment, direct string
}

func newScene(t *testing.T, word string, before func(*scene)) *scene {
	t.Helper()
	site := apptest.Start(t)
	s := &scene{
		Site: site, t: t, word: word, mod: site.Moderator("mod"), spam: site.Seller("spam"), amy: site.Member("amy"),
	}
	site.Verify(s.spam)
	if s.amy.Follow(s.spam); before != nil {
		before(s)
	}
	s.amysPost = s.amy.Publish("Amy's")
	s.post = s.spam.Publish(word, JSON{
		"tags": []string{"offer"}, "cover_id": s.spam.Upload("image", picturetest.JPEG(t, 60, 40, 1)).ID,
	})
	s.comment = s.spam.Comment(s.amysPost, word).ID
	s.amy.Say(s.spam, "Hello")
	s.direct = s.spam.Say(s.amy, word).ID
	s.link, s.drop = s.spam.Shorten("https://example.com/"+word), s.spam.Sell(1, JSON{"title": word})
	s.spam.Do("PATCH", "/me", JSON{"bio": word}).Want(200)
	return s
}

// showing names the kinds of thing in which Amy can find the word, on any of their surfaces.
func (s *scene) showing() (kinds []string) {
	s.Drain()
	for _, kind := range []struct {
		name  string
		paths []string
	}{
		{
			"post", []string{
				s.post.Path(), "/posts", "/posts?tag=offer", "/feed/following", "/search?q=" + s.word,
				"/users/spam/posts",
			},
		},
		{"comment", []string{s.amysPost.Path() + "/comments", "/notifications"}},
		{"message", []string{"/conversations", "/conversations/spam/messages"}},
		{"drop", []string{s.drop.Path(), "/drops"}},
		{"user", []string{"/users/spam", "/search?type=users&q=" + s.word, "/users/amy/following"}},
	} {
		field, found := map[string]string{"post": "title", "drop": "title", "user": "bio"}[kind.name], 0
		for _, path := range kind.paths {
			body := s.amy.Get(path).Body
			if field == "" {
				body = strings.ReplaceAll(body, `"bio":"`+s.word, "")
			} else if !strings.Contains(body, `"`+field+`":"`+s.word) {
				continue
			}
			if strings.Contains(body, s.word) {
				found++
			}
		}
		if found > 0 {
			kinds = append(kinds, kind.name)
			apptest.Equal(s.t, "surfaces that show the "+kind.name, found, len(kind.paths))
		}
	}
	if s.Click(s.link).Status == 302 {
		kinds = append(kinds, "link")
	}
	if address, _, _ := strings.Cut(s.post.CoverURL, "?"); s.Visitor().At("GET", address, nil).Status == 200 {
		kinds = append(kinds, "cover")
	}
	return kinds
}

var everything = []string{"post", "comment", "message", "drop", "user", "link", "cover"}

func (s *scene) queue() []report { s.Drain(); return apptest.All[report](s.mod, "/admin/reports") }

func (s *scene) decide(reports []report, action string) {
	for _, r := range reports {
		s.mod.Do("POST", "/admin/content/"+r.ContentID+"/decision", JSON{"action": action, "reason": "Advertising"}).
			Want(204)
	}
}

func TestEveryKindCanBeReportedRemovedAndRestored(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pills", nil)
	apptest.Are(t, "at first", s.showing(), everything...)
	targets := [][2]string{
		{"post", s.post.ID}, {"comment", s.comment}, {"message", s.direct}, {"drop", s.drop.ID}, {"user", s.spam.ID},
		{"link", s.link.Code},
	}
	for _, target := range append(targets, targets[0]) {
		s.amy.Do("POST", "/reports", JSON{"target_type": target[0], "target_id": target[1], "reason": "Spam"}).Want(201)
	}
	s.spam.Edit(s.post, JSON{"body": "Innocent now"})
	reports := s.queue()
	apptest.Are(t, "queue",
		apptest.Pluck(reports, func(r report) [2]string { return [2]string{r.TargetType, r.TargetID} }), targets...)
	apptest.Are(t, "the edit",
		[]bool{strings.Contains(reports[0].Excerpt, "Innocent"), strings.Contains(reports[0].Current, "Innocent")},
		false, true)
	apptest.Equal(t, "context", fmt.Sprint(reports[1].Context, reports[2].Context), "[{Amy's}] [{Hello}]")

	s.decide(reports, "remove")
	apptest.Are(t, "removed", s.showing())
	apptest.Are(t, "queue and comments", []int{len(s.queue()), s.amy.Read(s.amysPost).Counts.Comments}, 0, 0)
	apptest.Contains(t, s.spam.Get(s.post.Path()).Want(200).Body, `"moderation":"removed"`, true)
	notices := s.spam.Get("/notifications").Body
	apptest.Are(t, "notices, and the moderator's name",
		[]int{strings.Count(notices, "Advertising"), strings.Count(notices, `"mod"`)}, 6, 0)
	apptest.Contains(t, s.Mails("spam@example.com")[0].Text, "Advertising", true)

	s.spam.Edit(s.post, JSON{"visibility": "unlisted"})
	s.spam.Edit(s.post, JSON{"visibility": "public", "body": "Again"})
	s.spam.Do("PATCH", s.drop.Path(), JSON{"description": "Again"}).Want(200)
	s.spam.Do("PATCH", s.link.Path(), JSON{"disabled": false, "title": "Again"}).Want(200)
	apptest.Are(t, "after its author's edits", s.showing())
	s.decide(reports, "restore")
	apptest.Are(t, "restored", s.showing(), everything...)
	apptest.Equal(t, "logged", len(apptest.All[JSON](s.mod, "/admin/log")), 12)
}

func TestAReportRevealsNothingHidden(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pills", nil)
	bob := s.Member("bob")
	for _, target := range [][2]string{
		{"post", s.amy.Publish("Mine", JSON{"visibility": "private"}).ID}, {"message", s.direct}, {"post", s.comment},
		{"link", "unknown"},
	} {
		bob.Do("POST", "/reports", JSON{"target_type": target[0], "target_id": target[1], "reason": "Spam"}).
			Problem(404, "not_found")
	}
	bob.Do("POST", "/reports", JSON{"target_type": "tag", "target_id": "1", "reason": "Spam"}).
		Problem(422, "unknown_choice")
}

func TestABanHidesEverythingAtOnceUntilItEnds(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pills", nil)
	s.amy.Do("PATCH", "/me/notification-settings", JSON{"order": false}).Want(200) // which would name the drop
	order, socket := s.amy.Buy(s.drop), s.spam.Listen()
	s.spam.Act(order, "mark-paid") // and so would a warning not to pay
	s.mod.Do("PUT", "/admin/users/mod/ban", JSON{"reason": "Why"}).Problem(403, "staff_member")
	s.mod.Do("PUT", "/admin/users/spam/ban", JSON{
		"reason": "Selling drugs", "until": s.Clock.Now().Add(10 * time.Minute),
	}).Want(204)
	s.spam.Get("/me").Want(401)
	apptest.Equal(t, "close code", socket.Closed(), 1008)
	apptest.Are(t, "banned", s.showing())
	s.amy.Do("PUT", s.post.Path()+"/like", nil).Want(404)
	s.amy.Order(order)
	login := JSON{"login": "spam", "password": apptest.Password}
	apptest.Contains(t, s.Visitor().Do("POST", "/auth/login", login).Problem(403, "banned_until").Detail,
		"Selling drugs", true)

	s.Clock.Advance(10 * time.Minute)
	apptest.Are(t, "afterwards", s.showing(), everything...)
	s.mod.Do("PUT", "/admin/users/spam/ban", JSON{"reason": "Again"}).Want(204)
	s.Visitor().Do("POST", "/auth/login", login).Problem(403, "banned")
	s.mod.Delete("/admin/users/spam/ban")
	s.spam.SignIn()
}

func TestClearingASpammerOutlastsTheBan(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pills", nil)
	s.amy.Do("POST", "/reports", JSON{"target_type": "user", "target_id": "spam", "reason": "Spam"}).Want(201)
	s.mod.Do("POST", "/admin/users/spam/clear", JSON{"reason": "Spam"}).Want(204)
	apptest.Equal(t, "queue", len(s.queue()), 0)
	s.mod.Delete("/admin/users/spam/ban")
	apptest.Are(t, "cleared", s.showing())
}

// writes tries every way to put text before others.
func (s *scene) writes(text string) map[string]*apptest.Response {
	return map[string]*apptest.Response{
		"post":  s.spam.Do("POST", "/posts", JSON{"title": "T", "body": text}),
		"edit":  s.spam.Do("PATCH", s.post.Path(), JSON{"summary": text}),
		"draft": s.spam.Do("PATCH", s.spam.Publish(text, JSON{"draft": true}).Path(), JSON{"draft": false}),
		"private": s.spam.Do("PATCH", s.spam.Publish(text, JSON{"visibility": "private"}).Path(),
			JSON{"visibility": "public"}),
		"comment": s.spam.Do("POST", s.amysPost.Path()+"/comments", JSON{"body": text}),
		"message": s.spam.Send(s.amy, JSON{"body": text}),
		"bio":     s.spam.Do("PATCH", "/me", JSON{"bio": text}),
		"name":    s.spam.Do("PATCH", "/me", JSON{"display_name": text}),
		"link":    s.spam.Do("POST", "/links", JSON{"url": "https://example.com/", "title": text}),
		"drop":    s.spam.Do("POST", "/drops", s.Offering(1, JSON{"description": text})),
	}
}

func TestAMutedMemberReadsButCannotWrite(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pills", nil)
	s.mod.Do("PUT", "/admin/users/spam/mute", JSON{"reason": "Cool off", "until": s.Clock.Now().Add(time.Minute)}).
		Want(204)
	for _, answer := range s.writes("Hello") {
		apptest.Contains(t, answer.Problem(403, "muted").Detail, "Cool off", true)
	}
	apptest.Are(t, "muted", s.showing(), everything...)
	s.Clock.Advance(time.Minute)
	s.spam.Comment(s.amysPost, "Sorry")
}

func TestFiltersRefuseEveryKindOfText(t *testing.T) {
	t.Parallel()
	s := newScene(t, "fine", nil)
	for _, rule := range []JSON{
		{"kind": "word", "pattern": "Casino"}, {"kind": "word", "pattern": "赌场"},
		{"kind": "word", "pattern": "free money"}, {"kind": "domain", "pattern": "*.Bad.example"},
	} {
		s.mod.Do("POST", "/admin/rules", rule).Want(201)
	}
	for _, text := range []string{
		"a ＣＡＳＩＮＯ!", "cas**ino**", "cas\u200bino", "cas\ufe0fin\u034fo", "_free_ __money__", "&#99;asino", "欢迎来赌场玩",
		"见www.bad.example了解", "bad.example。Next", "bad。example", "[x](https://bad%2Eexample/)",
	} {
		for _, answer := range s.writes(text) {
			answer.Problem(422, "filtered")
		}
	}
	s.mod.Do("POST", "/admin/rules", JSON{"kind": "word", "pattern": "***"}).Problem(422, "invalid_pattern")
	s.spam.Publish("Casinos", JSON{"body": "notbad.example"})
	s.spam.Do("POST", "/links", JSON{"url": "https://a.bad.example/"}).Problem(422, "filtered")
	s.amy.Do("POST", s.drop.Path()+"/orders", JSON{"pass": s.amy.Pass(s.drop), "note": "casino"}).
		Problem(422, "filtered")
	s.Visitor().Do("POST", "/accounts", JSON{
		"username": "casino_king", "email": "k@example.com", "password": apptest.Password,
	}).Problem(422, "filtered")
	apptest.Contains(t, s.spam.Do("POST", "/links/import", "url\nhttps://bad.example/").Want(200).Body,
		`"filtered"`, true)
}

func TestWhatAFilterHoldsWaitsForAModerator(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pills", func(s *scene) {
		s.mod.Do("POST", "/admin/rules", JSON{"kind": "word", "pattern": "pills", "hold": true}).Want(201)
	})
	apptest.Are(t, "held", s.showing())
	held := s.queue()
	if len(held) != 6 || held[0].Reporter != nil {
		t.Fatalf("the queue is %+v", held)
	}
	s.mod.Do("POST", "/admin/content/"+held[0].ContentID+"/decision", JSON{"action": "dismiss"}).
		Problem(409, "still_held")
	s.decide(held, "restore")
	apptest.Are(t, "let through", s.showing(), everything...)
}

func TestADeletedAccountIsHiddenAtOnceAndThenErased(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pills", nil)
	sam := s.Seller("sam")
	theirs := sam.Sell(2)
	s.spam.Follow(s.amy)
	s.spam.Put(s.amysPost.Path() + "/like")
	s.spam.Put(s.amy.Comment(s.amysPost, "Mine").Path() + "/like")
	s.amy.Reply(apptest.Comment{ID: s.comment, PostID: s.amysPost.ID}, "A reply")
	s.amy.Put(s.post.Path() + "/like")
	bought := apptest.As[apptest.Order](s.spam.Do("POST", theirs.Path()+"/orders", JSON{
		"pass": s.spam.Pass(theirs), "note": "My street",
	}))
	sam.Act(bought, "mark-paid")
	s.spam.Buy(sam.Sell(1))
	s.spam.Upload("avatar", picturetest.JPEG(t, 60, 40, 1))
	s.Drain()

	s.Restart(func(c *apptest.Config) { c.Paused, c.Listen = true, s.Address })
	s.spam.Do("POST", "/me/delete", JSON{"password": "not mine"}).Problem(422, "wrong_password")
	s.spam.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	s.amy.Get(s.post.Path()).Want(404)
	s.spam.Get("/me").Want(401)
	s.Restart(apptest.WithWorkers)
	apptest.Are(t, "deleted", s.showing())
	s.Clock.Advance(2 * time.Minute)
	s.Drain()

	apptest.Equal(t, "Amy's counts", s.amy.Me().Counts, apptest.UserCounts{Posts: 1})
	apptest.Equal(t, "her post's", s.amy.Read(s.amysPost).Counts, apptest.PostCounts{Comments: 2})
	record := sam.Get(bought.Path()).Want(200)
	apptest.Equal(t, "the seller's record", apptest.As[apptest.Order](record).State, "paid")
	apptest.Are(t, "name or note in it",
		[]bool{strings.Contains(record.Body, "spam"), strings.Contains(record.Body, "My street")}, false, false)
	for _, table := range []string{
		"post_texts WHERE title = 'pills'", "comments WHERE body = 'pills'", "messages", "conversations", "relations",
		"comment_likes", "orders WHERE state = 'held'",
		"links WHERE url <> ''", "media WHERE state <> 'gone'", "members WHERE bio <> '' OR email = 'spam@example.com'",
		"security_events WHERE member_id = " + s.spam.ID,
	} {
		apptest.Equal(t, table, s.Rows(table), 0)
	}
	s.Member("spam")
}
