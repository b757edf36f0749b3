package demo

import (
	"context"
	"fmt"

	"go.yaml.in/yaml/v3"

	"plaza/internal/core/access"
	"plaza/internal/feature/forum"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/sitepage"
)

// host is the sample member who writes the site's own pages.
const host = "juniper"

type sampleSite struct {
	Tagline, About, Rules string
	Page                  struct{ Title, Slug, Body string }
}

// describe gives the site its words, and a page in its menu.
func (f *filler) describe(ctx context.Context) error {
	source, err := content.ReadFile("content/site.yaml")
	if err != nil {
		return err
	}
	var site sampleSite
	if err := yaml.Unmarshal(source, &site); err != nil {
		return fmt.Errorf("read the site's words: %w", err)
	}
	admin := f.as(host)
	admin.Role = access.Admin // only here: the samples share a password, so none is staff
	err = f.Admin.SetOptions(ctx, admin, 0, func(o *policy.Options) {
		o.Tagline, o.About, o.Rules = site.Tagline, site.About, site.Rules
	})
	if err != nil {
		return fmt.Errorf("describe the site: %w", err)
	}
	page := sitepage.Draft{Title: site.Page.Title, Slug: site.Page.Slug, Body: site.Page.Body, AddToMenu: true}
	if _, err := f.Pages.Add(ctx, admin, page); err != nil {
		return fmt.Errorf("add a page: %w", err)
	}
	return nil
}

// settleIn leaves something on the pages that no post fills: the visitor's followed topics, and the reports.
func (f *filler) settleIn(ctx context.Context) error {
	if err := f.Forum.SetFollow(ctx, f.as(visitor), forum.Subject{Kind: forum.Tag, Name: "Drawing"}, true); err != nil {
		return fmt.Errorf("follow a tag: %w", err)
	}
	reported := f.posts["Lost property"].String()
	_, err := f.Moderation.Report(ctx, f.as("kofi"), access.PostTarget, reported, "A sample report, to try the queue.")
	if err != nil {
		return fmt.Errorf("report a post: %w", err)
	}
	return nil
}
