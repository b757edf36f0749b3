package takeout

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/post"
)

// uploadAddress finds an upload in a body, in any of the forms in which it can be pasted.
var uploadAddress = regexp.MustCompile(`(?:https?://[^\s()<>"]+?)?/media/([0-9]+)(?:/[a-z0-9-]+\.[a-z0-9]+)?(?:\?pass=[\w.-]+)?`)

// frontMatter is what `plaza import posts` reads back. That knows no audiences, so
// whatever is not public is marked as a draft.
type frontMatter struct {
	Title      string   `yaml:"title"`
	Date       string   `yaml:"date"`
	Summary    string   `yaml:"summary,omitempty"`
	Tags       []string `yaml:"tags,omitempty"`
	Section    string   `yaml:"section,omitempty"`
	Cover      string   `yaml:"cover,omitempty"`
	Media      []string `yaml:"media,omitempty"`
	Visibility string   `yaml:"visibility"`
	Draft      bool     `yaml:"draft,omitempty"`
}

func (e *export) writePosts(ctx context.Context) error {
	ids, err := e.q.Posts(ctx, e.viewer.ID)
	for _, each := range ids {
		p, err := e.posts.Get(ctx, e.viewer, each)
		if err == nil {
			err = e.writePost(ctx, p)
		}
		if err != nil && !errors.Is(err, fault.ErrNotFound) { // deleted meanwhile
			return err
		}
	}
	return err
}

// writePost makes a folder with the post's Markdown and its uploads.
func (e *export) writePost(ctx context.Context, p *post.Post) (err error) {
	folder, names := "posts/"+p.ID.String()+"/", map[id.ID]string{}
	wanted := append(slices.Clone(p.MediaIDs), p.CoverID)
	for _, match := range uploadAddress.FindAllStringSubmatch(p.Text.Body, -1) {
		wanted = append(wanted, id.OrNone(match[1]))
	}
	for _, upload := range wanted {
		if _, done := names[upload]; !done {
			if names[upload], err = e.writeUpload(ctx, folder, upload); err != nil {
				return err
			}
		}
	}
	head := frontMatter{
		Title: p.Title, Date: p.Date().Format(time.RFC3339Nano), Summary: p.Summary, Tags: p.Tags, Section: p.Section,
		Cover: names[p.CoverID], Visibility: string(p.Chosen), Draft: p.State != access.Published || !p.Public(),
	}
	for _, upload := range p.MediaIDs {
		head.Media = append(head.Media, names[upload])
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
	w, err := e.create(folder+"index.md", zip.Deflate)
	if err == nil {
		_, err = fmt.Fprintf(w, "---\n%s---\n%s", matter, body)
	}
	return err
}

// writeUpload returns the file's name, or none if it is not a finished upload of the viewer's.
func (e *export) writeUpload(ctx context.Context, folder string, upload id.ID) (name string, err error) {
	content, err := e.media.OpenOwn(ctx, e.viewer, upload)
	if errors.Is(err, fault.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer content.Close()
	name, e.copied[upload] = upload.String()+path.Ext(content.Name), true
	w, err := e.create(folder+name, zip.Store)
	if err == nil {
		_, err = io.Copy(w, content)
	}
	return name, err
}

func (e *export) writeOtherUploads(ctx context.Context) error {
	uploads, err := e.q.Uploads(ctx, e.viewer.ID)
	for _, upload := range uploads {
		if !e.copied[upload] {
			if _, err := e.writeUpload(ctx, "media/", upload); err != nil {
				return err
			}
		}
	}
	return err
}
