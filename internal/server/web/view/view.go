// Package view is the pages' templates, and the values that they show.
package view

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/comment"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/feed"
	"plaza/internal/feature/media"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/server/web/assets"
	"plaza/internal/server/web/lang"
)

// Frame is what every page knows.
type Frame struct {
	*lang.Language

	Languages  []*lang.Language
	Assets     *assets.Bundle
	BaseURL    string
	Now        time.Time
	Path       string // of this page, to mark it in the navigation
	Here       string // where to come back to
	Key        string // of the unlisted post that the page was opened with
	Theme      string
	Notice     string
	NoticeName string          // for the scripts
	Me         *account.Member // nil for a visitor
	Sections   []post.Section
	HotTags    []feed.Tag
	Suggested  []*social.Person
	Drops      []*drop.Drop // that are on or to come
	Limits     media.Limits
	Site       *policy.Options

	Barred string // why a mute or a ban keeps the reader from writing

	FollowersWait bool // for approval; asked only on the pages that say so

	UnreadMessages, UnreadNotifications int64
	Reports, Applicants                 int64 // that wait for staff; counted only on their pages

	// A page sets these before it calls its layout.
	about     about
	wide      bool // it takes the side column's room too
	immersive bool // it fills a phone's screen, in the dark
	searching bool // it has a search box of its own
	exploring bool // it has the hot tags and people to follow itself
	inShop    bool // it is about drops itself
}

func (f *Frame) isMe(member id.ID) bool { return f.Me != nil && f.Me.ID == member }

func (f *Frame) under(path string) bool { return f.Path == path || strings.HasPrefix(f.Path, path+"/") }

// atLatest reports whether the page lists the newest posts, as a visitor's home does.
func (f *Frame) atLatest() bool {
	return f.Path == "/latest" || f.under("/sections") || f.Path == "/" && f.Me == nil
}

func (f *Frame) atHome() bool {
	return f.atLatest() || f.Path == "/" || f.Path == "/hot" || f.Path == "/following"
}

func (f *Frame) signInURL() string { return withNext("/signin", f.Here) }
func (f *Frame) signUpURL() string { return withNext("/signup", f.Here) }

func withNext(path, next string) string {
	if next == "" || next == "/" || strings.HasPrefix(next, "/sign") {
		return path
	}
	return path + "?next=" + url.QueryEscape(next)
}

func (f *Frame) sectionName(slug string) string {
	for _, s := range f.Sections {
		if s.Slug == slug && f.Code == "zh" {
			return s.NameZh
		} else if s.Slug == slug {
			return s.NameEn
		}
	}
	return slug
}

func (f *Frame) titleOf(p *post.Post) string {
	if p.Title == "" {
		return f.T("post.untitled")
	}
	return p.Title
}

// recent is how long a time is shown as its age, which is the same in every
// zone. Older ones are dates, which a script puts into the reader's zone.
const recent = 30 * 24 * time.Hour

func (f *Frame) age(t time.Time) string {
	switch d := f.Now.Sub(t); {
	case d < time.Minute:
		return f.T("time.now")
	case d < time.Hour:
		return f.Count("time.minutes", int64(d/time.Minute))
	case d < 24*time.Hour:
		return f.Count("time.hours", int64(d/time.Hour))
	case d < recent:
		return f.Count("time.days", int64(d/(24*time.Hour)))
	}
	return t.Format(f.T("time.date_layout"))
}

func number(n int64) string { return strconv.FormatInt(n, 10) }

// tally leaves out a zero, which beside an icon would only discourage.
func tally(n int64) string {
	if n == 0 {
		return ""
	}
	return number(n)
}

// capped is tally for a badge, which has little room.
func capped(n int64) string {
	if n > 99 {
		return "99+"
	}
	return tally(n)
}

// opposite is the value that a toggle's button sends.
func opposite(on bool) string {
	if on {
		return "0"
	}
	return "1"
}

// Form is what was typed into a form, and what is wrong with it.
type Form struct {
	url.Values

	Field   string // at fault; empty if the problem is with no one field
	Problem string
	// Differences are set if what was typed conflicts with what is saved.
	Differences []Difference
}

// Posts is one page of a list. More is the next one's address, or empty.
type Posts struct {
	Items []*post.Post
	More  string
	// Reasons say why each post is there, in a list that has them.
	Reasons map[*post.Post]feed.Reason
}

// People is one page of a list.
type People struct {
	Items []*social.Person
	More  string
}

// Comments is one page of one level of a discussion.
type Comments struct {
	Items []*Branch
	More  string
}

// Branch is a comment with the replies that were loaded, if any were.
type Branch struct {
	*comment.Comment

	Replies *Comments
}

// Branches returns comments whose replies are yet to be loaded.
func Branches(comments []*comment.Comment) []*Branch {
	branches := make([]*Branch, len(comments))
	for i, c := range comments {
		branches[i] = &Branch{Comment: c}
	}
	return branches
}

// Editing is what the editor shows besides its form.
type Editing struct {
	Preview  string // sanitised HTML
	Conflict *Conflict
}
