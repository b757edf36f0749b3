package mail

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"mime/quotedprintable"
	"net/mail"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"plaza/internal/core/email"
)

// Email is a mail that is ready to go out, with the same content as text and as HTML.
type Email struct {
	// ID becomes the Message-ID. Every attempt must have the same, by which mailboxes drop a repeat.
	ID         string
	FromName   string
	To         email.Address
	Subject    string
	Text, HTML string

	// List names the list that a bulk mail belongs to, in letters and digits. Unsubscribe is the address that
	// takes its recipient off that list with one POST (RFC 8058).
	List, Unsubscribe string
}

// encode writes the mail as SMTP carries it.
func (e Email) encode(from email.Address) ([]byte, error) {
	var out bytes.Buffer
	out.Grow(2048 + (len(e.Text)+len(e.HTML))*3/2)
	header := func(name, value string) {
		// Encoded words are at most 75 bytes long, so a break between them keeps every line short.
		fmt.Fprintf(&out, "%s: %s\r\n", name, strings.ReplaceAll(value, "?= =?", "?=\r\n =?"))
	}
	domain, boundary := email.Address(from.ASCII()).Domain(), "=_"+rand.Text()
	header("From", (&mail.Address{Name: e.FromName, Address: from.ASCII()}).String())
	header("To", (&mail.Address{Address: e.To.ASCII()}).String())
	header("Subject", mime.BEncoding.Encode("utf-8", e.Subject))
	header("Date", time.Now().UTC().Format(time.RFC1123Z))
	header("Message-ID", "<"+e.ID+"@"+domain+">")
	header("Auto-Submitted", "auto-generated")
	if e.List != "" {
		header("Precedence", "bulk")
		header("List-Id", "<"+e.List+"."+domain+">")
		header("List-Unsubscribe", "<"+e.Unsubscribe+">")
		header("List-Unsubscribe-Post", "List-Unsubscribe=One-Click")
	}
	header("MIME-Version", "1.0")
	header("Content-Type", `multipart/alternative; boundary="`+boundary+`"`)
	for _, part := range [][2]string{{"text/plain", e.Text}, {"text/html", e.HTML}} {
		fmt.Fprintf(&out, "\r\n--%s\r\nContent-Type: %s; charset=utf-8\r\n", boundary, part[0])
		err := encodePart(&out, part[1])
		if err != nil {
			return nil, fmt.Errorf("encode the mail: %w", err)
		}
	}
	fmt.Fprintf(&out, "\r\n--%s--\r\n", boundary)
	return out.Bytes(), nil
}

// encodePart prefers quoted-printable, which spam filters expect. That triples Chinese text, so a long part in
// such a script goes as base64. Either way a long part grows by less than half.
func encodePart(out *bytes.Buffer, content string) error {
	const tolerated, base64Line = 4 << 10, 76
	escaped := 0
	for i := range len(content) {
		if content[i] >= utf8.RuneSelf || content[i] == '=' {
			escaped++
		}
	}
	if 2*escaped > len(content)/3+tolerated {
		out.WriteString("Content-Transfer-Encoding: base64\r\n")
		for line := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(content)), base64Line) {
			out.WriteString("\r\n")
			out.Write(line)
		}
		return nil
	}
	out.WriteString("Content-Transfer-Encoding: quoted-printable\r\n\r\n")
	w := quotedprintable.NewWriter(out)
	_, err := io.WriteString(w, content)
	if err != nil {
		return err
	}
	return w.Close()
}
