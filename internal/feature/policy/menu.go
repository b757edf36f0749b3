package policy

import (
	"net/url"
	"strconv"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
)

// The limits on the menu. Lengths are in characters.
const (
	MaxMenu      = 8
	MaxMenuLabel = 30
	MaxMenuURL   = 600
)

var (
	// ErrMenuFull refuses one link too many.
	ErrMenuFull = fault.New(fault.Invalid, "menu_full", "The menu holds at most {max} links.").With("max", MaxMenu)

	errMenuLabel = fault.New(fault.Invalid, "invalid_menu_label", "Give each link a name of at most {max} characters.").
			With("max", MaxMenuLabel)
	errMenuURL = fault.New(fault.Invalid, "invalid_menu_url",
		"An address is a path on this site such as /about, or starts with https://, http:// or mailto:.")
)

// MenuItem is a link in the site's own menu.
type MenuItem struct {
	Label string `json:"label"`
	URL   string `json:"url"`
}

// MenuField names a field of the item at some place, from 0.
func MenuField(place int, name string) string { return "menu[" + strconv.Itoa(place) + "]." + name }

// cleanMenu leaves out the items that are wholly empty, as a form's spare rows are.
func (o *Options) cleanMenu() error {
	var menu []MenuItem
	for place, item := range o.Menu {
		if text.IsBlank(item.Label + item.URL) {
			continue
		}
		if len(menu) == MaxMenu {
			return ErrMenuFull
		}
		if err := item.clean(place); err != nil {
			return err
		}
		menu = append(menu, item)
	}
	o.Menu = menu
	return nil
}

func (m *MenuItem) clean(place int) (err error) {
	m.Label, err = text.Line(MenuField(place, "label"), m.Label, MaxMenuLabel)
	if err != nil || m.Label == "" {
		return errMenuLabel.On(MenuField(place, "label"))
	}
	m.URL, err = text.Line(MenuField(place, "url"), m.URL, MaxMenuURL)
	if err != nil || !isMenuURL(m.URL) {
		return errMenuURL.On(MenuField(place, "url"))
	}
	return nil
}

func isMenuURL(address string) bool {
	u, err := url.Parse(address)
	if err != nil || strings.Contains(address, `\`) {
		return false
	}
	switch u.Scheme {
	case "":
		return strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "//")
	case "http", "https":
		return u.Host != ""
	}
	return u.Scheme == "mailto" && u.Opaque != ""
}
