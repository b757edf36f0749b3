package siteadmin

import (
	"fmt"

	"plaza/internal/core/page"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/feature/upkeep"
	"plaza/internal/server/web/ui"
)

// step is an entry of the checklist, with the strings "step.NAME", "step_hint.NAME" and "step_action.NAME".
type step struct {
	name, href string
	done       bool
}

// showOverview lists what a new site needs. Each step is done when the site shows it, so nothing is stored.
func (a Area) showOverview(r *ui.Request, form ui.Form) error {
	site, one := r.Site(), page.Request{Limit: 1}
	var posts page.List[*post.Post]
	var err error
	if site.IsPublication() { // whose front page has only its authors' posts
		posts, err = a.Posts.ByAny(r.Ctx, r.Viewer, site.Authors, nil, one)
	} else {
		posts, err = a.Posts.Latest(r.Ctx, r.Viewer, post.Filter{}, one)
	}
	if err != nil {
		return fmt.Errorf("look for a first post: %w", err)
	}
	server, err := a.Upkeep.Readiness(r.Ctx)
	if err != nil {
		return fmt.Errorf("ask about mail and backups: %w", err)
	}
	steps := []step{
		{"name", "/admin/site", isNamed(site)},
		{"post", "/write", len(posts.Items) > 0},
		{"look", "/admin/appearance", site.Icon() != 0 || site.Accent != ""},
		{"about", "/admin/site#about", site.About != ""},
		{"mail", upkeep.DoctorPath, server.SendsMail},
	}
	if server.TakesBackups {
		steps = append(steps, step{"backups", upkeep.BackupsPath, !server.LastArchive.IsZero()})
	}
	return r.RenderForm(form, overviewPage(r.View(), form, steps))
}

// isNamed also takes an admin who has answered the first form and kept the default name.
func isNamed(site *policy.Options) bool { return site.Name != policy.DefaultName || site.Kind != "" }

func countDone(steps []step) (done int) {
	for _, s := range steps {
		if s.done {
			done++
		}
	}
	return done
}
