package oauth

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// OIDC is any OpenID Connect provider. It is discovered at each use, so the site
// starts while the provider is down.
type OIDC Client

func (o OIDC) discover(ctx context.Context, a Attempt) (*oidc.Provider, *oauth2.Config, error) {
	provider, err := oidc.NewProvider(ctx, o.URL)
	if err != nil {
		return nil, nil, fmt.Errorf("discover the OpenID provider: %w", err)
	}
	return provider, &oauth2.Config{
		ClientID: o.ID, ClientSecret: o.Secret, RedirectURL: a.ReturnURL, Endpoint: provider.Endpoint(),
		Scopes: []string{oidc.ScopeOpenID, "profile", "email"},
	}, nil
}

// Address implements Provider. One without PKCE ignores the challenge, and the nonce does its job.
func (o OIDC) Address(ctx context.Context, a Attempt) (string, error) {
	_, config, err := o.discover(withClient(ctx), a)
	if err != nil {
		return "", err
	}
	return config.AuthCodeURL(a.State, oauth2.S256ChallengeOption(a.Verifier), oidc.Nonce(nonce(a))), nil
}

func nonce(a Attempt) string { return oauth2.S256ChallengeFromVerifier("nonce " + a.Verifier) }

// Identify implements Provider.
func (o OIDC) Identify(ctx context.Context, a Attempt, code string) (Identity, error) {
	ctx = withClient(ctx)
	provider, config, err := o.discover(ctx, a)
	if err != nil {
		return Identity{}, err
	}
	token, err := config.Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return Identity{}, fmt.Errorf("exchange the code with the OpenID provider: %w", err)
	}
	raw, _ := token.Extra("id_token").(string)
	verified, err := provider.VerifierContext(ctx, &oidc.Config{ClientID: o.ID}).Verify(ctx, raw)
	if err != nil {
		return Identity{}, fmt.Errorf("verify the ID token: %w", err)
	}
	if verified.Nonce != nonce(a) || verified.Subject == "" {
		return Identity{}, errors.New("the ID token is not for this sign-in")
	}
	var claims struct {
		Name, Email string
		Login       string `json:"preferred_username"`
		Verified    any    `json:"email_verified"` // some providers send a string
	}
	if err := verified.Claims(&claims); err != nil {
		return Identity{}, fmt.Errorf("read the ID token's claims: %w", err)
	}
	// A subject is unique only at its issuer, which the operator may change.
	who := Identity{Subject: verified.Issuer + " " + verified.Subject, Name: claims.Name}
	who.Login, _, _ = strings.Cut(claims.Login, "@")
	if fmt.Sprint(claims.Verified) == "true" {
		who.Email = claims.Email
	}
	return who, nil
}
