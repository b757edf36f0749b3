package account

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"plaza/internal/core/id"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/keyring"
)

const maxAccessToken = 2048

// PublicKey verifies the access tokens that name its id.
type PublicKey struct {
	ID  string
	Key *rsa.PublicKey
}

// PublicKeys returns the keys that access tokens are signed with.
func (s *Service) PublicKeys(ctx context.Context) ([]PublicKey, error) {
	key, err := s.signer.key.Get(ctx, struct{}{})
	if err != nil {
		return nil, err
	}
	return []PublicKey{{ID: key.id, Key: &key.private.PublicKey}}, nil
}

// signer makes and checks RS256 access tokens.
type signer struct {
	issuer string
	// key is made on first use, which keeps it out of the time to start.
	key cache.Cache[struct{}, *signingKey]
	// verified spares each request the RSA, which would halve the site's speed.
	verified cache.Cache[string, grant]
}

type signingKey struct {
	id      string
	private *rsa.PrivateKey
}

// grant is what a token with a good signature says.
type grant struct {
	login   id.ID
	expires time.Time
}

type claims struct {
	jwt.RegisteredClaims

	Login id.ID `json:"sid"`
}

func newSigner(keys *keyring.Ring, caches *cache.Group, issuer string) *signer {
	s := &signer{issuer: issuer}
	s.key = cache.New(caches, cache.Spec[struct{}, *signingKey]{
		Name: "signing-key", Capacity: 10, Immutable: true,
		Load: cache.Each(func(ctx context.Context, _ struct{}) (*signingKey, error) {
			return loadSigningKey(ctx, keys)
		}),
	})
	s.verified = cache.New(caches, cache.Spec[string, grant]{
		Name: "access-tokens", Capacity: 20_000, Immutable: true, Load: s.check,
	})
	return s
}

func loadSigningKey(ctx context.Context, keys *keyring.Ring) (*signingKey, error) {
	stored, err := keys.Key(ctx, "access-token", func() ([]byte, error) {
		private, err := rsa.GenerateKey(rand.Reader, 2048)
		if err != nil {
			return nil, err
		}
		return x509.MarshalPKCS1PrivateKey(private), nil
	})
	if err != nil {
		return nil, err
	}
	private, err := x509.ParsePKCS1PrivateKey(stored.Material)
	if err != nil {
		return nil, fmt.Errorf("access-token key: %w", err)
	}
	return &signingKey{id: stored.ID, private: private}, nil
}

func (s *signer) sign(ctx context.Context, member, login id.ID, now time.Time) (string, error) {
	key, err := s.key.Get(ctx, struct{}{})
	if err != nil {
		return "", err
	}
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, claims{Login: login, RegisteredClaims: jwt.RegisteredClaims{
		Issuer: s.issuer, Subject: member.String(), ID: rand.Text(),
		IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(AccessTokenLife)),
	}})
	token.Header["kid"] = key.id
	return token.SignedString(key.private)
}

func (s *signer) verify(ctx context.Context, token string, now time.Time) (login id.ID, err error) {
	if len(token) > maxAccessToken {
		return 0, ErrLoginEnded
	}
	g, err := s.verified.Get(ctx, token)
	if err == nil && !now.Before(g.expires) {
		return 0, ErrLoginEnded
	}
	return g.login, err
}

// check leaves the expiry to verify, which has the clock. The issuer is not
// compared: the key is this site's alone, and its address may change.
func (s *signer) check(ctx context.Context, tokens []string) (map[string]grant, error) {
	key, err := s.key.Get(ctx, struct{}{})
	if err != nil {
		return nil, err
	}
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"RS256"}), jwt.WithoutClaimsValidation(),
		jwt.WithStrictDecoding())
	grants := map[string]grant{}
	for _, token := range tokens {
		var c claims
		_, err := parser.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) {
			return &key.private.PublicKey, nil
		})
		if err == nil && c.ExpiresAt != nil {
			grants[token] = grant{login: c.Login, expires: c.ExpiresAt.Time}
		}
	}
	return grants, nil
}
