package view

import (
	"net/url"
	"slices"
	"strings"

	"plaza/internal/feature/social"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/link"
	"plaza/internal/feature/moderation"
)

// Case is a report with how its author stands, which is nil for a deleted one.
type Case struct {
	*moderation.Report

	Standing *account.Profile
}

// MemberURL is the address of the staff's page about a member.
func MemberURL(m *account.Member) string { return "/admin/members/" + url.PathEscape(m.Username) }

func contentURL(target id.ID) string { return "/admin/content/" + target.String() }

func (f *Frame) reportURL(targetType string, target id.ID) string {
	return site.WithKey("/report?type="+targetType+"&id="+target.String(), f.Key)
}

func hiddenChatURL(with *social.Person) string { return site.Chat(with.Username) + "/report" }

// targetURL returns the page of something that has one, or "".
func targetURL(targetType string, target id.ID, author *account.Member) string {
	switch {
	case targetType == access.PostTarget:
		return site.Post(target)
	case targetType == access.CommentTarget:
		return site.Comment(target)
	case targetType == access.DropTarget:
		return site.Drop(target)
	case targetType == access.UserTarget && !deleted(author):
		return site.Profile(author.Username)
	}
	return ""
}

func (f *Frame) isStaff() bool { return f.Me != nil && f.Me.Role.IsStaff() }
func (f *Frame) isAdmin() bool { return f.Me != nil && f.Me.Role == access.Admin }

func deleted(m *account.Member) bool { return m == nil || m.Deleted }

func (f *Frame) nameOf(m *account.Member) string {
	if deleted(m) {
		return f.T("moderation.deleted_member")
	}
	return m.DisplayName
}

// handleOf names a member within a sentence.
func (f *Frame) handleOf(m *account.Member) string {
	if deleted(m) {
		return f.nameOf(m)
	}
	return "@" + m.Username
}

// splitReason splits a report's reason into the common one that was chosen, if any, and the rest.
func (f *Frame) splitReason(reason string) (common, rest string) {
	if first, rest, _ := strings.Cut(reason, "\n"); slices.Contains(moderation.CommonReasons(), first) {
		return f.T("report_reason." + first), rest
	}
	return "", reason
}

// series is one of the things that the activity page counts.
type series struct {
	name  string
	count func(moderation.Day) int64
}

func activitySeries() []series {
	return []series{
		{"members", func(d moderation.Day) int64 { return d.Members }},
		{"posts", func(d moderation.Day) int64 { return d.Posts }},
		{"comments", func(d moderation.Day) int64 { return d.Comments }},
		{"orders", func(d moderation.Day) int64 { return d.Orders }},
		{"reports", func(d moderation.Day) int64 { return d.Reports }},
	}
}

func (s series) chart(days []moderation.Day) (c chart) {
	for _, d := range days {
		period := link.Period{Start: d.Date}
		period.Clicks = s.count(d)
		c.add(d.Date, d.Date.Add(day), []link.Period{period})
	}
	return c
}
