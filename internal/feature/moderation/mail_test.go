package moderation_test

import (
	"slices"
	"testing"

	"plaza/internal/apptest"
)

func TestTheMailOfARemovalNamesWhatWasRemoved(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pills", nil)
	address := apptest.As[struct{ Email string }](s.spam.Get("/me")).Email
	s.Mails(address)
	subjects := func(action string, targets ...string) []string {
		for _, target := range targets {
			s.mod.Do("POST", "/admin/content/"+target+"/decision", JSON{"action": action, "reason": "Spam"}).Want(204)
		}
		all := apptest.Pluck(s.Mails(address), func(m apptest.Mail) string { return m.Subject })
		slices.Sort(all)
		return all
	}
	apptest.Are(t, "English subjects", subjects("remove", s.comment, s.post.ID),
		"Your comment was removed", "Your post was removed")
	apptest.Are(t, "a restoration", subjects("restore", s.comment), "Your comment is shown again")

	s.spam.Do("PATCH", "/me", JSON{"language": "zh"}).Want(200)
	apptest.Are(t, "Chinese subjects", subjects("remove", s.comment), "你的评论已被移除")
}
