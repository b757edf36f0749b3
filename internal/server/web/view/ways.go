package view

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	qr "github.com/piglig/go-qr"

	"plaza/internal/feature/account"
)

// SecurityPath is the page that lists how an account is protected.
const SecurityPath = "/settings/security"

// Ways are how people can join a site and sign in to it.
type Ways struct {
	SignUp    string // the policy
	Mail, SMS bool   // whether they are really sent
	Providers []account.Provider
}

func (w Ways) sends() bool { return w.Mail || w.SMS }

// contactField names the kinds of contact that a code can reach.
func (w Ways) contactField() string {
	switch {
	case !w.SMS:
		return "email"
	case !w.Mail:
		return "phone"
	}
	return "to"
}

// label returns what a provider is called, or its name if the site no longer offers it.
func (w Ways) label(name string) string {
	for _, p := range w.Providers {
		if p.Name == name {
			return p.Label
		}
	}
	return name
}

// CodePath is the page that asks for a code for a purpose.
func CodePath(purpose string) string {
	return map[string]string{
		account.ForSignUp: "/signup/code", account.ForSignIn: "/signin/code", account.ForReset: "/signin/reset", account.ForContact: "/settings/address",
	}[purpose]
}

// onward is the address of another way in, which keeps what the visitor came with.
func (form Form) onward(path string) string {
	path = withNext(path, form.Get("next"))
	if form.Get("invitation") == "" {
		return path
	} else if strings.Contains(path, "?") {
		return path + "&invitation=" + url.QueryEscape(form.Get("invitation"))
	}
	return path + "?invitation=" + url.QueryEscape(form.Get("invitation"))
}

func linked(s *account.Security, provider string) bool {
	for _, each := range s.Identities {
		if each.Provider == provider {
			return true
		}
	}
	return false
}

func passwordWasRemoved(s *account.Security) bool {
	removed := func(e account.SecurityEvent) bool { return e.Kind == account.PasswordRemoved }
	return !s.HasPassword && slices.ContainsFunc(s.Events, removed)
}

// deviceName translates words such as "Firefox desktop".
func (f *Frame) deviceName(name string) string {
	cut := strings.LastIndex(name, " ")
	if cut < 0 {
		return f.T("security.program")
	}
	browser, kind := name[:cut], f.T("device_kind.unknown")
	if key := "device_kind." + name[cut+1:]; f.Has(key) {
		kind = f.T(key)
	}
	if strings.EqualFold(browser, "other") {
		return kind
	}
	return browser + " · " + kind
}

func (f *Frame) eventDetail(ways Ways, e account.SecurityEvent) string {
	if f.Has("sign_in_by." + e.Detail) {
		return f.T("sign_in_by." + e.Detail)
	}
	return ways.label(e.Detail)
}

// QR is a QR code to draw into a page, so that a secret in it needs no address of its own.
type QR struct {
	viewBox, path string
}

// NewQR encodes text.
func NewQR(text string) (QR, error) {
	const quiet = 4
	symbol, err := qr.EncodeText(text, qr.Medium)
	if err != nil {
		return QR{}, err
	}
	var path []byte
	for y := range symbol.Size() {
		for x := range symbol.Size() {
			if symbol.Module(x, y) {
				path = fmt.Appendf(path, "M%d %dh1v1h-1z", x+quiet, y+quiet)
			}
		}
	}
	return QR{viewBox: fmt.Sprintf("0 0 %d %[1]d", symbol.Size()+2*quiet), path: string(path)}, nil
}
