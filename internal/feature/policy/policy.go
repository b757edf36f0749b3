// Package policy owns what admins decide about the site as a whole.
package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/markdown"
	"plaza/internal/core/text"
	"plaza/internal/feature"
	"plaza/internal/feature/policy/internal/store"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
)

// Service is the policy feature.
type Service struct {
	options cache.Cache[struct{}, *Options]
	site    cache.Cache[struct{}, *access.Site]
}

// New returns the service.
func New(d feature.Deps) *Service {
	load := func(ctx context.Context, _ struct{}) (*Options, error) {
		o, err := read(ctx, d.DB)
		if err != nil {
			return nil, err
		}
		if !o.MembersOnly {
			o.Summary = cmp.Or(o.Description, text.Excerpt(markdown.PlainText(o.About), MaxDescription))
		}
		return o, nil
	}
	loadSite := func(ctx context.Context, _ struct{}) (*access.Site, error) {
		site, err := SiteIn(ctx, d.DB)
		return &site, err
	}
	return &Service{
		site: cache.New(d.Caches, cache.Spec[struct{}, *access.Site]{
			Name: "site-access", Tracked: true, Shared: true, Capacity: 10, Load: cache.Each(loadSite),
		}),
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
	if err := json.Unmarshal([]byte(row.Access), &o.Site); err != nil {
		return nil, fmt.Errorf("decode who may read and write: %w", err)
	}
	return o, json.Unmarshal([]byte(row.Options), o)
}

// Site returns who may read and write, and what the site has.
func (s *Service) Site(ctx context.Context) (access.Site, error) {
	site, err := s.site.Get(ctx, struct{}{})
	if err != nil {
		return access.Site{}, err
	}
	return *site, nil
}

// SiteIn is Site from the database, for a write that depends on it.
func SiteIn(ctx context.Context, q db.Querier) (site access.Site, err error) {
	stored, err := store.New(q).Access(ctx)
	if err != nil {
		return site, fmt.Errorf("read who may read and write: %w", err)
	}
	return site, json.Unmarshal([]byte(stored), &site)
}

// Lock returns the options for a change within the transaction, and makes other changes wait for its end.
func Lock(ctx context.Context, tx *db.Tx) (*Options, error) {
	if err := store.New(tx).Lock(ctx); err != nil {
		return nil, fmt.Errorf("lock the site's options: %w", err)
	}
	return read(ctx, tx)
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
	site, err := json.Marshal(o.Site)
	if err != nil {
		return err
	}
	set, err := store.New(tx).SetOptions(ctx, store.SetOptionsParams{
		Options: string(encoded), Access: string(site), Version: o.Version,
	})
	if set == 0 {
		return fault.ErrStale.Unless(err)
	}
	if err := s.site.Invalidate(ctx, tx, struct{}{}); err != nil {
		return err
	}
	return s.options.Invalidate(ctx, tx, struct{}{})
}
