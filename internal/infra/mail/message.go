package mail

import (
	"context"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"plaza/internal/core/email"
	"plaza/internal/core/id"
)

var page = template.Must(template.New("").Parse(`<!doctype html>
<html lang="{{.Language}}"><body style="margin:0;padding:24px;background:#f6f4f1;` +
	`color:#222;font:16px/1.6 system-ui,sans-serif">
<div style="max-width:520px;margin:auto;padding:28px;background:#fff;border-radius:12px">
<p style="margin:0;color:#b8401c;font-weight:700">{{.Site}}</p>
<h1 style="font-size:20px">{{.Subject}}</h1>
{{range .Lines}}<p>{{.}}</p>
{{end}}{{range .Items}}<p dir="auto"><a href="{{.URL}}" style="color:#b8401c">{{.Heading}}</a>` +
	`{{with .Text}}<br>{{.}}{{end}}</p>
{{end}}{{with .Code}}<p style="font-size:32px;font-weight:700;letter-spacing:6px">{{.}}</p>
{{end}}{{if .URL}}<p><a href="{{.URL}}" style="display:inline-block;padding:10px 20px;border-radius:8px;` +
	`background:#b8401c;color:#fff;text-decoration:none">{{.Button}}</a></p>
{{end}}{{with .Unsubscribe}}<p style="color:#666;font-size:13px">{{.Text}} ` +
	`<a href="{{.URL}}" style="color:#666">{{.Heading}}</a></p>
{{end}}</div></body></html>
`))

func (msg Message) text() string {
	parts := slices.Clone(msg.Lines)
	for _, item := range msg.Items {
		parts = append(parts, strings.TrimSpace(item.Heading+"\n"+item.Text)+"\n"+item.URL)
	}
	parts = append(parts, msg.Code, msg.URL)
	if leave := msg.Unsubscribe; leave != nil {
		parts = append(parts, "-- \n"+leave.Text, leave.Heading+"\n"+leave.URL)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n") + "\n"
}

// email lays the message out as a mail.
func (msg Message) email(messageID id.ID) (Email, error) {
	var html strings.Builder
	err := page.Execute(&html, msg)
	if err != nil {
		return Email{}, fmt.Errorf("%w: %w", errPermanent, err)
	}
	e := Email{
		ID: messageID.String(), FromName: msg.Site, To: email.Address(msg.To), Subject: msg.Subject,
		Text: msg.text(), HTML: html.String(),
	}
	if msg.Unsubscribe != nil {
		e.List, e.Unsubscribe = "digest", msg.Unsubscribe.URL
	}
	return e, nil
}

// Folder is the Sender of a site without a mail server. It saves each message as a file.
type Folder struct {
	Path string
	From email.Address
}

// Send implements Sender.
func (f Folder) Send(ctx context.Context, messageID id.ID, msg Message) error {
	e, err := msg.email(messageID)
	if err != nil {
		return err
	}
	return f.Deliver(ctx, e)
}

// Deliver saves a mail under its id.
func (f Folder) Deliver(_ context.Context, e Email) error {
	content, err := e.encode(f.From)
	if err != nil {
		return err
	}
	err = os.MkdirAll(f.Path, 0o700)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(f.Path, e.ID+".eml"), content, 0o600)
}
