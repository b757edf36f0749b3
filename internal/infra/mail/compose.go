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
<html lang="{{.Language}}"><body style="margin:0;padding:24px;background:#f6f4f1;` +
	`color:#222;font:16px/1.6 system-ui,sans-serif">
<div style="max-width:520px;margin:auto;padding:28px;background:#fff;border-radius:12px">
<p style="margin:0;color:#b8401c;font-weight:700">{{.Site}}</p>
<h1 style="font-size:20px">{{.Subject}}</h1>
{{range .Lines}}<p>{{.}}</p>
{{end}}{{with .Code}}<p style="font-size:32px;font-weight:700;letter-spacing:6px">{{.}}</p>
{{end}}{{if .URL}}<p><a href="{{.URL}}" style="display:inline-block;padding:10px 20px;border-radius:8px;` +
	`background:#b8401c;color:#fff;text-decoration:none">{{.Button}}</a></p>
{{end}}</div></body></html>
`))

func (msg Message) text() string {
	parts := append(slices.Clone(msg.Lines), msg.Code, msg.URL)
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
}

// compose gives every attempt the same Message-ID, by which mailboxes drop a repeat.
func compose(from string, messageID id.ID, msg Message) (*gomail.Msg, error) {
	m := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	m.FromMailAddress(&mail.Address{Name: msg.Site, Address: from})
	m.ToMailAddress(&mail.Address{Address: msg.To})
	m.Subject(msg.Subject)
	m.SetMessageIDWithValue(messageID.String() + from[strings.LastIndex(from, "@"):])
	m.SetGenHeader("Auto-Submitted", "auto-generated")
	m.SetBodyString(gomail.TypeTextPlain, msg.text())
	if err := m.AddAlternativeHTMLTemplate(page, msg); err != nil {
		return nil, fmt.Errorf("%w: %w", errPermanent, err)
	}
	return m, nil
}

// Folder is the Sender of a site without a mail server. It saves each message as a file.
type Folder struct {
	Path, From string
}

// Send implements Sender.
func (f Folder) Send(_ context.Context, messageID id.ID, msg Message) error {
	m, err := compose(f.From, messageID, msg)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(f.Path, 0o700); err != nil {
		return err
	}
	return m.WriteToFile(filepath.Join(f.Path, messageID.String()+".eml"))
}
