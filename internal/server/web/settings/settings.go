package settings

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/feed"
	"plaza/internal/feature/notify"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

func (a Area) saveContactSettings(r *ui.Request) error {
	if r.Form.Has("allow") {
		if err := a.Messages.SetAllows(r.Ctx, r.Viewer, r.Form.Get("allow")); err != nil {
			return err
		}
	}
	if r.Form.Has("frequency") {
		if err := a.Digests.SetFrequency(r.Ctx, r.Viewer, r.Form.Get("frequency")); err != nil {
			return err
		}
	}
	change := notify.Settings{}
	for _, kind := range a.Notifications.Switches() {
		change[kind] = r.Form.Has(kind)
	}
	if _, err := a.Notifications.ChangeSettings(r.Ctx, r.Viewer, change); err != nil {
		return err
	}
	return r.Redirect("/settings#contact", "saved")
}

// showSettings shows the page, with the refusal of one of its forms if there is one.
func (a Area) showSettings(r *ui.Request, refusal error) error {
	profile, err := a.Accounts.Profile(r.Ctx, r.Viewer)
	if err != nil {
		return fmt.Errorf("load the profile: %w", err)
	}
	feeds, err := a.Feeds.Settings(r.Ctx, r.Viewer)
	if err != nil {
		return fmt.Errorf("load the feed's settings: %w", err)
	}
	interests, err := a.Feeds.Interests(r.Ctx, r.Viewer)
	if err != nil {
		return fmt.Errorf("load the interests: %w", err)
	}
	allows, err := a.Messages.Allows(r.Ctx, r.Viewer)
	if err != nil {
		return fmt.Errorf("load who may send messages: %w", err)
	}
	switches, err := a.Notifications.Settings(r.Ctx, r.Viewer)
	if err != nil {
		return fmt.Errorf("load the notifications' settings: %w", err)
	}
	saved := profileValues(profile)
	values := maps.Clone(saved)
	for _, name := range profileFields {
		values.Set("was_"+name, saved.Get(name))
		if editedField(r, name) {
			values.Set(name, r.Form.Get(name))
		}
	}
	form, state := r.NewForm(refusal), settingsState{profile: profile, feeds: feeds, interests: interests}
	form.Values, state.contact = values, contactOptions{
		Allows: allows, Kinds: a.Notifications.Switches(), Switches: switches, Reachable: profile.EmailVerified,
	}
	if a.Digests.Available() {
		state.contact.Digest, err = a.Digests.Frequency(r.Ctx, r.Viewer)
		if err != nil {
			return fmt.Errorf("load the digest's frequency: %w", err)
		}
	}
	if errors.Is(refusal, fault.ErrStale) {
		form.Problem, state.conflicts = r.Language().T("conflict.profile"), profileConflicts(r, saved)
	}
	return r.RenderForm(form, settingsPage(r.View(), state, form))
}

// settingsState is what the page shows besides the fields of the profile.
type settingsState struct {
	profile   *account.Profile
	conflicts []ui.Difference
	feeds     feed.Settings
	interests []string
	contact   contactOptions
}

// profileFields each come with a hidden field "was_NAME", which holds what the page showed.
var profileFields = []string{"display_name", "username", "bio", "links"}

func profileValues(p *account.Profile) url.Values {
	return url.Values{
		"username": {p.Username}, "display_name": {p.DisplayName}, "bio": {p.Bio},
		"links": {strings.Join(p.Links, "\n")},
	}
}

func editedField(r *ui.Request, name string) bool {
	was := "was_" + name
	return r.Form.Has(name) &&
		(!r.Form.Has(was) || ui.TidyField(name, r.Form.Get(name)) != ui.TidyField(name, r.Form.Get(was)))
}

// profileConflicts lists the fields that were edited both in the form and elsewhere.
func profileConflicts(r *ui.Request, saved url.Values) []ui.Difference {
	var both []string
	for _, name := range profileFields {
		was := "was_" + name
		if editedField(r, name) && r.Form.Has(was) &&
			ui.TidyField(name, r.Form.Get(was)) != ui.TidyField(name, saved.Get(name)) {
			both = append(both, name)
		}
	}
	return ui.Compare(both, saved, r.Form)
}

// saveProfile changes only what was edited, so that an old tab undoes nothing.
func (a Area) saveProfile(r *ui.Request) error {
	profile, err := a.Accounts.Profile(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	if len(profileConflicts(r, profileValues(profile))) > 0 {
		return a.showSettings(r, fault.ErrStale)
	}
	edited := func(name string) *string {
		if !editedField(r, name) {
			return nil
		}
		return new(r.Form.Get(name))
	}
	change := account.ProfileChange{
		Username: edited("username"), DisplayName: edited("display_name"), Bio: edited("bio"),
		Version: &profile.Version,
	}
	if links := edited("links"); links != nil {
		change.Links = new(strings.Split(*links, "\n"))
	}
	_, err = a.Accounts.EditProfile(r.Ctx, r.Viewer, change)
	if err != nil {
		return a.showSettings(r, err)
	}
	return r.Redirect("/settings", "saved")
}

func (a Area) saveFeedSettings(r *ui.Request) error {
	change := feed.SettingsChange{
		ShareLikes: new(r.Form.Has("share_likes")), KeepHistory: new(r.Form.Has("keep_history")),
	}
	if _, err := a.Feeds.ChangeSettings(r.Ctx, r.Viewer, change); err != nil {
		return err
	}
	return r.Redirect("/settings#feed", "saved")
}

func (a Area) clearHistory(r *ui.Request) error {
	if err := a.Feeds.ClearHistory(r.Ctx, r.Viewer); err != nil {
		return err
	}
	return r.Redirect("/settings#feed", "cleared")
}

func (a Area) setAvatar(r *ui.Request) error {
	avatar, err := id.ParseOptional("avatar_id", r.Form.Get("avatar_id"))
	if err != nil {
		return a.showSettings(r, err)
	}
	if err := a.Media.SetAvatar(r.Ctx, r.Viewer, avatar); err != nil {
		return a.showSettings(r, err)
	}
	return r.Redirect("/settings", "avatar")
}

func (a Area) setBanner(r *ui.Request) error {
	banner, err := id.ParseOptional("banner_id", r.Form.Get("banner_id"))
	if err == nil {
		err = a.Media.SetBanner(r.Ctx, r.Viewer, banner)
	}
	if err != nil {
		return a.showSettings(r, err)
	}
	return r.Redirect("/settings", "saved")
}

func (a Area) export(r *ui.Request) error {
	zip, err := a.Takeout.Export(r.Ctx, r.Viewer)
	if err != nil {
		return fmt.Errorf("start the export: %w", err)
	}
	server.SendDownload(r.W, r.HTTP, "plaza-export.zip", zip)
	return nil
}
