package filter

import (
	"context"
	"fmt"
	"net/netip"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/filter/internal/store"
	"plaza/internal/infra/db"
)

// The kinds of rule. A domain includes its subdomains.
const (
	Word        = "word"
	Domain      = "domain"
	Address     = "address" // or a range
	EmailDomain = "email_domain"
)

// The limits on rules.
const (
	MaxRules   = 10_000
	MaxPattern = 253
)

var (
	errPattern   = fault.New(fault.Invalid, "invalid_pattern", "“{pattern}” is not like {example}.").On("pattern")
	errManyRules = fault.New(fault.Conflict, "too_many_rules",
		"A site may have at most {max} rules. Delete some first.").With("max", MaxRules)
)

// Rule is one thing that the site does not want.
type Rule struct {
	ID            id.ID
	Kind, Pattern string
	Hold          bool // for a moderator, instead of refusing; only for words and domains
}

// Rules returns all rules, which are shared and must not be changed.
func (s *Service) Rules(ctx context.Context) ([]Rule, error) {
	rules, err := s.rules.Get(ctx, struct{}{})
	if err != nil {
		return nil, err
	}
	return rules.all, nil
}

// Clean checks a new rule, and puts its pattern into the form that is matched.
func (s *Service) Clean(ctx context.Context, r Rule) (Rule, error) {
	r, err := r.normalize()
	if err != nil {
		return r, err
	}
	all, err := s.Rules(ctx)
	if err != nil || len(all) >= MaxRules {
		return r, errManyRules.Unless(err)
	}
	return r, nil
}

func (r Rule) normalize() (Rule, error) {
	typed, err := text.Line("pattern", r.Pattern, MaxPattern)
	if typed == "" {
		return r, text.ErrBlank.On("pattern").Unless(err)
	}
	r.Hold = r.Hold && (r.Kind == Word || r.Kind == Domain)
	switch r.Kind {
	case Word:
		r.Pattern = plain(typed)
		if r.Pattern == "" {
			return r, errPattern.With("pattern", typed).With("example", "casino")
		}
	case Domain, EmailDomain:
		r.Pattern = asciiDomain(strings.TrimLeft(typed, "*.@"))
		if hostName.FindString(r.Pattern) != r.Pattern || r.Pattern == "" {
			return r, errPattern.With("pattern", typed).With("example", "example.com")
		}
	case Address:
		network, err := netip.ParsePrefix(typed)
		if address, notOne := netip.ParseAddr(typed); notOne == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return r, errPattern.With("pattern", typed).With("example", "203.0.113.0/24")
		}
		r.Pattern = network.Masked().String()
	default:
		return r, fault.ErrChoice.On("kind").With("choices", "word, domain, address, email_domain")
	}
	return r, nil
}

// Put stores a clean rule, in place of one with the same pattern, and returns its id.
func (s *Service) Put(ctx context.Context, tx *db.Tx, r Rule) (id.ID, error) {
	rule, err := store.New(tx).Put(ctx, store.PutParams{ID: tx.NewID(), Kind: r.Kind, Pattern: r.Pattern, Hold: r.Hold})
	if err != nil {
		return 0, fmt.Errorf("store the rule: %w", err)
	}
	return rule, s.rules.Invalidate(ctx, tx, struct{}{})
}

// Delete removes a rule, and returns what it was.
func (s *Service) Delete(ctx context.Context, tx *db.Tx, rule id.ID) (Rule, error) {
	row, err := store.New(tx).Delete(ctx, rule)
	if err != nil {
		return Rule{}, db.OrAbsent(err, fault.ErrNotFound)
	}
	return Rule(row), s.rules.Invalidate(ctx, tx, struct{}{})
}
