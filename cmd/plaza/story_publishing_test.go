//go:build unix && e2e

package main

import (
	"net/http"
	"slices"

	"plaza/internal/apptest"
)

// post makes a post, which its client_key makes safe to repeat.
func (s scene) post(title string, fields apptest.JSON) apptest.Post {
	fields["title"], fields["client_key"], fields["body"] = title, title, "First."
	p := apptest.As[apptest.Post](s.member.twice("POST", "/posts", fields))
	s.afterwards(func() { s.equal("posts", s.site.Rows("post_texts WHERE title = $1", title), 1) })
	return p
}

// revise publishes a draft, edits it, and brings its first text back.
func (s scene) revise() {
	p := s.post(s.name, apptest.JSON{"draft": true})
	s.member.change("PATCH", p.Path(), apptest.JSON{"draft": false, "version": p.Version})
	s.member.change("PATCH", p.Path(), apptest.JSON{"body": "Second.", "version": p.Version + 1})
	s.member.change("POST", p.Path()+"/restore", apptest.JSON{"revision": p.Version + 1, "version": p.Version + 2})
	s.afterwards(func() {
		s.equal("the body that others read", s.creator.Read(p).Body, "First.")
		texts := apptest.Pluck(s.member.Revisions(p), func(r apptest.Revision) string { return r.Body })
		s.equal("revisions", texts, []string{"First.", "Second.", "First."})
	})
}

// arrangeSeries puts two posts in a new series, and swaps them.
func (s scene) arrangeSeries() {
	series := apptest.As[apptest.Series](s.member.twice("POST", "/series", apptest.JSON{"title": s.name}))
	first := s.post(s.name+"a", apptest.JSON{"series_id": series.ID})
	second := s.post(s.name+"b", apptest.JSON{"series_id": series.ID})
	order := []string{second.ID, first.ID}
	s.member.twice("PATCH", series.Path(), apptest.JSON{"post_ids": order})
	s.afterwards(func() {
		s.equal("series", s.rows("series", "title")(), 1)
		s.equal("order", apptest.As[apptest.Series](s.member.Get(series.Path())).PostIDs, order)
	})
}

// solveQuestion asks in a section. The answer is edited and accepted, and the topic bookmarked, moved and locked.
func (s scene) solveQuestion() {
	p := s.post(s.name, apptest.JSON{"section": "tech", "question": true})
	answer := apptest.As[apptest.Comment](
		s.staff.twice("POST", p.Path()+"/comments", apptest.JSON{"body": "Try this.", "client_key": s.name}))
	s.staff.twice("PATCH", answer.Path(), apptest.JSON{"body": "Try that."})
	s.member.twice("PUT", p.Path()+"/answer", apptest.JSON{"comment_id": answer.ID})
	s.staff.twice("PUT", p.Path()+"/bookmark", nil)
	s.staff.twice("PUT", p.Path()+"/section", apptest.JSON{"section": "life"})
	s.staff.twice("PUT", p.Path()+"/lock", nil)
	s.afterwards(func() {
		topic := apptest.As[struct {
			apptest.Post

			TopicLocked bool `json:"topic_locked"`
		}](s.staff.Get(p.Path()))
		s.equal("answer, section, lock and bookmark",
			[]any{topic.AnswerID, topic.Section, topic.TopicLocked, topic.Viewer.Bookmarked},
			[]any{answer.ID, "life", true, true})
		s.equal("counts", topic.Counts, apptest.PostCounts{Comments: 1, Bookmarks: 1})
		s.equal("comments", s.member.Bodies(p.Path()+"/comments"), []string{"Try that."})
	})
}

// shorten makes two links, edits one and deletes the other.
func (s scene) shorten() {
	target := "https://example.com/" + s.name
	kept := apptest.As[apptest.Link](s.member.twice("POST", "/links", apptest.JSON{"url": target}))
	s.member.change("PATCH", kept.Path(), apptest.JSON{"url": target + "/moved", "version": 1})
	gone := apptest.As[apptest.Link](s.member.twice("POST", "/links", apptest.JSON{"url": target, "code": s.name}))
	s.member.insist("DELETE", gone.Path(), nil)
	s.afterwards(func() {
		s.equal("target", s.site.Click(kept).Header.Get("Location"), target+"/moved")
		s.site.Click(gone).Want(http.StatusGone)
		s.equal("other links", s.site.Rows("links WHERE url = $1", target), 0)
	})
}

// joinNewsletter has the creator import an address, and the member switch notifications of their posts on or off.
func (s scene) joinNewsletter() {
	address := s.name + "@example.com"
	s.creator.twice("POST", "/me/subscribers/import", "email\n"+address)
	s.member.alerted = !s.member.alerted
	via := map[bool]string{true: "notification", false: "none"}[s.member.alerted]
	s.member.twice("PUT", s.creator.Path()+"/newsletter", apptest.JSON{"via": via})
	s.afterwards(func() {
		s.equal("subscribers", len(apptest.All[struct{}](s.creator.Client, "/me/subscribers?q="+address)), 1)
		chosen := apptest.All[struct{ Via string }](s.member.Client, "/me/newsletters")
		s.equal("notified", slices.Contains(chosen, struct{ Via string }{"notification"}), s.member.alerted)
	})
}
