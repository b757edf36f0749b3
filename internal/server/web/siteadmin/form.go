package siteadmin

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/feature/policy"
	"plaza/internal/server/web/ui"
)

// was starts the name of a hidden field that holds what another field showed when its page was loaded.
const was = "was_"

var errChanged = fault.New(fault.Conflict, "changed_meanwhile",
	"Someone changed some of this while the page was open, so nothing was saved. "+
		"Save again to replace their version with yours.")

// optionsForm is a page that changes some of the site's options.
type optionsForm struct {
	path string
	// fields lists its fields. Those in one string, such as the menu's rows, are kept or replaced together.
	fields []string
	// show renders it. The form holds the options, or what was typed and refused.
	show func(*ui.Request, ui.Form) error
	read func(*ui.Request, *policy.Options) error
}

func (a Area) load(r *ui.Request, page optionsForm) error {
	o, err := a.Policy.Options(r.Ctx)
	if err != nil {
		return err
	}
	values, err := a.valuesOf(r, o)
	if err != nil {
		return err
	}
	for name := range strings.FieldsSeq(strings.Join(page.fields, " ")) {
		values.Set(was+name, values.Get(name))
	}
	return page.show(r, ui.Form{Values: values})
}

// save changes only what was edited, so that an old tab undoes nothing.
func (a Area) save(r *ui.Request, page optionsForm) error {
	current, err := a.Policy.Options(r.Ctx)
	if err != nil {
		return err
	}
	saved, err := a.valuesOf(r, current)
	if err != nil {
		return err
	}
	for _, together := range page.fields {
		merge(r.Form, saved, strings.Fields(together))
	}
	next := *current
	if r.Form.Has("conflict") {
		err = errChanged
	} else {
		err = page.read(r, &next)
	}
	if err == nil {
		err = a.Admin.SetOptions(r.Ctx, r.Viewer, current.Version, func(o *policy.Options) { *o = next })
	}
	if err != nil {
		return page.show(r, r.NewForm(err))
	}
	return r.Redirect(page.path, "saved")
}

// merge brings some fields of a form up to date with what is saved. If both have changed, the form keeps its own and
// lists them under "conflict". Sending it again then overrules the other admin.
func merge(form, saved url.Values, names []string) {
	if !form.Has(was + names[0]) {
		return
	}
	loaded := loadedValues(form)
	edited := len(ui.Compare(names, loaded, form)) > 0
	if edited && len(ui.Compare(names, loaded, saved)) > 0 {
		for _, d := range ui.Compare(names, saved, form) {
			form.Add("conflict", d.Field)
		}
	}
	for _, name := range names {
		form.Set(was+name, saved.Get(name))
		if !edited {
			form[name] = saved[name]
		}
	}
	maps.DeleteFunc(form, func(_ string, values []string) bool { return values == nil }) // an unticked box is absent
}

func loadedValues(form url.Values) url.Values {
	loaded := url.Values{}
	for name, values := range form {
		if field, found := strings.CutPrefix(name, was); found {
			loaded[field] = values
		}
	}
	return loaded
}

func hiddenFields(form ui.Form) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(form.Values)), func(name string) bool {
		return !strings.HasPrefix(name, was)
	})
}

// textConflicts compares the texts that two admins have both changed.
func textConflicts(form ui.Form) []ui.Difference {
	texts := slices.DeleteFunc(slices.Clone(form.Values["conflict"]), func(name string) bool {
		return !slices.Contains(generalFields, name)
	})
	return ui.Compare(texts, loadedValues(form.Values), form.Values)
}
