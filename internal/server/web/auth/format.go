package auth

import (
	"fmt"
	"slices"
	"strings"

	qr "github.com/piglig/go-qr"

	"plaza/internal/feature/account"
	"plaza/internal/server/web/ui"
)

func linked(s *account.Security, provider string) bool {
	return slices.ContainsFunc(s.Identities, func(i account.Identity) bool { return i.Provider == provider })
}

func passwordWasRemoved(s *account.Security) bool {
	removed := func(e account.SecurityEvent) bool { return e.Kind == account.PasswordRemoved }
	return !s.HasPassword && slices.ContainsFunc(s.Events, removed)
}

// deviceName translates words such as "Firefox desktop".
func deviceName(v *ui.View, name string) string {
	cut := strings.LastIndex(name, " ")
	if cut < 0 {
		return v.T("security.program")
	}
	browser, kind := name[:cut], v.T("device_kind.unknown")
	if key := "device_kind." + name[cut+1:]; v.Has(key) {
		kind = v.T(key)
	}
	if strings.EqualFold(browser, "other") {
		return kind
	}
	return browser + " · " + kind
}

func eventDetail(v *ui.View, methods authMethods, e account.SecurityEvent) string {
	if e.Kind == account.APIKeyCreated || e.Kind == account.APIKeyRevoked {
		return e.Detail
	}
	if v.Has("sign_in_by." + e.Detail) {
		return v.T("sign_in_by." + e.Detail)
	}
	return methods.label(e.Detail)
}

// qrCode is a QR code to draw into a page, so that a secret in it needs no address of its own.
type qrCode struct {
	viewBox, path string
}

// newQRCode encodes text.
func newQRCode(text string) (qrCode, error) {
	const quiet = 4
	symbol, err := qr.EncodeText(text, qr.Medium)
	if err != nil {
		return qrCode{}, err
	}
	var path []byte
	for y := range symbol.Size() {
		for x := range symbol.Size() {
			if symbol.Module(x, y) {
				path = fmt.Appendf(path, "M%d %dh1v1h-1z", x+quiet, y+quiet)
			}
		}
	}
	return qrCode{viewBox: fmt.Sprintf("0 0 %d %[1]d", symbol.Size()+2*quiet), path: string(path)}, nil
}
