package admin

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/filter"
	"plaza/internal/infra/db"
)

// Rules lists the filter's rules.
func (s *Service) Rules(ctx context.Context, v access.Viewer) ([]filter.Rule, error) {
	if err := v.RequireStaff(); err != nil {
		return nil, err
	}
	return s.of.Filter.Rules(ctx)
}

// PutRule adds a rule, for what is written from now on.
func (s *Service) PutRule(ctx context.Context, v access.Viewer, rule filter.Rule) (filter.Rule, error) {
	if err := v.RequireStaff(); err != nil {
		return rule, err
	}
	rule, err := s.of.Filter.Clean(ctx, rule)
	if err != nil {
		return rule, err
	}
	err = s.act(ctx, v, entry{Action: PutRule, Detail: rule.Kind + " " + rule.Pattern},
		func(tx *db.Tx, _ *entry) (err error) {
			rule.ID, err = s.of.Filter.Put(ctx, tx, rule)
			return err
		})
	return rule, err
}

// DeleteRule removes a rule.
func (s *Service) DeleteRule(ctx context.Context, v access.Viewer, rule id.ID) error {
	if err := v.RequireStaff(); err != nil {
		return err
	}
	return s.act(ctx, v, entry{Action: DeleteRule}, func(tx *db.Tx, e *entry) error {
		was, err := s.of.Filter.Delete(ctx, tx, rule)
		e.Detail = was.Kind + " " + was.Pattern
		return err
	})
}
