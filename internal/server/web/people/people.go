package people

import (
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/site"
	"plaza/internal/server/web/ui"
)

func (a Area) profile(r *ui.Request) error {
	person, err := r.Person()
	if err != nil {
		return err
	}
	if r.Query("id") != "" && person.Username != r.PathValue("name") {
		return r.Redirect(site.Profile(person.Username), "")
	}
	var own access.Moderation
	var waiting bool
	if person.ID == r.Viewer.ID {
		profile, err := a.Accounts.Profile(r.Ctx, r.Viewer)
		if err != nil {
			return err
		}
		own = profile.Moderation
		waiting, err = a.Social.AnyUnapproved(r.Ctx, r.Viewer)
		if err != nil {
			return err
		}
	}
	posts, err := a.Posts.By(r.Ctx, r.Viewer, person, r.Paging())
	if err != nil {
		return fmt.Errorf("list the member's posts: %w", err)
	}
	subscribe, err := a.Newsletters.Box(r, person)
	if err != nil {
		return err
	}
	return r.Render(profilePage(r.View(), person, ui.Paged(r, posts), own, waiting, subscribe))
}

func (a Area) follow(r *ui.Request) error {
	if err := a.Social.SetFollow(r.Ctx, r.Viewer, r.PathValue("name"), r.On()); err != nil {
		return err
	}
	person, err := r.Person()
	if err != nil {
		return err
	}
	done := ui.ToggleReply{Count: person.Counts.Followers}
	if person.Relation.AwaitsApproval() {
		done.Notice = r.Language().T("followers.awaits", person.DisplayName)
	}
	return r.Done(r.Referer(site.Profile(person.Username)), done)
}

// setFollower approves a follower, or removes one.
func (a Area) setFollower(r *ui.Request) error {
	name, err := r.Username(r.PathValue("name"))
	if err != nil {
		return err
	}
	change, notice := a.Social.RemoveFollower, "follower_removed"
	if r.On() {
		change, notice = a.Social.Approve, "follower_approved"
	}
	err = change(r.Ctx, r.Viewer, name)
	if err != nil {
		return err
	}
	return r.Redirect(r.Referer("/me/follow-requests"), notice)
}

func (a Area) block(r *ui.Request) error {
	name := r.PathValue("name")
	if err := a.Social.SetBlock(r.Ctx, r.Viewer, name, r.On()); err != nil {
		return err
	}
	if r.On() {
		return r.Redirect(site.Profile(name), "blocked")
	}
	return r.Redirect(r.Referer(site.Profile(name)), "unblocked")
}
