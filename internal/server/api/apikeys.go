package api

import (
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
)

// NewAPIKey describes a key to make.
type NewAPIKey struct {
	Name      string     `json:"name" doc:"What it is for" example:"Nightly backup"`
	Scopes    []string   `json:"scopes" doc:"Any of read, write and admin. None implies another" example:"[\"read\"]"`
	ExpiresAt *time.Time `json:"expires_at,omitempty" doc:"Left out for a key that does not expire"`
}

// APIKey lets a program act for me.
type APIKey struct {
	ID         id.ID      `json:"id"`
	Key        string     `json:"key,omitempty" doc:"The bearer token. Only the answer that makes the key has it"`
	Name       string     `json:"name"`
	Scopes     []string   `json:"scopes"`
	CreatedAt  time.Time  `json:"created_at"`
	ExpiresAt  *time.Time `json:"expires_at" doc:"Null if it does not expire"`
	LastUsedAt *time.Time `json:"last_used_at" doc:"To within a minute. Null until it is used"`
}

func (a *API) apiKeyRoutes() {
	handle(a, forMembers("create-api-key", "POST /me/api-keys", "Make an API key").created(),
		func(ctx context.Context, _ access.Viewer, in *withBody[NewAPIKey]) (*reply[APIKey], error) {
			form := account.APIKeyForm(in.Body)
			return oneOf(apiKeyOf)(a.Accounts.CreateAPIKey(ctx, client(ctx, CaptchaProof{}), form))
		})
	handle(a, forMembers("list-api-keys", "GET /me/api-keys", "List my API keys"),
		wholeList(a.Accounts.APIKeys, apiKeyOf))
	handle(a, forMembers("revoke-api-key", "DELETE /me/api-keys/{id}", "Revoke an API key"),
		func(ctx context.Context, _ access.Viewer, in *ByID) (*none, error) {
			return &none{}, a.Accounts.RevokeAPIKey(ctx, client(ctx, CaptchaProof{}), in.id())
		})
}

func apiKeyOf(k account.APIKey) APIKey {
	return APIKey{
		ID: k.ID, Key: k.Key, Name: k.Name, Scopes: k.Scopes.Names(), CreatedAt: k.CreatedAt,
		ExpiresAt: nonZero(k.ExpiresAt), LastUsedAt: nonZero(k.LastUsedAt),
	}
}
