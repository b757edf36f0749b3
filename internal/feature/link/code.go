package link

import (
	"crypto/rand"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
)

// The length of codes, in characters.
const (
	codeLength = 7
	MaxCode    = 100
)

var (
	errCode = fault.New(fault.Invalid, "invalid_code",
		"A code may have letters and digits of any language, and - _ ~ or an inner dot, but not {character}.").
		On("code")
	errReserved = fault.New(fault.Invalid, "reserved_code", "The site uses {code} itself. Choose another code.").
			On("code")
	errTaken = fault.New(fault.Conflict, "code_taken", "The code {code} is taken. Choose another.").On("code")
)

// randomCode is uniformly random, so one code says nothing of another.
func randomCode() string {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	code := make([]byte, 0, codeLength)
	for b := make([]byte, 1); len(code) < codeLength; {
		rand.Read(b)
		if int(b[0]%64) < len(digits) {
			code = append(code, digits[b[0]%64])
		}
	}
	return string(code)
}

// parseCode checks a custom code. Case matters, but not how an accent was typed.
func parseCode(typed string) (string, error) {
	if err := text.Check("code", typed, MaxCode); err != nil {
		return "", err
	}
	code := norm.NFC.String(typed)
	for i, r := range code {
		inner := i > 0 && i < len(code)-utf8.RuneLen(r)
		allowed := unicode.In(r, unicode.L, unicode.M, unicode.N) || strings.ContainsRune("-_~", r) || r == '.' && inner
		if !allowed {
			return "", errCode.With("character", "“"+string(r)+"”")
		}
	}
	if code == "import" || code == "export" { // routes beside /links/{code}
		return "", errReserved.With("code", code)
	}
	return code, nil
}
