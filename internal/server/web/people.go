package web

import (
	"context"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature/social"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

func (w *web) peopleRoutes() {
	w.handle("GET /u/{name}", server.Anyone, (*visit).profile)
	w.handle("GET /u/{name}/followers", server.Anyone, circle(w.Social.Followers, view.Followers))
	w.handle("GET /u/{name}/following", server.Anyone, circle(w.Social.Following, view.Follows))
	w.handle("POST /u/{name}/follow", server.Members, (*visit).follow)
	w.handle("GET /me/follow-requests", server.Members, (*visit).followRequests)
	w.handle("POST /me/followers/{name}", server.Members, (*visit).setFollower)
	w.handle("POST /u/{name}/block", server.Members, (*visit).block)
}

func (v *visit) person() (*social.Person, error) {
	name, err := v.username(v.r.PathValue("name"))
	if err != nil {
		return nil, err
	}
	return v.Social.Find(v.ctx, v.viewer, name)
}

// username returns the present name of the member whose id the address has, and
// otherwise the given one. A name can pass to someone else while a page is open.
func (v *visit) username(given string) (string, error) {
	known := id.OrNone(v.query("id"))
	if known == 0 {
		return given, nil
	}
	member, err := v.Accounts.Member(v.ctx, known)
	if err != nil {
		return "", err
	}
	return member.Username, nil
}

func (v *visit) profile() error {
	person, err := v.person()
	if err != nil {
		return err
	}
	if v.query("id") != "" && person.Username != v.r.PathValue("name") {
		return v.goTo(site.Profile(person.Username), "")
	}
	var own access.Moderation
	var waiting bool
	if person.ID == v.viewer.ID {
		profile, err := v.Accounts.Profile(v.ctx, v.viewer)
		if err != nil {
			return err
		}
		own = profile.Moderation
		waiting, err = v.Social.AnyUnapproved(v.ctx, v.viewer)
		if err != nil {
			return err
		}
	}
	return v.showPosts(func(f *view.Frame, posts view.Posts) templ.Component {
		f.FollowersWait = waiting
		return view.Profile(f, person, posts, own)
	})(v.Posts.By(v.ctx, v.viewer, person, v.paging()))
}

// circle shows one of the lists of people around a member.
func circle(
	load func(context.Context, access.Viewer, *social.Person, page.Request) (page.List[*social.Person], error),
	content func(*view.Frame, *social.Person, view.People) templ.Component,
) func(*visit) error {
	return func(v *visit) error {
		person, err := v.person()
		if err != nil {
			return err
		}
		list, err := load(v.ctx, v.viewer, person, v.paging())
		if err != nil {
			return err
		}
		return v.show(func(f *view.Frame) templ.Component {
			return content(f, person, view.People{Items: list.Items, More: v.nextPage(list.Next)})
		})
	}
}

func (v *visit) follow() error {
	if err := v.Social.SetFollow(v.ctx, v.viewer, v.r.PathValue("name"), v.on()); err != nil {
		return err
	}
	person, err := v.person()
	if err != nil {
		return err
	}
	done := reply{URL: v.back(site.Profile(person.Username)), Count: &person.Counts.Followers}
	if person.Relation.AwaitsApproval() {
		done.Notice = v.language().With("followers.awaits", person.DisplayName)
	}
	return v.finish(done)
}

func (v *visit) followRequests() error {
	list, err := v.Social.Unapproved(v.ctx, v.viewer, v.paging())
	if err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component {
		return view.FollowRequests(f, view.People{Items: list.Items, More: v.nextPage(list.Next)})
	})
}

// setFollower approves a follower, or removes one.
func (v *visit) setFollower() error {
	name, err := v.username(v.r.PathValue("name"))
	if err != nil {
		return err
	}
	change, notice := v.Social.RemoveFollower, "follower_removed"
	if v.on() {
		change, notice = v.Social.Approve, "follower_approved"
	}
	err = change(v.ctx, v.viewer, name)
	if err != nil {
		return err
	}
	return v.goTo(v.back("/me/follow-requests"), notice)
}

func (v *visit) block() error {
	name := v.r.PathValue("name")
	if err := v.Social.SetBlock(v.ctx, v.viewer, name, v.on()); err != nil {
		return err
	}
	if v.on() {
		return v.goTo(site.Profile(name), "blocked")
	}
	return v.goTo(v.back(site.Profile(name)), "unblocked")
}
