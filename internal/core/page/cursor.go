package page

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"fmt"

	"golang.org/x/crypto/chacha20poly1305"

	"plaza/internal/core/fault"
)

// ErrCursor refuses a cursor that this site did not issue for this list.
var ErrCursor = fault.New(fault.Invalid, "invalid_cursor",
	"The cursor does not belong to this list. Start again from the first page.").On("cursor")

// maxCursor leaves room for a few hundred ids, and still fits the 8 KB that
// proxies allow a request line.
const maxCursor = 6000

// Codec turns positions into cursors. They are encrypted, not only signed,
// because a position can be that of a row which the viewer may not see.
type Codec struct {
	aead cipher.AEAD
}

// NewCodec returns a codec for a 32-byte key.
func NewCodec(key []byte) (*Codec, error) {
	aead, err := chacha20poly1305.NewX(key)
	if err != nil {
		return nil, fmt.Errorf("cursor key: %w", err)
	}
	return &Codec{aead: aead}, nil
}

// Seal returns a cursor that holds the values and opens only within scope.
func (c *Codec) Seal(scope string, values ...int64) string {
	plain := make([]byte, 0, len(values)*binary.MaxVarintLen64)
	for _, v := range values {
		plain = binary.AppendVarint(plain, v)
	}
	nonce := make([]byte, c.aead.NonceSize(), c.aead.NonceSize()+len(plain)+c.aead.Overhead())
	rand.Read(nonce)
	return base64.RawURLEncoding.EncodeToString(c.aead.Seal(nonce, nonce, plain, []byte(scope)))
}

// Open reads the values that Seal put into cursor, which must be as many.
func (c *Codec) Open(scope, cursor string, into ...*int64) error {
	values, err := c.Values(scope, cursor)
	if err != nil || len(values) != len(into) {
		return ErrCursor
	}
	for i, v := range values {
		*into[i] = v
	}
	return nil
}

// Values returns all the values that Seal put into cursor.
func (c *Codec) Values(scope, cursor string) (values []int64, err error) {
	if len(cursor) > maxCursor {
		return nil, ErrCursor
	}
	sealed, err := base64.RawURLEncoding.Strict().DecodeString(cursor)
	if err != nil || len(sealed) < c.aead.NonceSize() {
		return nil, ErrCursor
	}
	plain, err := c.aead.Open(nil, sealed[:c.aead.NonceSize()], sealed[c.aead.NonceSize():], []byte(scope))
	if err != nil {
		return nil, ErrCursor
	}
	for len(plain) > 0 {
		v, n := binary.Varint(plain)
		if n <= 0 {
			return nil, ErrCursor
		}
		values, plain = append(values, v), plain[n:]
	}
	return values, nil
}
