// Package passhash makes and checks Argon2id hashes of passwords, a few at a time.
package passhash

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"plaza/internal/core/fault"
)

const (
	hashLength = 32
	// maxHashQueue hashes may wait or run, a few seconds' work; the next is refused.
	maxHashQueue = 256
	costFormat   = "m=%d,t=%d,p=%d"
)

// cost is Argon2id's parameters. They are stored with each hash, so they can rise.
type cost struct {
	memoryKiB, passes uint32
	threads           uint8
}

// currentCost is the first of OWASP's recommended settings: 19 MiB, two passes.
func currentCost() cost { return cost{memoryKiB: 19 * 1024, passes: 2, threads: 1} }

// Hasher runs a few hashes at a time, which bounds their memory under a flood.
type Hasher struct {
	running, admitted chan struct{}
}

// New returns a hasher.
func New() *Hasher {
	return &Hasher{
		running:  make(chan struct{}, min(runtime.GOMAXPROCS(0), 4)),
		admitted: make(chan struct{}, maxHashQueue),
	}
}

// Hash returns a password's hash in the PHC string format.
func (h *Hasher) Hash(ctx context.Context, password string) (string, error) {
	salt := make([]byte, 16)
	rand.Read(salt)
	return h.HashWith(ctx, password, salt)
}

func (h *Hasher) HashWith(ctx context.Context, password string, salt []byte) (string, error) {
	c := currentCost()
	key, err := h.derive(ctx, password, salt, c)
	if err != nil {
		return "", err
	}
	b64 := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$argon2id$v=%d$"+costFormat+"$%s$%s",
		argon2.Version, c.memoryKiB, c.passes, c.threads, b64(salt), b64(key)), nil
}

// Verify takes as long without a hash as with one, so that timing does not
// tell which accounts exist.
func (h *Hasher) Verify(ctx context.Context, password, hash string) (bool, error) {
	if hash == "" {
		_, err := h.Hash(ctx, password)
		return false, err
	}
	parts := strings.Split(hash, "$")
	if len(parts) != 6 || parts[1] != "argon2id" {
		return false, errors.New("a stored password hash is not Argon2id")
	}
	var c cost
	if _, err := fmt.Sscanf(parts[3], costFormat, &c.memoryKiB, &c.passes, &c.threads); err != nil {
		return false, fmt.Errorf("read the cost of a stored password hash: %w", err)
	}
	salt, err := base64.RawStdEncoding.DecodeString(parts[4])
	if err != nil {
		return false, fmt.Errorf("read the salt of a stored password hash: %w", err)
	}
	want, err := base64.RawStdEncoding.DecodeString(parts[5])
	if err != nil {
		return false, fmt.Errorf("read a stored password hash: %w", err)
	}
	if c.passes == 0 || c.threads == 0 {
		return false, errors.New("a stored password hash has no cost") // Argon2 would panic
	}
	got, err := h.derive(ctx, password, salt, c)
	return err == nil && subtle.ConstantTimeCompare(got, want) == 1, err
}

func (h *Hasher) derive(ctx context.Context, password string, salt []byte, c cost) ([]byte, error) {
	select {
	case h.admitted <- struct{}{}:
		defer func() { <-h.admitted }()
	default:
		return nil, fault.ErrBusy
	}
	select {
	case h.running <- struct{}{}:
		defer func() { <-h.running }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// Keyboards differ in how they compose the same characters.
	return argon2.IDKey([]byte(norm.NFKC.String(password)), salt, c.passes, c.memoryKiB, c.threads, hashLength), nil
}

var hashForm = regexp.MustCompile(`^\$argon2id\$v=19\$(m=\d+,t=\d+,p=\d+)\$[A-Za-z0-9+/]{22}\$[A-Za-z0-9+/]{43}$`)

// IsSafe reports whether a hash from outside is safe to verify against: it
// has our form, and costs no more than ours.
func IsSafe(hash string) bool {
	match, most := hashForm.FindStringSubmatch(hash), currentCost()
	if match == nil {
		return false
	}
	var c cost
	_, err := fmt.Sscanf(match[1], costFormat, &c.memoryKiB, &c.passes, &c.threads)
	return err == nil && c.memoryKiB <= most.memoryKiB && c.passes >= 1 && c.passes <= most.passes &&
		c.threads == most.threads
}
