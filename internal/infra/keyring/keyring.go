// Package keyring keeps the site's keys in SQL, so that every node
// has them. With a site secret they are stored encrypted.
package keyring

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"plaza/internal/infra/db"
	"plaza/internal/infra/keyring/internal/store"
)

// Errors about the site secret.
var (
	ErrSecretMissing = errors.New("this site's keys are encrypted; set PLAZA_SECRET_KEY to the value it had before")
	ErrSecretWrong   = errors.New("PLAZA_SECRET_KEY is not the value that this site's keys were encrypted with")
)

// Key is key material and the public id that names it.
type Key struct {
	ID       string
	Material []byte
}

// Ring hands out keys by purpose.
type Ring struct {
	db     *db.DB
	cipher cipher.AEAD // nil without a secret
}

// Open checks the secret against the stored keys. Of those that were stored before there was one, it encrypts the
// lasting keys and drops the signing keys, which earlier copies of the database hold in the clear.
func Open(ctx context.Context, database *db.DB, secret string) (*Ring, error) {
	r, err := newRing(database, secret)
	if err != nil {
		return nil, err
	}
	keys, err := store.New(database).AllKeys(ctx)
	if err != nil {
		return nil, fmt.Errorf("read all keys: %w", err)
	}
	var plain []store.AllKeysRow
	for _, key := range keys {
		if _, err := r.open(stored(key)); err != nil {
			return nil, err
		}
		if r.cipher != nil && !key.Encrypted {
			plain = append(plain, key)
		}
	}
	if len(plain) == 0 {
		return r, nil
	}
	err = database.Write(ctx, func(tx *db.Tx) error { return r.protect(ctx, store.New(tx), plain) })
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Ring) protect(ctx context.Context, q *store.Queries, plain []store.AllKeysRow) (err error) {
	for _, key := range plain {
		if isPermanent(key.Purpose) {
			err = q.EncryptKey(ctx, store.EncryptKeyParams{KeyID: key.KeyID, Material: r.seal(key.KeyID, key.Material)})
		} else {
			err = q.DeleteKey(ctx, key.KeyID)
		}
		if err != nil {
			return fmt.Errorf("put the %s key under the secret: %w", key.Purpose, err)
		}
	}
	return nil
}

func newRing(database *db.DB, secret string) (r *Ring, err error) {
	r = &Ring{db: database}
	if secret != "" {
		r.cipher, err = newCipher(secret)
	}
	return r, err
}

// Key returns the key for a purpose, calling generate if there is none yet.
// Nodes that race to make it all end up with the same one.
func (r *Ring) Key(ctx context.Context, purpose string, generate func() ([]byte, error)) (Key, error) {
	row, err := store.New(r.db).NewestKey(ctx, purpose)
	if db.IsAbsent(err) {
		if err := r.create(ctx, purpose, generate); err != nil {
			return Key{}, fmt.Errorf("create the %s key: %w", purpose, err)
		}
		row, err = store.New(r.db).NewestKey(ctx, purpose)
	}
	if err != nil {
		return Key{}, fmt.Errorf("%s key: %w", purpose, err)
	}
	return r.open(row)
}

// Random generates a symmetric key of 32 bytes.
func Random() ([]byte, error) {
	key := make([]byte, 32)
	_, err := rand.Read(key)
	return key, err
}

func (r *Ring) create(ctx context.Context, purpose string, generate func() ([]byte, error)) error {
	material, err := generate()
	if err != nil {
		return err
	}
	keyID := rand.Text()
	key := store.InsertFirstKeyParams{
		Purpose: purpose, KeyID: keyID, Material: r.seal(keyID, material), Encrypted: r.cipher != nil,
	}
	return r.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).InsertFirstKey(ctx, key) })
}

func (r *Ring) seal(keyID string, material []byte) []byte {
	if r.cipher == nil {
		return material
	}
	return r.cipher.Seal(nil, nil, material, []byte(keyID))
}

func (r *Ring) open(row store.NewestKeyRow) (Key, error) {
	if !row.Encrypted {
		return Key{ID: row.KeyID, Material: row.Material}, nil
	}
	if r.cipher == nil {
		return Key{}, ErrSecretMissing
	}
	material, err := r.cipher.Open(nil, nil, row.Material, []byte(row.KeyID))
	if err != nil {
		return Key{}, ErrSecretWrong
	}
	return Key{ID: row.KeyID, Material: material}, nil
}

func newCipher(secret string) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "plaza keyring", 32)
	if err != nil {
		return nil, err
	}
	return newGCM(key)
}

func newGCM(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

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
