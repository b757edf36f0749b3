package api

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	fastjson "github.com/goccy/go-json"

	"plaza/internal/server"
)

// maxKeptReply is the largest buffer worth keeping for another reply.
const maxKeptReply = 256 << 10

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
	if h.body.Cap() <= maxKeptReply {
		h.body.Reset()
		h.ResponseWriter, h.status = nil, 0
		replies.Put(h)
	}
}
