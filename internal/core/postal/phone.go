package postal

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"plaza/internal/core/fault"
)

// How many digits a phone number has, without its extension.
const (
	MinPhoneDigits = 5
	MaxPhoneDigits = 20
)

// ErrPhone refuses what cannot be dialled.
var ErrPhone = fault.New(fault.Invalid, "invalid_delivery_phone",
	"The {field} must have {min} to {max} digits, and may have a +, spaces and hyphens.").
	With("min", MinPhoneDigits).With("max", MaxPhoneDigits)

// phonePattern matches a number, which is its first group, and then perhaps an extension.
var phonePattern = regexp.MustCompile(
	`^(\(?\+?[0-9 ()./-]+)(?:(?:[,;] ?)?(?i:extension|ext|x|[#,;]|转|轉|分机|分機|内线|內線|内線)[ .:=]*[0-9]{1,8}\)?)?$`)

// cleanPhone keeps a number's grouping, which helps whoever dials it.
func cleanPhone(field, typed string) (string, error) {
	phone := narrow(typed)
	match := phonePattern.FindStringSubmatch(phone)
	if match == nil {
		return "", ErrPhone.On(field)
	}
	digits := 0
	for _, r := range match[1] {
		if isDigit(r) {
			digits++
		}
	}
	if digits < MinPhoneDigits || digits > MaxPhoneDigits {
		return "", ErrPhone.On(field)
	}
	return phone, nil
}

// narrow turns the digits, letters, dashes and spaces of other keyboards into ASCII. It drops the invisible marks that
// come along when a number is copied from a list of contacts.
func narrow(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return r
		case r >= '٠' && r <= '٩':
			return '0' + r - '٠'
		case r >= '۰' && r <= '۹':
			return '0' + r - '۰'
		case unicode.Is(unicode.Dash, r), r == 'ー':
			return '-'
		case unicode.IsSpace(r):
			return ' '
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, width.Fold.String(s)))
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func isCapital(r rune) bool { return r >= 'A' && r <= 'Z' }
