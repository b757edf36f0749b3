package apptest

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"sync"

	"golang.org/x/crypto/argon2"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/infra/db"
	"plaza/internal/infra/keyring"
)

// Password is that of every member whom this package makes.
const Password = "correct horse battery"

// Visitor returns a client that is not signed in.
func (s *Site) Visitor() *Client { return &Client{site: s, t: s.t} }

// Member makes an account, whose email is name@example.com, and signs it in.
func (s *Site) Member(name string) *Client {
	s.t.Helper()
	return s.createMembers("member", name)[0]
}

// Admin is Member for an admin.
func (s *Site) Admin(name string) *Client {
	s.t.Helper()
	return s.createMembers("admin", name)[0]
}

// Crowd makes n members and signs them in.
func (s *Site) Crowd(n int) []*Client {
	s.t.Helper()
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("member%d", s.serial.Add(1))
	}
	return s.createMembers("member", names...)
}

// createMembers writes the accounts itself, with a password hash of the lowest cost.
// Signing up would spend most of the suite's time in Argon2.
func (s *Site) createMembers(role string, names ...string) []*Client {
	s.t.Helper()
	ctx := context.Background()
	salt, encode := []byte("not a secret"), base64.RawStdEncoding.EncodeToString
	hash := "$argon2id$v=19$m=8,t=1,p=1$" + encode(salt) + "$" +
		encode(argon2.IDKey([]byte(Password), salt, 1, 8, 1, 32))
	ids := make([]id.ID, len(names))
	err := s.DB.Write(ctx, func(tx *db.Tx) error {
		for i, name := range names {
			ids[i] = tx.NewID()
			_, err := tx.ExecContext(ctx, `
				INSERT INTO members (id, username, display_name, username_key, email, email_key, password_hash, role,
					created_at)
				VALUES ($1, $2, $2, $3, $4, $4, $5, $6, $7)`,
				ids[i], name, text.Fold(name), text.Fold(name)+"@example.com", hash, role, tx.Now())
			if err != nil {
				return err
			}
			if err := s.Outbox.Emit(ctx, tx, event.MemberChanged{Member: ids[i]}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		s.t.Errorf("make %v: %v", names, err)
	}
	s.Caches.Flush()

	clients := make([]*Client, len(names))
	for i, name := range names {
		clients[i] = (&Client{site: s, t: s.t, Name: name, ID: ids[i].String()}).SignIn()
	}
	return clients
}

// SignIn returns a client with a new login of the same member.
func (c *Client) SignIn() *Client {
	c.t.Helper()
	return c.WithTokens(As[Tokens](c.Do("POST", "/auth/login", JSON{"login": c.Name, "password": Password}).
		Want(http.StatusOK)))
}

// SignInRestricted is SignIn for a banned member.
func (c *Client) SignInRestricted() *Client {
	c.t.Helper()
	given := JSON{"login": c.Name, "password": Password, "restricted": true}
	return c.WithTokens(As[Tokens](c.Do("POST", "/auth/login", given).Want(http.StatusOK)))
}

// Anonymous returns a visitor to the same site.
func (c *Client) Anonymous() *Client { return c.site.Visitor().In(c.t) }

// Browser returns a client of the same member, or a visitor, that has cookies
// instead of tokens and asks for pages instead of the API.
func (c *Client) Browser() *Client {
	c.t.Helper()
	jar, err := cookiejar.New(nil)
	if err != nil {
		c.t.Error(err)
	}
	b := c.WithTokens(Tokens{})
	b.jar = jar
	if b.Name != "" {
		b.Do("POST", "/signin", url.Values{"login": {b.Name}, "password": {Password}}).Want(http.StatusSeeOther)
	}
	return b
}

var signingKey = sync.OnceValues(func() ([]byte, error) {
	key, err := rsa.GenerateKey(rand.Reader, 1024) // a site's own has 2,048 bits, and signs more slowly
	if err != nil {
		return nil, err
	}
	return x509.MarshalPKCS1PrivateKey(key), nil
})

// shareSigningKey spares each site the making of an RSA key of its own.
func (s *Site) shareSigningKey() {
	s.t.Helper()
	keys, err := keyring.Open(s.t.Context(), s.DB, s.config.SecretKey)
	if err == nil {
		_, err = keys.Key(s.t.Context(), "access-token", signingKey)
	}
	if err != nil {
		s.t.Fatalf("store the signing key: %v", err)
	}
}
