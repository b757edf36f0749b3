package oauthtest

import (
	"crypto/ed25519"
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// OIDC is an OpenID Connect provider that requires PKCE and, as some do, sends
// email_verified as a string.
func OIDC(t testing.TB) *Provider {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	p := start(t, "/authorize")
	p.mux.HandleFunc("GET /.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		p.writeJSON(w, object{
			"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
			"jwks_uri": p.URL + "/keys", "id_token_signing_alg_values_supported": []string{"EdDSA"},
			"code_challenge_methods_supported": []string{"S256"}, "userinfo_endpoint": p.URL + "/userinfo",
		})
	})
	p.mux.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		p.writeJSON(w, object{
			"keys": []object{{"kty": "OKP", "crv": "Ed25519", "x": base64.RawURLEncoding.EncodeToString(public)}},
		})
	})
	p.mux.HandleFunc("GET /userinfo", p.userInfo)
	p.mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		client, secret, _ := r.BasicAuth()
		token, grant := p.exchange(r, client, secret, true)
		if token == "" {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
		key, claims := private, jwt.MapClaims{
			"iss": p.URL, "aud": ClientID, "sub": strconv.FormatInt(p.person.ID, 10), "nonce": grant.Get("nonce"),
			"exp": time.Now().Add(time.Hour).Unix(),
		}
		if !slices.Contains([]Quirk{OnlyUserInfo, UserInfoDown, OtherUserInfo}, p.quirk) {
			maps.Copy(claims, jwt.MapClaims(p.person.claims()))
		}
		if claim, wrong := map[Quirk]string{OtherClient: "aud", OtherNonce: "nonce"}[p.quirk]; wrong {
			claims[claim] = "another"
		} else if p.quirk == NoSubject {
			delete(claims, "sub")
		} else if p.quirk == Forged {
			key = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
		}
		signed, err := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims).SignedString(key)
		if err != nil {
			t.Errorf("stand-in: %v", err)
		}
		p.secrets = append(p.secrets, signed)
		p.writeJSON(w, object{"access_token": token, "token_type": "Bearer", "id_token": signed})
	})
	return p
}

func (p *Provider) userInfo(w http.ResponseWriter, r *http.Request) {
	person, known := p.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	if !known || p.quirk == UserInfoDown {
		http.Error(w, `{"error":"invalid_token"}`, http.StatusUnauthorized)
		return
	}
	if p.quirk == OtherUserInfo {
		person.ID++
	}
	p.writeJSON(w, person.claims())
}

func (p Person) claims() object {
	return object{
		"sub": strconv.FormatInt(p.ID, 10), "preferred_username": p.Login, "name": p.Name, "email": p.Email,
		"email_verified": strconv.FormatBool(p.Verified),
	}
}
