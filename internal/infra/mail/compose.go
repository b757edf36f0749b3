package mail

import (
	"context"
	"fmt"
	"html/template"
	"net/mail"
	"os"
	"path/filepath"
	"slices"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"plaza/internal/core/id"
)

var page = template.Must(template.New("").Parse(`<!doctype html>
<html lang="{{.Language}}"><body style="margin:0;padding:24px;background:#f6f4f1;color:#222;font:16px/1.6 system-ui,sans-serif">
<div style="max-width:520px;margin:auto;padding:28px;background:#fff;border-radius:12px">
<p style="margin:0;color:#b8401c;font-weight:700">{{.Site}}</p>
<h1 style="font-size:20px">{{.Subject}}</h1>
{{range .Lines}}<p>{{.}}</p>
{{end}}{{with .Code}}<p style="font-size:32px;font-weight:700;letter-spacing:6px">{{.}}</p>
{{end}}{{if .URL}}<p><a href="{{.URL}}" style="display:inline-block;padding:10px 20px;border-radius:8px;background:#b8401c;color:#fff;text-decoration:none">{{.Button}}</a></p>
{{end}}</div></body></html>
`))

func (l Message) text() string {
	parts := append(slices.Clone(l.Lines), l.Code, l.URL)
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
}

// compose gives every attempt the same Message-ID, by which mailboxes drop a repeat.
func compose(from string, letter id.ID, l Message) (*gomail.Msg, error) {
	m := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	m.FromMailAddress(&mail.Address{Name: l.Site, Address: from})
	m.ToMailAddress(&mail.Address{Address: l.To})
	m.Subject(l.Subject)
	m.SetMessageIDWithValue(letter.String() + from[strings.LastIndex(from, "@"):])
	m.SetGenHeader("Auto-Submitted", "auto-generated")
	m.SetBodyString(gomail.TypeTextPlain, l.text())
	if err := m.AddAlternativeHTMLTemplate(page, l); err != nil {
		return nil, fmt.Errorf("%w: %w", errRefused, err)
	}
	return m, nil
}

// Folder is the carrier of a site without a mail server. It saves each letter as a file.
type Folder struct {
	Path, From string
}

// Send implements Carrier.
func (f Folder) Send(_ context.Context, letter id.ID, l Message) error {
	m, err := compose(f.From, letter, l)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(f.Path, 0o700); err != nil {
		return err
	}
	return m.WriteToFile(filepath.Join(f.Path, letter.String()+".eml"))
}
