package oauth

import (
	"cmp"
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
	var claims profile
	if err := verified.Claims(&claims); err != nil {
		return Identity{}, fmt.Errorf("read the ID token's claims: %w", err)
	}
	// A subject is unique only at its issuer, which the operator may change.
	who := Identity{Subject: verified.Issuer + " " + verified.Subject}
	claims.complete(&who)
	if (who.Email == "" || who.Name == "" || who.Login == "") && provider.UserInfoEndpoint() != "" {
		more, err := userInfo(ctx, provider, token, verified.Subject)
		more.complete(&who)
		if claims.Email == "" || claims.Verified == nil {
			who.ProfileErr = err
		}
	}
	return who, nil
}

// profile is the claims about a person, which a provider may put in the ID token, in UserInfo or in both.
type profile struct {
	Name, Email string
	Login       string `json:"preferred_username"`
	Verified    any    `json:"email_verified"` // some providers send a string
}

// complete fills in what is not known yet. An address counts only with the verification that came beside it.
func (p profile) complete(who *Identity) {
	login, _, _ := strings.Cut(p.Login, "@")
	who.Login, who.Name = cmp.Or(who.Login, login), cmp.Or(who.Name, p.Name)
	if who.Email == "" && fmt.Sprint(p.Verified) == "true" {
		who.Email = p.Email
	}
}

func userInfo(ctx context.Context, provider *oidc.Provider, token *oauth2.Token, subject string) (profile, error) {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return profile{}, fmt.Errorf("ask the OpenID provider for UserInfo: %w", err)
	}
	if info.Subject != subject { // OpenID Connect Core, 5.3.2
		return profile{}, errors.New("the provider's UserInfo is about someone else")
	}
	var claims profile
	if err := info.Claims(&claims); err != nil {
		return profile{}, fmt.Errorf("read UserInfo's claims: %w", err)
	}
	return claims, nil
}
