package app

import (
	"context"

	"plaza/internal/core/audit"
)

// Check recomputes every count from its facts, and returns those that are off.
// Each is read in one statement, so the site may be busy meanwhile.
func (a *App) Check(ctx context.Context) ([]audit.Mismatch, error) {
	var all []audit.Mismatch
	for _, check := range []func(context.Context) ([]audit.Mismatch, error){
		a.Social.Check, a.Posts.Check, a.Reactions.Check, a.Comments.Check, a.Messages.Check, a.Notifications.Check, a.Media.Check, a.Drops.Check, a.Links.Check,
	} {
		found, err := check(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}
