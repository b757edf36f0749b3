package account

import (
	"context"

	"plaza/internal/feature/account/internal/passhash"
)

// Other features hash their passwords here, so that all share one bound on memory.

// HashSecret hashes a password that is no member's. The same salt gives the same hash.
func (s *Service) HashSecret(ctx context.Context, password string, salt [16]byte) (string, error) {
	return s.hasher.HashWith(ctx, password, salt[:])
}

// VerifySecret reports whether a password is the one that was hashed.
func (s *Service) VerifySecret(ctx context.Context, password, hash string) (bool, error) {
	return s.hasher.Verify(ctx, password, hash)
}

// IsSecretHash reports whether a hash from outside is safe to verify against.
func IsSecretHash(hash string) bool { return passhash.IsSafe(hash) }
