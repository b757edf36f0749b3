package keyring

import (
	"context"
	"crypto/cipher"
	"encoding/json"
	"fmt"
)

// Sealer encrypts values under one of the ring's keys, which PLAZA_SECRET_KEY in turn protects.
type Sealer struct {
	aead cipher.AEAD
}

// Sealer returns the sealer for a purpose.
func (r *Ring) Sealer(ctx context.Context, purpose string) (*Sealer, error) {
	key, err := r.Key(ctx, purpose, Random)
	if err != nil {
		return nil, err
	}
	aead, err := newGCM(key.Material)
	return &Sealer{aead}, err
}

// Seal encrypts a value's JSON. It opens only under the same label.
func (s *Sealer) Seal(label string, value any) ([]byte, error) {
	plain, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("encode a value to seal as %s: %w", label, err)
	}
	return s.aead.Seal(nil, nil, plain, []byte(label)), nil
}

// Open undoes Seal.
func (s *Sealer) Open(label string, sealed []byte, value any) error {
	plain, err := s.aead.Open(nil, nil, sealed, []byte(label))
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, value)
}
