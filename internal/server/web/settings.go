package web

import (
	"errors"
	"maps"
	"net/url"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/feature/account"
	"plaza/internal/feature/feed"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

const preferenceLife = 365 * 24 * time.Hour

func (w *web) settingsRoutes() {
	w.handle("GET /settings", server.Members, func(v *visit) error { return v.settings(nil) })
	w.handle("POST /settings/profile", server.Members, (*visit).saveProfile)
	w.handle("POST /settings/feed", server.Members, (*visit).saveFeedSettings)
	w.handle("POST /settings/history", server.Members, (*visit).clearHistory)
	w.handle("GET /settings/blocked", server.Members, (*visit).blocked)
	w.handle("POST /preferences", server.Anyone, (*visit).prefer)
}

// settings shows the page, with the refusal of one of its forms if there is one.
func (v *visit) settings(refusal error) error {
	profile, profileErr := v.Accounts.Profile(v.ctx, v.viewer)
	feeds, feedsErr := v.Feeds.Settings(v.ctx, v.viewer)
	interests, interestsErr := v.Feeds.Interests(v.ctx, v.viewer)
	allows, allowsErr := v.Messages.Allows(v.ctx, v.viewer)
	switches, switchesErr := v.Notifications.Settings(v.ctx, v.viewer)
	if err := errors.Join(profileErr, feedsErr, interestsErr, allowsErr, switchesErr); err != nil {
		return err
	}
	saved := profileValues(profile)
	values := maps.Clone(saved)
	for _, name := range profileFields {
		values.Set("was_"+name, saved.Get(name))
		if v.editedField(name) {
			values.Set(name, v.form.Get(name))
		}
	}
	var conflicts []view.Difference
	if errors.Is(refusal, fault.ErrStale) {
		conflicts = v.profileConflicts(saved)
	}
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component {
		form.Values, form.Differences = values, conflicts
		if errors.Is(refusal, fault.ErrStale) {
			form.Problem = f.T("conflict.profile")
		}
		return view.Settings(f, profile, feeds, interests, view.Contact{Allows: allows, Switches: switches}, form)
	})
}

// profileFields each come with a hidden field "was_NAME", which holds what the page showed.
var profileFields = []string{"display_name", "username", "bio"}

func profileValues(p *account.Profile) url.Values {
	return url.Values{"username": {p.Username}, "display_name": {p.DisplayName}, "bio": {p.Bio}}
}

func (v *visit) editedField(name string) bool {
	was := "was_" + name
	return v.form.Has(name) && (!v.form.Has(was) || tidy(name, v.form.Get(name)) != tidy(name, v.form.Get(was)))
}

// profileConflicts lists the fields that were edited both in the form and elsewhere.
func (v *visit) profileConflicts(saved url.Values) []view.Difference {
	var both []string
	for _, name := range profileFields {
		was := "was_" + name
		if v.editedField(name) && v.form.Has(was) && tidy(name, v.form.Get(was)) != tidy(name, saved.Get(name)) {
			both = append(both, name)
		}
	}
	return differences(both, saved, v.form)
}

// saveProfile changes only what was edited, so that an old tab undoes nothing.
func (v *visit) saveProfile() error {
	profile, err := v.Accounts.Profile(v.ctx, v.viewer)
	if err != nil {
		return err
	}
	if len(v.profileConflicts(profileValues(profile))) > 0 {
		return v.settings(fault.ErrStale)
	}
	edited := func(name string) *string {
		if !v.editedField(name) {
			return nil
		}
		return new(v.form.Get(name))
	}
	_, err = v.Accounts.EditProfile(v.ctx, v.viewer, account.ProfileChange{
		Username: edited("username"), DisplayName: edited("display_name"), Bio: edited("bio"), Version: &profile.Version,
	})
	if err != nil {
		return v.settings(err)
	}
	return v.goTo("/settings", "saved")
}

func (v *visit) saveFeedSettings() error {
	change := feed.SettingsChange{ShareLikes: new(v.form.Has("share_likes")), KeepHistory: new(v.form.Has("keep_history"))}
	if _, err := v.Feeds.ChangeSettings(v.ctx, v.viewer, change); err != nil {
		return err
	}
	return v.goTo("/settings#feed", "saved")
}

func (v *visit) clearHistory() error {
	if err := v.Feeds.ClearHistory(v.ctx, v.viewer); err != nil {
		return err
	}
	return v.goTo("/settings#feed", "cleared")
}

func (v *visit) blocked() error {
	list, err := v.Social.Blocked(v.ctx, v.viewer, v.paging())
	if err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component {
		return view.Blocked(f, view.People{Items: list.Items, More: v.nextPage(list.Next)})
	})
}

// prefer sets the theme for this browser, and the language for the account too.
func (v *visit) prefer() error {
	if v.form.Has("theme") {
		v.setCookie(themeCookie, theme(v.form.Get("theme")), preferenceLife)
	}
	if language := v.languages.Find(v.form.Get("language")); language != nil {
		v.setCookie(languageCookie, language.Code, preferenceLife)
		if v.viewer.SignedIn() {
			if _, err := v.Accounts.EditProfile(v.ctx, v.viewer, account.ProfileChange{Language: &language.Code}); err != nil {
				return err
			}
		}
	}
	return v.goTo(local(v.form.Get("next"), "/"), "")
}

// theme returns "light", "dark", or "" for following the system.
func theme(name string) string {
	if name == "light" || name == "dark" {
		return name
	}
	return ""
}
