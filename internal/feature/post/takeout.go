package post

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
)

// uploadAddress finds an upload in a body, in any of the forms in which it can be pasted.
var uploadAddress = regexp.MustCompile(
	`(?:https?://[^\s()<>"]+?)?/media/([0-9]+)(?:/[a-z0-9-]+\.[a-z0-9]+)?(?:\?pass=[\w.-]+)?`)

// The states of an exported post.
const (
	ExportedPublished = "published"
	ExportedScheduled = "scheduled"
	ExportedDraft     = "draft"
	ExportedWithheld  = "withheld"
)

// FrontMatter stands above an exported post's Markdown. Draft marks whatever is not public, so that a program that
// knows no audiences publishes none of it.
type FrontMatter struct {
	Title       string            `yaml:"title"`
	Date        string            `yaml:"date"`
	Summary     string            `yaml:"summary,omitempty"`
	Tags        []string          `yaml:"tags,omitempty"`
	Section     string            `yaml:"section,omitempty"`
	Slug        string            `yaml:"slug,omitempty"`
	Language    string            `yaml:"language,omitempty"`
	Series      string            `yaml:"series,omitempty"`
	SeriesOrder int               `yaml:"series_order,omitempty"`
	PublishAt   time.Time         `yaml:"publish_at,omitempty"`
	Cover       string            `yaml:"cover,omitempty"`
	Media       []string          `yaml:"media,omitempty"`
	FileNames   map[string]string `yaml:"file_names,omitempty"` // as they were uploaded
	Visibility  string            `yaml:"visibility"`
	Draft       bool              `yaml:"draft,omitempty"`

	State          string    `yaml:"state"`
	Tier           string    `yaml:"tier,omitempty"`
	Key            string    `yaml:"link_key,omitempty"`
	Address        string    `yaml:"address"`
	Updated        time.Time `yaml:"updated,omitempty"`
	Pinned         bool      `yaml:"pinned,omitempty"`
	CommentsClosed bool      `yaml:"comments_closed,omitempty"`
	Question       bool      `yaml:"question,omitempty"`
	SectionOnly    bool      `yaml:"section_only,omitempty"`
}

func (s *Service) export(ctx context.Context, a *takeout.Archive) error {
	ids, err := store.New(s.db).ExportPosts(ctx, a.Viewer.ID)
	if err != nil {
		return fmt.Errorf("list the posts: %w", err)
	}
	for _, each := range ids {
		p, err := s.Get(ctx, a.Viewer, each)
		if errors.Is(err, fault.ErrNotFound) { // deleted meanwhile
			continue
		}
		if err != nil {
			return err
		}
		if err := s.exportPost(ctx, a, p); err != nil {
			return fmt.Errorf("write post %s: %w", each, err)
		}
		err = s.exportRevisions(ctx, a, p)
		if err != nil {
			return fmt.Errorf("write the revisions of post %s: %w", each, err)
		}
	}
	return s.exportSeries(ctx, a)
}

func (s *Service) exportRevisions(ctx context.Context, a *takeout.Archive, p *Post) error {
	history, err := s.history(ctx, p)
	if err != nil || len(history) == 1 {
		return err
	}
	var records []takeout.Record
	for _, listed := range history[1:] {
		r, err := s.revisionOf(ctx, p, listed.Version)
		if errors.Is(err, fault.ErrNotFound) { // pruned meanwhile
			continue
		}
		if err != nil {
			return err
		}
		records = append(records, takeout.Record{
			"version": r.Version, "created_at": r.CreatedAt, "title": r.Title, "summary": r.Summary, "body": r.Body,
			"draft": true, // so that importing this file publishes nothing
		})
	}
	return a.WriteJSON("revisions/"+p.ID.String()+".json", records)
}

func (s *Service) exportSeries(ctx context.Context, a *takeout.Archive) error {
	all, err := s.SeriesBy(ctx, a.Viewer, a.Viewer.ID)
	if err != nil {
		return err
	}
	records := []takeout.Record{}
	for _, series := range all {
		tier, err := s.tierName(ctx, series.TierID)
		if err != nil {
			return err
		}
		records = append(records, takeout.Record{
			"id": series.ID, "title": series.Title, "description": series.Description, "post_ids": series.Posts,
			"paid": series.Paid, "tier": tier,
		})
	}
	return a.WriteJSON("series.json", records)
}

// tierName is what another site knows a tier by. It is empty for 0.
func (s *Service) tierName(ctx context.Context, tier id.ID) (string, error) {
	if tier == 0 {
		return "", nil
	}
	found, err := s.tiers.Peek(ctx, tier)
	if err != nil {
		return "", fmt.Errorf("read a tier: %w", err)
	}
	return found.Name, nil
}

// uploadedNames returns, by their names in the archive, what attachments and drawings were called.
func (s *Service) uploadedNames(ctx context.Context, exported map[id.ID]string) (map[string]string, error) {
	views, err := s.media.Views(ctx, slices.DeleteFunc(slices.Collect(maps.Keys(exported)), func(upload id.ID) bool {
		return exported[upload] == ""
	}))
	if err != nil {
		return nil, fmt.Errorf("read its uploads: %w", err)
	}
	names := map[string]string{}
	for _, view := range views {
		if view != nil && view.Name != "" && view.Name != exported[view.ID] {
			names[exported[view.ID]] = view.Name
		}
	}
	return names, nil
}

func (c *Card) exportedState() string {
	switch {
	case c.Moderation != "":
		return ExportedWithheld
	case c.State == access.Draft:
		return ExportedDraft
	case c.Scheduled():
		return ExportedScheduled
	}
	return ExportedPublished
}

// exportPost makes a folder with the post's Markdown and its uploads.
func (s *Service) exportPost(ctx context.Context, a *takeout.Archive, p *Post) (err error) {
	folder, names := "posts/"+p.ID.String()+"/", map[id.ID]string{}
	wanted := append(slices.Clone(p.MediaIDs), p.CoverID)
	for _, match := range uploadAddress.FindAllStringSubmatch(p.Text.Body, -1) {
		wanted = append(wanted, id.OrNone(match[1]))
	}
	for _, upload := range wanted {
		if _, done := names[upload]; !done {
			names[upload], err = s.media.ExportUpload(ctx, a, folder, upload)
			if err != nil {
				return err
			}
		}
	}
	head := FrontMatter{
		Title: p.Title, Date: p.Date().Format(time.RFC3339Nano), Summary: p.Summary, Tags: p.Tags, Section: p.Section,
		Cover: names[p.CoverID], Visibility: string(p.Chosen), Draft: p.State != access.Published || !p.Public(),
		Slug: p.ChosenSlug, Language: p.ChosenLanguage, PublishAt: p.PublishAt,
		State: p.exportedState(), Address: p.Address, Pinned: p.Pinned, CommentsClosed: p.CommentsClosed,
		Question: p.Question, SectionOnly: p.Visibility == access.SectionOnly,
	}
	if p.UpdatedAt.After(p.Date()) {
		head.Updated = p.UpdatedAt
	}
	if p.Chosen == access.Unlisted {
		head.Key = p.Key
	}
	head.Tier, err = s.tierName(ctx, p.TierID)
	if err != nil {
		return err
	}
	for _, upload := range p.MediaIDs {
		head.Media = append(head.Media, names[upload])
	}
	head.FileNames, err = s.uploadedNames(ctx, names)
	if err != nil {
		return err
	}
	if p.SeriesID != 0 {
		series, err := s.series.Get(ctx, p.SeriesID)
		if err != nil && !db.IsAbsent(err) { // it may have been deleted meanwhile
			return fmt.Errorf("read its series: %w", err)
		}
		if series != nil {
			head.Series, head.SeriesOrder = series.Title, 1+slices.Index(series.Posts, p.ID)
		}
	}
	body := uploadAddress.ReplaceAllStringFunc(p.Text.Body, func(address string) string {
		if name := names[id.OrNone(uploadAddress.FindStringSubmatch(address)[1])]; name != "" {
			return name
		}
		return address
	})
	matter, err := yaml.Marshal(head)
	if err != nil {
		return err
	}
	w, err := a.Create(folder + "index.md")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "---\n%s---\n%s", matter, body)
	return err
}
