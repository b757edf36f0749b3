package account_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"plaza/internal/apptest"
)

// publishedKey finds a token's key as an outside program would.
func publishedKey(site *apptest.Site, token *jwt.Token) (*rsa.PublicKey, error) {
	set := apptest.As[struct{ Keys []map[string]string }](
		site.Visitor().At("GET", "/.well-known/jwks.json", nil).Want(200))
	for _, key := range set.Keys {
		n, nErr := base64.RawURLEncoding.DecodeString(key["n"])
		e, eErr := base64.RawURLEncoding.DecodeString(key["e"])
		if key["kid"] == token.Header["kid"] && key["kty"] == "RSA" && key["d"] == "" && nErr == nil && eErr == nil {
			return &rsa.PublicKey{N: new(big.Int).SetBytes(n), E: int(new(big.Int).SetBytes(e).Int64())}, nil
		}
	}
	return nil, fmt.Errorf("no public key %v in %v", token.Header["kid"], set)
}

func TestPublishedKeyVerifiesAnAccessToken(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Exec("DELETE FROM keys WHERE purpose = 'access-token'") // so that the site makes its own
	amy := site.Member("amy")

	_, err := jwt.Parse(amy.Tokens.Access, func(token *jwt.Token) (any, error) { return publishedKey(site, token) },
		jwt.WithValidMethods([]string{"RS256"}), jwt.WithIssuer(site.URL), jwt.WithSubject(amy.ID),
		jwt.WithExpirationRequired())
	if err != nil {
		t.Error(err)
	}
	site.Restart()
	amy.Get("/me").Want(200)
}

func TestForgedTokensAreRefused(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	genuine, parts, err := jwt.NewParser().ParseUnverified(amy.Tokens.Access, jwt.MapClaims{})
	if err != nil {
		t.Fatal(err)
	}
	public, err := publishedKey(site, genuine)
	if err != nil {
		t.Fatal(err)
	}
	foreign, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	sign := func(method jwt.SigningMethod, key any) string {
		token := jwt.NewWithClaims(method, genuine.Claims)
		token.Header["kid"] = genuine.Header["kid"]
		signed, err := token.SignedString(key)
		if err != nil {
			t.Fatal(err)
		}
		return signed
	}

	for name, token := range map[string]string{
		"no algorithm":             sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType),
		"the public key as secret": sign(jwt.SigningMethodHS256, x509.MarshalPKCS1PublicKey(public)),
		"another key":              sign(jwt.SigningMethodRS256, foreign),
		"another's claims":         parts[0] + "." + strings.Split(bob.Tokens.Access, ".")[1] + "." + parts[2],
		"no signature":             parts[0] + "." + parts[1] + ".",
		"a refresh token":          amy.Tokens.Refresh,
		"very long":                strings.Repeat("a", 30_000),
	} {
		t.Run(name, func(t *testing.T) {
			forger := amy.In(t).WithTokens(apptest.Tokens{Access: token})
			forger.Get("/me").Problem(401, "invalid_token")
			forger.Get("/posts").Problem(401, "invalid_token") // not quietly taken for a visitor
		})
	}
	amy.WithHeader("Authorization", "Basic "+amy.Tokens.Access).Get("/me").Problem(401, "invalid_token")
	refresh(amy.WithTokens(apptest.Tokens{Refresh: amy.Tokens.Access})).Problem(401, "invalid_token")
}
