// Package email reads email addresses as people type and paste them.
package email

import (
	"net/mail"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
)

// MaxLength is the longest address that SMTP can carry.
const MaxLength = 254

// ErrInvalid refuses what is not an address.
var ErrInvalid = fault.New(fault.Invalid, "invalid_email", "Enter an email address like name@example.com.").On("email")

// domains maps names as browsers do, and takes the underscores and hyphens that some real hosts have.
var domains = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// Address is an address in the case that it was typed in. Its domain is in Unicode rather than punycode.
type Address string

// Parse drops the invisible marks that come with pasted text, and mends what a Chinese keyboard makes of the
// letters, the @ and the dots.
func Parse(typed string) (Address, error) {
	err := text.Check("email", strings.TrimSpace(typed), MaxLength)
	if err != nil {
		return "", err
	}
	local, domain, _ := strings.Cut(strings.TrimSpace(strings.Map(mend, width.Fold.String(typed))), "@")
	mapped, err := domains.ToUnicode(domain)
	if err != nil {
		return "", ErrInvalid
	}
	if mapped != strings.ToLower(domain) {
		domain = mapped
	}
	address := Address(norm.NFC.String(local) + "@" + domain)
	parsed, err := mail.ParseAddress(string(address))
	if err != nil || parsed.Address != string(address) || strings.ContainsFunc(parsed.Address, unicode.IsSpace) {
		return "", ErrInvalid
	}
	// SMTP counts bytes, and so does an index, in which the folded form can be far longer.
	if len(address.ASCII()) > MaxLength || len(address.Key()) > MaxLength {
		return "", ErrInvalid
	}
	return address, nil
}

func mend(r rune) rune {
	switch {
	case unicode.Is(unicode.Cf, r):
		return -1
	case r == '。':
		return '.'
	}
	return r
}

// Key is equal for two addresses that differ only in case.
func (a Address) Key() string { return text.Fold(string(a)) }

// Domain is the part after the @.
func (a Address) Domain() string { return string(a[strings.LastIndexByte(string(a), '@')+1:]) }

// ASCII is the address as SMTP wants it, with its domain in punycode. The part before the @ has no such form.
func (a Address) ASCII() string {
	domain, err := domains.ToASCII(a.Domain())
	if err != nil {
		return string(a) // the mail server will say what is wrong with it
	}
	return strings.TrimSuffix(string(a), a.Domain()) + domain
}

// NeedsUTF8 reports whether only a server with the SMTPUTF8 extension can carry mail to it.
func (a Address) NeedsUTF8() bool {
	return strings.ContainsFunc(a.ASCII(), func(r rune) bool { return r >= utf8.RuneSelf })
}
