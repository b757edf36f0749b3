// Package policy owns what admins decide about the site as a whole.
package policy

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/markdown"
	"plaza/internal/core/text"
	"plaza/internal/feature"
	"plaza/internal/feature/policy/internal/store"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
)

// Who may sign up.
const (
	Open       = "open"
	Invitation = "invitation"
	Approval   = "approval" // an invitation skips it
	Closed     = "closed"
)

// The length of the texts, in characters.
const (
	MaxName        = 40
	MaxDescription = 200
	MaxFooter      = 1000
	MaxPage        = 50_000
)

// Options are the site's options. Their JSON is stored.
type Options struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"` // one line, for previews and search engines
	LogoID      id.ID  `json:"logo_id,omitempty"`
	About       string `json:"about"`  // Markdown
	Rules       string `json:"rules"`  // Markdown
	Footer      string `json:"footer"` // Markdown, such as an ICP number with its link
	SignUp      string `json:"sign_up"`
	OneDevice   bool   `json:"one_device"` // signing in ends a member's other logins

	// HTML holds the three texts, rendered when they were saved.
	HTML struct {
		About  string `json:"about"`
		Rules  string `json:"rules"`
		Footer string `json:"footer"`
	} `json:"html"`

	Summary string `json:"-"` // the description, or else the start of About
	Version int64  `json:"-"`
}

// Defaults are the options of a new site.
func Defaults() *Options { return &Options{Name: "Plaza", SignUp: Open} }

// Clean checks options as an admin has typed them.
func (o *Options) Clean() (err error) {
	if ways := []string{Open, Invitation, Approval, Closed}; !slices.Contains(ways, o.SignUp) {
		return fault.ErrChoice.On("sign_up").With("choices", strings.Join(ways, ", "))
	}
	o.Name, err = text.Line("name", o.Name, MaxName)
	if o.Name == "" {
		return text.ErrBlank.On("name").Unless(err)
	}
	o.Description, err = text.Line("description", o.Description, MaxDescription)
	if err != nil {
		return err
	}
	o.About, err = text.Block("about", o.About, MaxPage)
	if err != nil {
		return err
	}
	o.Rules, err = text.Block("rules", o.Rules, MaxPage)
	if err != nil {
		return err
	}
	o.Footer, err = text.Block("footer", o.Footer, MaxFooter)
	return err
}

// Service is the policy feature.
type Service struct {
	options cache.Cache[struct{}, *Options]
}

// New returns the service.
func New(d feature.Deps) *Service {
	load := func(ctx context.Context, _ struct{}) (*Options, error) {
		o, err := read(ctx, d.DB)
		if err != nil {
			return nil, err
		}
		o.Summary = o.Description
		if o.Summary == "" {
			o.Summary = text.Excerpt(markdown.PlainText(o.About), MaxDescription)
		}
		return o, nil
	}
	return &Service{
		options: cache.New(d.Caches, cache.Spec[struct{}, *Options]{
			Name: "policy", Capacity: 10, Load: cache.Each(load),
		}),
	}
}

func read(ctx context.Context, q db.Querier) (*Options, error) {
	row, err := store.New(q).Options(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the site's options: %w", err)
	}
	o := Defaults()
	o.Version = row.Version
	return o, json.Unmarshal([]byte(row.Options), o)
}

// NameIn returns the site's name within a transaction, which must not wait for the cache.
func (s *Service) NameIn(ctx context.Context, tx *db.Tx) (string, error) {
	o, err := read(ctx, tx)
	if err != nil {
		return "", err
	}
	return o.Name, nil
}

// Options returns the options, which are shared and must not be changed.
func (s *Service) Options(ctx context.Context) (*Options, error) {
	return s.options.Get(ctx, struct{}{})
}

// Set stores clean options in place of their Version.
func (s *Service) Set(ctx context.Context, tx *db.Tx, o Options) error {
	encoded, err := json.Marshal(o)
	if err != nil {
		return err
	}
	set, err := store.New(tx).SetOptions(ctx, store.SetOptionsParams{Options: string(encoded), Version: o.Version})
	if set == 0 {
		return fault.ErrStale.Unless(err)
	}
	return s.options.Invalidate(ctx, tx, struct{}{})
}
