package forum

import (
	"github.com/a-h/templ"

	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/forum"
	"plaza/internal/server/web/ui"
)

// subjectPath is the address of what can be followed.
func subjectPath(s forum.Subject) string {
	switch s.Kind {
	case forum.Discussion:
		return site.Post(id.OrNone(s.Name))
	case forum.Tag:
		return site.Tag(s.Name)
	}
	return site.Section(s.Name)
}

func followPath(s forum.Subject) string {
	if s.Kind == forum.Discussion {
		return "/topics/" + s.Name + "/follow"
	}
	return subjectPath(s) + "/follow"
}

// FollowButton returns the button that follows a subject. The key is that of an unlisted post.
func (a Area) FollowButton(r *ui.Request, subject forum.Subject, key string) (templ.Component, error) {
	on, err := a.Forum.Follows(r.Ctx, r.Viewer, subject)
	return followButton(r.View(), subject, key, on), err
}

// follow handles a kind of subject, which the path names by a wildcard.
func (a Area) follow(kind, wildcard string) ui.Handler {
	return func(r *ui.Request) error {
		subject := forum.Subject{Kind: kind, Name: r.PathValue(wildcard)}
		if err := a.Forum.SetFollow(r.Ctx, r.Viewer, subject, r.On()); err != nil {
			return err
		}
		var reply ui.ToggleReply
		if r.On() {
			reply.Notice = r.View().T("forum_followed." + kind)
		}
		return r.Done(r.Referer(r.WithKey(subjectPath(subject))), reply)
	}
}
