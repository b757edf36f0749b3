package account

import (
	"context"
	"fmt"
	"regexp"
)

// Other features hash their passwords here, so that all share one bound on memory.

// HashSecret hashes a password that is no member's. The same salt gives the same hash.
func (s *Service) HashSecret(ctx context.Context, password string, salt [16]byte) (string, error) {
	return s.hasher.hashWith(ctx, password, salt[:])
}

// VerifySecret reports whether a password is the one that was hashed.
func (s *Service) VerifySecret(ctx context.Context, password, hash string) (bool, error) {
	return s.hasher.verify(ctx, password, hash)
}

var hashForm = regexp.MustCompile(`^\$argon2id\$v=19\$(m=\d+,t=\d+,p=\d+)\$[A-Za-z0-9+/]{22}\$[A-Za-z0-9+/]{43}$`)

// IsSecretHash reports whether a hash from outside is safe to verify against: it
// has our form, and costs no more than ours.
func IsSecretHash(hash string) bool {
	match, most := hashForm.FindStringSubmatch(hash), currentCost()
	if match == nil {
		return false
	}
	var c cost
	_, err := fmt.Sscanf(match[1], costFormat, &c.memoryKiB, &c.passes, &c.threads)
	return err == nil && c.memoryKiB <= most.memoryKiB && c.passes >= 1 && c.passes <= most.passes && c.threads == most.threads
}
