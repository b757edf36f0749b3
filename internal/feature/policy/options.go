package policy

import (
	"cmp"
	"slices"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/colour"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
)

// Who may sign up.
const (
	Open       = "open"
	Invitation = "invitation"
	Approval   = "approval" // an invitation skips it
	Closed     = "closed"
)

// What a site is. It decides what visitors get at its root.
const (
	Community   = "community"   // everyone's latest posts
	Publication = "publication" // a front page with its authors' work
)

// The length of the texts, in characters.
const (
	MaxName        = 40
	MaxTagline     = 100
	MaxDescription = 200
	MaxFooter      = 1000
	MaxPage        = 50_000
)

// The limits on a publication's front page.
const (
	MaxAuthors  = 20
	MaxFeatured = 4
)

// FirstVersion is that of options which no admin has changed.
const FirstVersion = 1

// DefaultName is the name of a site until an admin gives it one.
const DefaultName = "Plaza"

var errManyAuthors = fault.New(fault.Invalid, "too_many_authors", "A publication may have at most {max} authors.").
	On("authors").With("max", MaxAuthors)

// Options are the site's options. Their JSON is stored.
type Options struct {
	access.Site `json:"-"`

	Name        string `json:"name"`
	Tagline     string `json:"tagline,omitempty"`     // a few words under the name
	Description string `json:"description,omitempty"` // one line, for previews and search engines
	About       string `json:"about"`                 // Markdown
	Rules       string `json:"rules"`                 // Markdown
	Footer      string `json:"footer"`                // Markdown, such as an ICP number with its link
	SignUp      string `json:"sign_up"`
	OneDevice   bool   `json:"one_device"` // signing in ends a member's other logins

	LogoID  id.ID      `json:"logo_id,omitempty"`
	IconID  id.ID      `json:"icon_id,omitempty"`  // for tabs and home screens, in place of the logo
	ImageID id.ID      `json:"image_id,omitempty"` // for link previews, in place of a drawn one
	Accent  string     `json:"accent,omitempty"`   // such as #1d4f91; empty for the default
	Menu    []MenuItem `json:"menu,omitempty"`

	Kind     string  `json:"kind,omitempty"`     // empty until an admin chooses, which is a community
	Authors  []id.ID `json:"authors,omitempty"`  // of a publication. Readers subscribe to the first
	Featured []id.ID `json:"featured,omitempty"` // posts, in their order on the front page

	// HTML holds the three texts, rendered when they were saved.
	HTML struct {
		About  string `json:"about"`
		Rules  string `json:"rules"`
		Footer string `json:"footer"`
	} `json:"html"`

	Summary string `json:"-"` // the description or else the start of About; empty on a site for members
	Version int64  `json:"-"`
}

// Defaults are the options of a new site.
func Defaults() *Options {
	return &Options{Site: access.Site{Publishers: access.AllMembers}, Name: DefaultName, SignUp: Open}
}

// IsPublication reports whether visitors get a front page.
func (o *Options) IsPublication() bool { return o.Kind == Publication }

// Icon returns the upload that stands for the site where there is little room, or 0.
func (o *Options) Icon() id.ID { return cmp.Or(o.IconID, o.LogoID) }

// Colour returns the accent as the admin chose it.
func (o *Options) Colour() colour.RGB {
	accent, _ := colour.Parse("accent", cmp.Or(o.Accent, colour.DefaultAccent)) // Clean has checked it
	return accent
}

// Clean checks options as an admin has typed them. It replaces their lists, and changes none in place.
func (o *Options) Clean() error {
	for _, clean := range []func() error{o.cleanChoices, o.cleanTexts, o.cleanAccent, o.cleanFront, o.cleanMenu} {
		if err := clean(); err != nil {
			return err
		}
	}
	return nil
}

func (o *Options) cleanChoices() error {
	if err := oneOf("sign_up", o.SignUp, Open, Invitation, Approval, Closed); err != nil {
		return err
	}
	if err := oneOf("kind", cmp.Or(o.Kind, Community), Community, Publication); err != nil {
		return err
	}
	return oneOf("publishers", o.Publishers, access.AllMembers, access.Sellers, access.Staff)
}

func oneOf[T ~string](field string, value T, choices ...T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fault.ErrChoice.On(field).With("choices", strings.Join(names, ", "))
}

func (o *Options) cleanTexts() (err error) {
	o.Name, err = text.Line("name", o.Name, MaxName)
	if o.Name == "" {
		return text.ErrBlank.On("name").Unless(err)
	}
	for _, each := range []struct {
		field string
		value *string
		clean func(field, value string, most int) (string, error)
		most  int
	}{
		{"tagline", &o.Tagline, text.Line, MaxTagline}, {"description", &o.Description, text.Line, MaxDescription},
		{"about", &o.About, text.Block, MaxPage}, {"rules", &o.Rules, text.Block, MaxPage},
		{"footer", &o.Footer, text.Block, MaxFooter},
	} {
		*each.value, err = each.clean(each.field, *each.value, each.most)
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *Options) cleanAccent() error {
	accent, err := colour.Parse("accent", cmp.Or(o.Accent, colour.DefaultAccent))
	if err != nil {
		return err
	}
	o.Accent = accent.String()
	if o.Accent == colour.DefaultAccent {
		o.Accent = ""
	}
	return nil
}

func (o *Options) cleanFront() error {
	if len(o.Authors) > MaxAuthors {
		return errManyAuthors
	}
	o.Authors, o.Featured = withoutRepeats(o.Authors), withoutRepeats(o.Featured)
	return fault.Within("featured_ids", int64(len(o.Featured)), 0, MaxFeatured)
}

func withoutRepeats(all []id.ID) (kept []id.ID) {
	for _, each := range all {
		if !slices.Contains(kept, each) {
			kept = append(kept, each)
		}
	}
	return kept
}
