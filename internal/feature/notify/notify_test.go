package notify_test

import (
	"fmt"
	"slices"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/infra/db"
)

type JSON = apptest.JSON

// scene has a post by amy.
type scene struct {
	*apptest.Site

	t             *testing.T
	amy, bob, cat *apptest.Client
	post          apptest.Post
	like          string
}

func newScene(t *testing.T) *scene {
	t.Helper()
	t.Parallel()
	site := apptest.Start(t)
	s := &scene{Site: site, t: t, amy: site.Member("amy"), bob: site.Member("bob"), cat: site.Member("cat")}
	s.post = s.amy.Publish("Title")
	s.like = s.post.Path() + "/like"
	return s
}

// rows handles the events and lists a member's notifications, whose badge must
// equal the unread ones.
func (s *scene) rows(c *apptest.Client) []apptest.Notification {
	s.t.Helper()
	s.Drain()
	rows := apptest.All[apptest.Notification](c, "/notifications?limit=2")
	unread := slices.DeleteFunc(slices.Clone(rows), func(n apptest.Notification) bool { return n.Read })
	apptest.Equal(s.t, "badge", apptest.As[struct{ Unread int }](c.Get("/notifications?limit=1")).Unread, len(unread))
	return rows
}

// has compares, in any order, with rows such as "like bob+2 read".
func (s *scene) has(c *apptest.Client, want ...string) {
	s.t.Helper()
	got := apptest.Pluck(s.rows(c), func(n apptest.Notification) string {
		row := n.Kind + " " + n.Actor.Username
		if n.ActorCount != 1 {
			row += fmt.Sprint("+", n.ActorCount-1)
		}
		if n.Read {
			row += " read"
		}
		return row
	})
	slices.Sort(got)
	slices.Sort(want)
	apptest.Are(s.t, "notifications of "+c.Name, got, want...)
}

func readAll(c *apptest.Client) { c.Do("POST", "/notifications/read", nil).Want(204) }

// everyKind has bob cause one notification of each kind for amy.
func (s *scene) everyKind() (all []string) {
	s.bob.Put(s.like)
	s.bob.Follow(s.amy)
	s.bob.Comment(s.post, "Nice")
	s.bob.Reply(s.amy.Comment(s.post, "Thanks"), "Welcome")
	s.bob.Publish("Hello", JSON{"body": "Hello @amy"})
	return []string{"like bob", "follow bob", "comment bob", "reply bob", "mention bob"}
}

func TestEachKindReachesOnlyItsRecipient(t *testing.T) {
	s := newScene(t)
	s.cat.Put(s.post.Path() + "/bookmark")
	s.has(s.amy, s.everyKind()...)
	s.has(s.bob)
	s.has(s.cat)
}

func TestNotificationsComeLatestFirstAndNameTheirSubject(t *testing.T) {
	s := newScene(t)
	comment := s.amy.Comment(s.post, "**Bold** words")
	s.bob.Follow(s.amy)
	s.Drain()
	s.cat.Put(comment.Path() + "/like")
	rows := s.rows(s.amy)
	apptest.Are(t, "latest", []string{rows[0].Kind, rows[0].Post.Title, rows[0].CommentID, rows[0].Excerpt}, "like",
		"Title", comment.ID, "Bold words")
	apptest.Equal(t, "post of a follow", rows[1].Post, nil)
}

func TestOneCommentNotifiesEachPersonOnce(t *testing.T) {
	s := newScene(t)
	dan := s.Member("dan")
	answer := s.cat.Reply(s.bob.Comment(s.post, "First"), "@amy @bob @dan @DAN @nobody")
	s.has(s.amy, "comment bob", "comment cat")
	s.has(s.bob, "reply cat")
	s.has(dan, "mention cat")
	dan.Reply(answer, "Deeper")
	s.has(s.cat, "reply dan")
	s.has(s.bob, "reply cat")
}

func TestLikesGatherWhileUnreadAndTheBadgeCountsRows(t *testing.T) {
	s := newScene(t)
	s.bob.Put(s.like)
	s.Drain()
	s.cat.Put(s.like)
	s.has(s.amy, "like cat+1")
	s.cat.Delete(s.like)
	s.has(s.amy, "like bob")
	readAll(s.amy)
	s.Member("dan").Put(s.like)
	s.has(s.amy, "like dan", "like bob read")
}

func TestConcurrentLikesMakeOneGroup(t *testing.T) {
	s := newScene(t)
	crowd := s.Crowd(20)
	apptest.Together(len(crowd), func(i int) {
		crowd[i].Put(s.like)
		crowd[i].Delete(s.like)
		if i < 13 {
			crowd[i].Put(s.like)
		}
	})
	apptest.Are(t, "people", apptest.Pluck(s.rows(s.amy), func(n apptest.Notification) int { return n.ActorCount }), 13)
}

func TestLikingOrFollowingAgainIsNotNews(t *testing.T) {
	s := newScene(t)
	for path, kind := range map[string]string{s.like: "like", s.cat.Path() + "/follow": "follow"} {
		to := map[string]*apptest.Client{"like": s.amy, "follow": s.cat}[kind]
		s.bob.Put(path)
		s.has(to, kind+" bob")
		readAll(to)
		s.bob.Delete(path)
		s.has(to)
		s.bob.Put(path)
		s.has(to, kind+" bob read")
	}
}

func TestMarkingSomeLeavesTheRestAndOtherMembersAlone(t *testing.T) {
	s := newScene(t)
	s.bob.Put(s.like)
	ids := JSON{"ids": []string{s.rows(s.amy)[0].ID}}
	s.bob.Follow(s.amy)
	s.bob.Do("POST", "/notifications/read", ids).Want(204)
	s.amy.Do("POST", "/notifications/read", JSON{"ids": []string{}}).Want(204)
	s.has(s.amy, "like bob", "follow bob")
	s.amy.Do("POST", "/notifications/read", ids).Want(204)
	s.has(s.amy, "like bob read", "follow bob")
}

func TestDeletedReplyLeavesNothingUnread(t *testing.T) {
	s := newScene(t)
	reply := s.cat.Reply(s.bob.Comment(s.post, "First"), "Second")
	s.has(s.bob, "reply cat")
	s.cat.Delete(reply.Path())
	s.has(s.bob)
	s.has(s.amy, "comment bob")
}

func TestDeletedPostTakesItsNotificationsAlong(t *testing.T) {
	s := newScene(t)
	s.bob.Put(s.like)
	s.bob.Comment(s.post, "Look, @cat")
	s.has(s.cat, "mention bob")
	s.amy.Delete(s.post.Path())
	s.has(s.amy)
	s.has(s.cat)
	apptest.Equal(t, "stored", s.Rows("notifications")+s.Rows("notification_causes"), 0)
}

func TestMentionsFollowPublishingAndEdits(t *testing.T) {
	s := newScene(t)
	p := s.amy.Publish("Draft", JSON{"body": "@bob", "draft": true})
	s.has(s.bob)
	s.amy.Edit(p, JSON{"draft": false})
	s.has(s.bob, "mention amy")
	readAll(s.bob)
	s.amy.Edit(p, JSON{"body": "@cat"})
	s.has(s.bob)
	s.amy.Edit(p, JSON{"body": "@cat and @bob"})
	s.has(s.bob, "mention amy read")
	s.has(s.cat, "mention amy")
}

func TestMentionsInAnyScriptAreLinkedAndNotifyOnce(t *testing.T) {
	s := newScene(t)
	for name, body := range map[string]string{"小林": "@小林，你好", "Zoë": "@Zoë hi"} {
		member := s.Member(name)
		apptest.Contains(t, s.bob.Comment(s.post, body).HTML, ">@"+name+"</a>", true)
		s.has(member, "mention bob")
	}
}

func TestQuotedNamesAndCodeNotifyNobody(t *testing.T) {
	s := newScene(t)
	for _, body := range []string{"> @amy said", "`@amy`", "```\n@amy\n```"} {
		s.cat.Comment(s.bob.Publish("Title", JSON{"body": body}), body)
	}
	s.has(s.amy)
}

func TestNobodyIsToldOfTheirOwnDeeds(t *testing.T) {
	s := newScene(t)
	s.amy.Put(s.like)
	s.amy.Put(s.amy.Reply(s.amy.Comment(s.post, "@amy"), "@amy").Path() + "/like")
	s.amy.Edit(s.post, JSON{"body": "@amy"})
	s.has(s.amy)
}

func TestBlockEitherWayTakesBackAndStopsNotifications(t *testing.T) {
	for _, blocker := range []string{"recipient", "actor"} {
		t.Run(blocker, func(t *testing.T) {
			s := newScene(t)
			s.cat.Put(s.like)
			s.Drain()
			s.everyKind()
			s.Drain()
			if blocker == "recipient" {
				s.amy.Block(s.bob)
			} else {
				s.bob.Block(s.amy)
			}
			s.bob.Publish("Again", JSON{"body": "@amy"})
			s.has(s.amy, "like cat")
		})
	}
}

func TestEachKindCanBeSwitchedOff(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"like", "comment", "reply", "mention", "follow"} {
		t.Run(kind, func(t *testing.T) {
			s := newScene(t)
			s.amy.Do("PATCH", "/me/notification-settings", JSON{kind: false}).Want(200)
			s.amy.Do("PATCH", "/me/notification-settings", JSON{"like": nil}).Want(200)
			settings := JSON{
				"like": true, "comment": true, "reply": true, "mention": true, "follow": true, "order": true,
				"new_post": true, "subscription": true, "followed_comment": true, "followed_post": true,
			}
			settings[kind] = false
			apptest.Equal(t, "settings", apptest.As[JSON](s.amy.Get("/me/notification-settings")), settings)
			want := slices.DeleteFunc(s.everyKind(), func(row string) bool { return row == kind+" bob" })
			if kind == "reply" {
				want = append(want, "comment bob") // it is still a comment on her post
			}
			s.has(s.amy, want...)
		})
	}
}

func TestImportNotifiesNobodyEvenWhenEditedLater(t *testing.T) {
	s := newScene(t)
	s.bob.Import(apptest.Entry("Old", "Thanks, @amy"))
	s.has(s.amy)
	s.bob.Edit(apptest.All[apptest.Post](s.bob, "/users/bob/posts")[0], JSON{"body": "Thanks, @amy and @cat"})
	s.has(s.amy)
	s.has(s.cat, "mention bob")
}

func TestReplayedAndReorderedEventsChangeNothing(t *testing.T) {
	s := newScene(t)
	s.amy.Edit(s.post, JSON{"body": "@bob"})
	kept, gone := s.bob.Comment(s.post, "Kept"), s.bob.Comment(s.post, "Gone")
	s.bob.Delete(gone.Path())
	s.amy.Put(kept.Path() + "/like")
	s.bob.Put(s.like)
	s.bob.Follow(s.amy)
	s.cat.Put(s.like)
	s.Drain()
	s.cat.Delete(s.like)
	readAll(s.amy)
	s.has(s.amy, "like bob read", "follow bob read", "comment bob read")
	hers, his := s.rows(s.amy), s.rows(s.bob)

	post, amy, bob := id.OrNone(s.post.ID), id.OrNone(s.amy.ID), id.OrNone(s.bob.ID)
	for _, e := range []event.Event{
		event.ReactionChanged{Post: post, Member: id.OrNone(s.cat.ID), Kind: "like"},
		event.ReactionChanged{Post: post, Member: bob, Kind: "like"},
		event.RelationChanged{Member: bob, Other: amy}, event.RelationChanged{Member: amy, Other: bob},
		event.CommentLikeChanged{Comment: id.OrNone(kept.ID), Member: amy},
		event.CommentChanged{Post: post, Comment: id.OrNone(gone.ID), Member: bob},
		event.CommentChanged{Post: post, Comment: id.OrNone(kept.ID), Member: bob},
		event.PostEdited{Post: post}, event.PostPublished{Post: post},
	} {
		apptest.Equal(t, "emit",
			s.DB.Write(t.Context(), func(tx *db.Tx) error { return s.Outbox.Emit(t.Context(), tx, e) }), nil)
		apptest.Equal(t, "hers after "+e.Topic(), s.rows(s.amy), hers)
		apptest.Equal(t, "his after "+e.Topic(), s.rows(s.bob), his)
	}
}

func TestCheckRepairsAWrongCountOfPeople(t *testing.T) {
	s := newScene(t)
	s.bob.Put(s.like)
	s.Drain()
	s.Exec("UPDATE notifications SET actors = 9")
	found, err := s.Checks.Run(t.Context())
	if len(found) != 1 || err != nil {
		t.Fatalf("found %v, %v", found, err)
	}
	apptest.Equal(t, "repair", found[0].Repair(t.Context()), nil)
	s.has(s.amy, "like bob")
}
