package importer

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
	"plaza/internal/feature/redirect"
	"plaza/internal/importer/reference"
	"plaza/internal/importer/source"
)

var (
	hereByID   = regexp.MustCompile(`^/(media|p|series)/[0-9]{15,}(/|$)`)
	schemeless = regexp.MustCompile(`^(www\.[\w.-]+|[\w.-]+\.(com|org|net|cn|io|edu|gov))(/|$)`)
)

// purposeOf tells by its name what kind of upload a file would be, if any.
func purposeOf(name string) string {
	switch strings.ToLower(path.Ext(name)) {
	case ".pdf", ".zip":
		return media.Attachment
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".heic", ".svg":
		return media.Image
	}
	return ""
}

func isVideo(name string) bool {
	return slices.Contains([]string{".mp4", ".mov", ".m4v", ".webm", ".mkv"}, strings.ToLower(path.Ext(name)))
}

// mover points one post at its uploads and at other posts.
type mover struct {
	run     *run
	pending *pending
	tried   map[use]attempt
	quiet   bool // it is at an earlier revision, whose losses are not the post's
}

// use is an address in a post, and what the post uses it as.
type use struct{ purpose, address string }

// attempt is what became of a file. In a dry run one that would be new has neither an upload nor a reason.
type attempt struct {
	upload  id.ID
	refused error
}

func (r *run) moveFiles(ctx context.Context, p *pending, in *post.Import) (err error) {
	m := &mover{run: r, pending: p, tried: map[use]attempt{}}
	p.files = map[digest]id.ID{}
	if p.text.Cover != "" {
		in.CoverID, err = m.attach(ctx, "cover", use{media.Image, p.text.Cover})
		if err != nil {
			return err
		}
	}
	for _, address := range p.text.Media {
		u := use{media.Image, address}
		if isVideo(address) {
			u.purpose = media.Video
		}
		if len(in.MediaIDs) == post.MaxMedia {
			m.leaveOut(u.purpose, address, media.ErrTooMany.With("max", post.MaxMedia))
			continue
		}
		upload, err := m.attach(ctx, u.purpose, u)
		if err != nil {
			return err
		}
		if upload != 0 {
			in.MediaIDs = append(in.MediaIDs, upload)
		}
	}
	in.Body, err = m.rewrite(ctx, p.text.Body)
	if err != nil || in.Old != nil {
		return err
	}
	m.quiet, m.tried = true, map[use]attempt{}
	for _, earlier := range p.text.Revisions {
		body, err := m.rewrite(ctx, earlier.Body)
		if err != nil {
			return err
		}
		in.Revisions = append(in.Revisions, post.Revision{
			Title: earlier.Title, Summary: earlier.Summary, Body: body, CreatedAt: earlier.Date,
		})
	}
	for _, result := range m.tried {
		in.Earlier = append(in.Earlier, result.upload)
	}
	return nil
}

func (m *mover) rewrite(ctx context.Context, body string) (string, error) {
	return reference.Rewrite(body, func(ref reference.Reference) (string, error) {
		if ref.Image {
			return m.moveImage(ctx, ref.Address)
		}
		return m.moveLink(ctx, ref.Address)
	})
}

func (m *mover) moveImage(ctx context.Context, written string) (string, error) {
	if written == "" {
		return "", nil
	}
	return m.moveFile(ctx, use{media.Image, written})
}

func (m *mover) moveLinkedFile(ctx context.Context, written string) (string, error) {
	parsed := redirect.ParsePath(written)
	moved, err := m.moveFile(ctx, use{purposeOf(parsed.Path), written})
	if hereByID.MatchString(moved) && parsed.Fragment != "" {
		moved += "#" + parsed.EscapedFragment() // such as #page=3
	}
	return moved, err
}

// moveFile returns the address of a file's upload. A file that is left out keeps its address on the web, if it has one.
func (m *mover) moveFile(ctx context.Context, u use) (string, error) {
	if hereByID.MatchString(u.address) && !m.run.source.Native {
		return u.address, nil
	}
	result, err := m.try(ctx, u, u.purpose)
	switch {
	case err != nil:
		return "", err
	case result.upload != 0:
		return site.Media(result.upload), nil
	}
	return m.webAddress(u.address), nil
}

// webAddress returns where a file was on the web, or "" if that is unknown.
func (m *mover) webAddress(written string) string {
	parsed := redirect.ParsePath(written)
	if parsed.Host != "" && parsed.Scheme != "" {
		return written
	}
	old := m.run.asOnOldSite(m.pending, parsed)
	if old.Host == "" || parsed.Scheme != "" || m.run.source.Native {
		return ""
	}
	if old.Scheme == "" {
		old.Scheme = "https"
	}
	return old.String()
}

// attach uploads a file for use outside the text, where an SVG cannot stand.
func (m *mover) attach(ctx context.Context, what string, u use) (id.ID, error) {
	result, err := m.try(ctx, u, what)
	if result.upload == 0 {
		return 0, err
	}
	_, err = m.run.of.Media.Attachable(ctx, m.run.author.ID, result.upload, what, u.purpose)
	if isRefusal(err) {
		m.leaveOut(what, u.address, err)
		return 0, nil
	}
	return result.upload, err
}

// try uploads a file, and says once for each post why it could not.
func (m *mover) try(ctx context.Context, u use, what string) (attempt, error) {
	result, known := m.tried[u]
	if known {
		return result, nil
	}
	result, err := m.uploadOrKeep(ctx, u)
	if err != nil {
		return result, fmt.Errorf("upload %.200s: %w", u.address, err)
	}
	m.tried[u] = result
	if result.refused != nil {
		m.leaveOut(what, u.address, result.refused)
	}
	return result, nil
}

func (m *mover) leaveOut(what, address string, reason error) {
	if errors.Is(reason, errNotFetched) && !m.quiet {
		m.run.tally.Unfetched++
	}
	m.lose(address, `the %s "%.200s" is left out: %v`, what, address, reason)
}

func (m *mover) lose(address, format string, args ...any) {
	if !m.quiet {
		m.pending.lose(m.lineOf(address), format, args...)
	}
}

// lineOf finds an address in the post's file, where it may be spelt in another way.
func (m *mover) lineOf(address string) int {
	address, _, _ = strings.Cut(address, "#")
	if key, ok := source.LinkedKey(address); ok {
		address = strings.TrimSuffix(strings.TrimSuffix(key, path.Ext(key)), "/index")
	}
	decoded, err := url.PathUnescape(address)
	if err != nil {
		decoded = address
	}
	bare, _, _ := strings.Cut(decoded, "?")
	return m.pending.text.Original.LineOf(address, decoded, bare, path.Base(bare))
}
