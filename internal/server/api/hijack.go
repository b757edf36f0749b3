package api

import (
	"bufio"
	"net"
	"net/http"
)

// smallBuffers hands a connection over without the server's two 4 KB buffers,
// which would be most of what an idle socket costs.
type smallBuffers struct{ http.ResponseWriter }

// Hijack implements http.Hijacker.
func (w smallBuffers) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil || buffers.Reader.Buffered() > 0 {
		return conn, buffers, err
	}
	// A client sends little but pongs, and a short message fits in one write.
	return conn, bufio.NewReadWriter(bufio.NewReaderSize(conn, 128), bufio.NewWriterSize(conn, 1536)), buffers.Flush()
}
