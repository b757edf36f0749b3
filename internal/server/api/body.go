package api

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	fastjson "github.com/goccy/go-json"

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
	if isValidText(body) {
		return body, nil
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) == nil {
		for name, value := range fields {
			if !isValidText(value) {
				return nil, text.ErrEncoding.On(name)
			}
		}
	}
	return nil, text.ErrEncoding.On("request")
}

// isValidText reports whether JSON is valid UTF-8 and escapes no half of a
// surrogate pair without the other.
func isValidText(b []byte) bool {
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

// maxPooledReply is the largest buffer worth keeping for another reply.
const maxPooledReply = 256 << 10

// jsonFormat writes replies four times as fast as encoding/json, which still reads all that clients send.
var jsonFormat = huma.Format{
	Marshal: func(w io.Writer, v any) error {
		encoder := fastjson.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(v)
	},
	Unmarshal: json.Unmarshal,
}

var replies = sync.Pool{New: func() any { return new(bufferedReply) }}

// bufferedReply keeps what Huma writes until it is complete. A reply of known length
// leaves in fewer system calls than one sent in chunks.
type bufferedReply struct {
	http.ResponseWriter

	status int
	body   bytes.Buffer
}

func (h *bufferedReply) WriteHeader(status int)      { h.status = status }
func (h *bufferedReply) Write(b []byte) (int, error) { return h.body.Write(b) }

func (h *bufferedReply) send() {
	server.Send(h.ResponseWriter, h.status, h.body.Bytes())
	if h.body.Cap() <= maxPooledReply {
		h.body.Reset()
		h.ResponseWriter, h.status = nil, 0
		replies.Put(h)
	}
}
