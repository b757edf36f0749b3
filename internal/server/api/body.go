package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"plaza/internal/core/text"
	"plaza/internal/server"
)

// readJSON reads a request's body and refuses broken text in it, which
// encoding/json would silently replace.
func readJSON(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	body, err := server.ReadBody(w, r, limit)
	if err != nil {
		return nil, err
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if wholeText(body) {
		return body, nil
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) == nil {
		for name, value := range fields {
			if !wholeText(value) {
				return nil, text.ErrEncoding.On(name)
			}
		}
	}
	return nil, text.ErrEncoding.On("request")
}

// wholeText reports whether JSON is valid UTF-8 and escapes no half of a
// surrogate pair without the other.
func wholeText(b []byte) bool {
	if !utf8.Valid(b) {
		return false
	}
	for {
		i := bytes.IndexByte(b, '\\')
		if i < 0 || i+1 == len(b) {
			return true
		}
		first := escapedUnit(b[i:])
		if !utf16.IsSurrogate(first) {
			b = b[i+2:]
			continue
		}
		b = b[i+6:]
		if utf16.DecodeRune(first, escapedUnit(b)) == utf8.RuneError {
			return false
		}
		b = b[6:]
	}
}

// escapedUnit returns the value of a leading \uXXXX, or 0.
func escapedUnit(b []byte) rune {
	if len(b) < 6 || b[0] != '\\' || b[1] != 'u' {
		return 0
	}
	unit, err := strconv.ParseUint(string(b[2:6]), 16, 16)
	if err != nil {
		return 0
	}
	return rune(unit)
}
