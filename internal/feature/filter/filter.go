// Package filter owns the site's rules on words, domains, network addresses and email
// domains. Whatever stores a member's text asks it first.
package filter

import (
	"context"
	"fmt"
	"net/netip"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature"
	"plaza/internal/feature/filter/internal/store"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

var (
	errFiltered = fault.New(fault.Invalid, "filtered",
		"The {field} contains “{match}”, which this site does not allow.")
	errAddress = fault.New(fault.Forbidden, "address_blocked",
		"This site takes no sign-ups, sign-ins or writing from your network.")
	errEmailDomain = fault.New(fault.Invalid, "email_domain_blocked",
		"This site takes no addresses at {domain}. Use another.").On("email")
)

// Text is one field of what a member has written.
type Text struct {
	Field, Value string
	HTML         string // that the value is shown as, if it is Markdown
}

// Service is the filter feature.
type Service struct {
	db     *db.DB
	outbox *outbox.Outbox
	rules  cache.Cache[struct{}, *ruleSet]
}

// New returns the service.
func New(d feature.Deps) *Service {
	s := &Service{db: d.DB, outbox: d.Outbox}
	s.rules = cache.New(d.Caches, cache.Spec[struct{}, *ruleSet]{
		Name: "filter", Capacity: 10, Load: cache.Each(s.load),
	})
	return s
}

func (s *Service) load(ctx context.Context, _ struct{}) (*ruleSet, error) {
	rows, err := store.New(s.db).Rules(ctx)
	if err != nil {
		return nil, fmt.Errorf("read rules: %w", err)
	}
	return compile(rows), nil
}

// Screen refuses a muted member, a blocked network and blocked words. Otherwise it says
// how the text must be stored: shown, or held for a moderator. Staff are not filtered.
func (s *Service) Screen(ctx context.Context, v access.Viewer, texts ...Text) (access.Moderation, error) {
	err := v.May(access.Publish)
	if err != nil {
		return "", err
	}
	if err := s.CheckAddress(ctx, v); err != nil || v.IsStaff() {
		return "", err
	}
	return s.screen(ctx, false, texts)
}

// Refuse is Screen for text that cannot wait for a moderator, such as a username: what
// would be held is refused.
func (s *Service) Refuse(ctx context.Context, texts ...Text) error {
	_, err := s.screen(ctx, true, texts)
	return err
}

func (s *Service) screen(ctx context.Context, strict bool, texts []Text) (verdict access.Moderation, err error) {
	rules, err := s.rules.Get(ctx, struct{}{})
	if err != nil {
		return "", err
	}
	for _, t := range texts {
		for rule := range rules.matches(t) {
			if strict || !rule.Hold {
				return "", errFiltered.On(t.Field).With("match", rule.Pattern)
			}
			verdict = access.HeldForReview
		}
	}
	return verdict, nil
}

// QueueIfHeld puts a target into the moderators' queue if Screen's verdict was to hold it.
func (s *Service) QueueIfHeld(
	ctx context.Context, tx *db.Tx, verdict access.Moderation, targetType string, target id.ID,
) error {
	if verdict != access.HeldForReview {
		return nil
	}
	return s.outbox.Emit(ctx, tx, event.HeldForReview{Type: targetType, Target: target})
}

// CheckAddress refuses a viewer on a blocked network, unless they are staff.
func (s *Service) CheckAddress(ctx context.Context, v access.Viewer) error {
	rules, err := s.rules.Get(ctx, struct{}{})
	if err != nil || v.IsStaff() || !rules.blocksAddress(v.Address) {
		return err
	}
	return errAddress
}

// CheckEmail refuses an address at a blocked domain.
func (s *Service) CheckEmail(ctx context.Context, address string) error {
	rules, err := s.rules.Get(ctx, struct{}{})
	if err != nil {
		return err
	}
	for domain := range suffixes(asciiDomain(address[strings.LastIndex(address, "@")+1:])) {
		if rules.emailDomains[domain] {
			return errEmailDomain.With("domain", domain)
		}
	}
	return nil
}

func (r *ruleSet) blocksAddress(address netip.Addr) bool {
	for _, network := range r.networks {
		if network.Contains(address) {
			return true
		}
	}
	return false
}
