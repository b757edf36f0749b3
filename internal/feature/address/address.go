// Package address owns the one postal address that each member may save, so that an order takes one press.
// Only its member ever reads it.
package address

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/postal"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/address/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var edits = limit.Rule{Name: "saved-address", Count: 60, Per: 10 * time.Minute}

// Service is the address feature.
type Service struct {
	db       *db.DB
	limits   *limit.Limiter
	accounts *account.Service

	saved cache.Cache[id.ID, postal.Address]
}

// New returns the service.
func New(d feature.Deps, accounts *account.Service) *Service {
	s := &Service{db: d.DB, limits: d.Limits, accounts: accounts}
	// The cache is not Shared, so that no address is copied to Redis.
	s.saved = cache.New(d.Caches, cache.Spec[id.ID, postal.Address]{
		Name: "addresses", Capacity: 4 << 20, Weigh: weigh, Tracked: true, Load: cache.Each(s.load),
	})
	d.Takeout.Register(s.export, "addresses")
	d.Erasure.Register("address.erase", s.eraseMember, "addresses")
	return s
}

func weigh(a postal.Address) int {
	return 200 + len(a.Name) + len(a.Phone) + len(a.Region) + len(a.City) + len(a.Line1) + len(a.Line2)
}

// Saved returns the viewer's address, which is zero if they have none or are signed out.
func (s *Service) Saved(ctx context.Context, v access.Viewer) (postal.Address, error) {
	if v.ID == 0 {
		return postal.Address{}, nil
	}
	return s.saved.Get(ctx, v.ID)
}

// Save replaces the viewer's address, and returns it as it is stored.
func (s *Service) Save(ctx context.Context, v access.Viewer, typed postal.Address) (postal.Address, error) {
	if err := s.limits.Admit(edits, v); err != nil {
		return postal.Address{}, err
	}
	a, err := typed.Clean("")
	if err != nil {
		return postal.Address{}, err
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		// Under the lock a deletion is either seen here or comes later, so no address outlives its erasure.
		if err := s.accounts.Lock(ctx, tx, v.ID); err != nil {
			return err
		}
		hidden, err := account.HiddenIn(ctx, tx, v.ID, tx.Now())
		if err != nil || hidden {
			return fault.ErrNotFound.Unless(err)
		}
		err = store.New(tx).SaveAddress(ctx, store.SaveAddressParams{
			MemberID: v.ID, Name: a.Name, Phone: a.Phone, Country: a.Country, Region: a.Region, City: a.City,
			Line1: a.Line1, Line2: a.Line2, PostalCode: a.PostalCode,
		})
		if err != nil {
			return fmt.Errorf("save an address: %w", err)
		}
		return s.saved.Invalidate(ctx, tx, v.ID)
	})
	if err != nil {
		return postal.Address{}, err
	}
	return a, nil
}

// Delete removes the viewer's address, if they have one.
func (s *Service) Delete(ctx context.Context, v access.Viewer) error {
	if err := s.limits.Admit(edits, v); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.remove(ctx, tx, v.ID) })
}

func (s *Service) load(ctx context.Context, member id.ID) (postal.Address, error) {
	row, err := store.New(s.db).Address(ctx, member)
	if db.IsAbsent(err) {
		return postal.Address{}, nil
	}
	if err != nil {
		return postal.Address{}, fmt.Errorf("read an address: %w", err)
	}
	return postal.Address(row), nil
}

func (s *Service) remove(ctx context.Context, tx *db.Tx, member id.ID) error {
	if err := store.New(tx).DeleteAddress(ctx, member); err != nil {
		return fmt.Errorf("delete an address: %w", err)
	}
	return s.saved.Invalidate(ctx, tx, member)
}

func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	return 0, s.remove(ctx, tx, member)
}

func (s *Service) export(ctx context.Context, archive *takeout.Archive) error {
	a, err := s.load(ctx, archive.Viewer.ID)
	if err != nil || a == (postal.Address{}) {
		return err
	}
	return archive.WriteJSON("address.json", a)
}
