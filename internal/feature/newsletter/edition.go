package newsletter

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"html"
	"html/template"
	"net/url"
	"slices"
	"strings"

	"plaza/internal/core/email"
	"plaza/internal/core/lang"
	"plaza/internal/core/site"
	"plaza/internal/feature/media"
	"plaza/internal/feature/newsletter/internal/mailbody"
	"plaza/internal/feature/post"
	"plaza/internal/infra/mail"
)

// maxBodyBytes leaves room for the frame, and for the growth in transit, within the 102 kB at which Gmail cuts a mail
// off and hides its unsubscribe link.
const maxBodyBytes = 60_000

var (
	//go:embed edition.html
	frameSource string
	frameHTML   = template.Must(template.New("").Parse(frameSource))
)

// edition is a post as a mail for all who read the same text in the same language.
type edition struct {
	mail mail.Email
	// placeholder stands for the recipient's unsubscribe link. It is random, so no post can contain it.
	placeholder string
}

func (e *edition) addressTo(to email.Address, messageID, unsubscribe string) mail.Email {
	m := e.mail
	m.To, m.ID, m.Unsubscribe = to, messageID, unsubscribe
	m.Text = strings.Replace(m.Text, e.placeholder, unsubscribe, 1)
	m.HTML = strings.Replace(m.HTML, e.placeholder, html.EscapeString(unsubscribe), 1)
	return m
}

// languageFor falls back on the post's own language, for a subscriber who came from an import.
func (s *Service) languageFor(p *post.Post, chosen string) *lang.Language {
	return s.strings.Match(cmp.Or(chosen, p.Language))
}

// frame is what edition.html shows.
type frame struct {
	Language, PostLanguage          string
	Accent                          template.CSS
	Author, AuthorURL, Date         string
	Title, Summary, Preview, URL    string
	Body                            template.HTML
	Notice, Button                  string // below the body
	Reason, Unsubscribe, LeavingURL string
}

// compose works from the post's HTML alone, which has none of the notes in its source.
func (s *Service) compose(ctx context.Context, p *post.Post, in *lang.Language) (*edition, error) {
	options, err := s.policy.Options(ctx)
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(site.Absolute(s.opts.BaseURL, p.Path("")))
	if err != nil {
		return nil, fmt.Errorf("read the post's address: %w", err)
	}
	accent := options.Colour().Light().Accent.String()
	body, err := mailbody.Convert(withMedia(p, in), mailbody.Options{
		Page: address, MaxBytes: maxBodyBytes, Picture: in.T("newsletter.picture"), Accent: accent,
		UploadsNeedLogin: options.MembersOnly,
	})
	if err != nil {
		return nil, fmt.Errorf("convert the post for mail: %w", err)
	}
	names := map[string]string{"Name": p.By.DisplayName, "Site": options.Name}
	f := frame{
		Language: in.Tag, PostLanguage: cmp.Or(p.Language, in.Tag), Accent: template.CSS(accent),
		Author: p.By.DisplayName, AuthorURL: site.Absolute(s.opts.BaseURL, site.Profile(p.By.Username)),
		Date: in.Date("time.date_layout", p.Date()), Title: p.Title, Summary: p.Summary, Preview: p.Excerpt,
		URL: address.String(), Body: template.HTML(body.HTML), Button: in.T("newsletter.open", names),
		Reason: in.T("newsletter.reason", names), Unsubscribe: in.T("newsletter.unsubscribe"), LeavingURL: rand.Text(),
	}
	switch {
	case p.Locked:
		f.Notice, f.Button = in.T("newsletter.locked"), in.T("newsletter.read_rest")
	case body.Cut:
		f.Notice, f.Button = in.T("newsletter.cut"), in.T("newsletter.read_rest")
	}
	var page strings.Builder
	err = frameHTML.Execute(&page, f)
	if err != nil {
		return nil, fmt.Errorf("lay out the mail: %w", err)
	}
	return &edition{placeholder: f.LeavingURL, mail: mail.Email{
		FromName: in.T("newsletter.from", names), Subject: cmp.Or(p.Title, p.By.DisplayName), List: p.Author.String(),
		Text: f.text(body.Text), HTML: page.String(),
	}}, nil
}

// text is the frame in plain text. Each address has a line to itself, where mail programs find its end.
func (f frame) text(body string) string {
	parts := []string{
		f.Title, f.Summary, f.Author + " · " + f.Date, body, f.Notice, f.Button + "\n" + f.URL,
		"-- \n" + f.Reason, f.Unsubscribe + "\n" + f.LeavingURL,
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
}

// withMedia adds to a post's text what its page shows around that: the video or the cover, and the gallery.
func withMedia(p *post.Post, in *lang.Language) string {
	picture := func(address string) string { return `<p><img src="` + html.EscapeString(address) + `"></p>` }
	var before, after string
	if p.Kind == post.Video {
		if p.Cover != nil && p.Cover.CoverURL != "" && mailbody.Lasts(p.Cover.CoverURL) {
			before = `<p><a href="#"><img src="` + html.EscapeString(p.Cover.CoverURL) + `"></a></p>`
		}
		before += `<p><a href="#"><b>▶ ` + html.EscapeString(in.T("newsletter.watch")) + `</b></a></p>`
	} else if p.CoverID != 0 && p.Cover != nil && !slices.Contains(p.MediaIDs, p.CoverID) {
		before = picture(cmp.Or(p.Cover.CoverURL, p.Cover.URL))
	}
	for _, m := range p.Media {
		if m != nil && m.Purpose == media.Image && m.State == media.Ready {
			after += picture(cmp.Or(m.CoverURL, m.URL))
		}
	}
	return before + p.Text.HTML + after
}
