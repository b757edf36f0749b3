package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"golang.org/x/oauth2"
)

// GitHub is github.com, or an Enterprise Server at URL.
type GitHub Client

func (g GitHub) config(a Attempt) *oauth2.Config {
	site := cmp.Or(g.URL, "https://github.com")
	return &oauth2.Config{
		ClientID: g.ID, ClientSecret: g.Secret, RedirectURL: a.ReturnURL, Scopes: []string{"user:email"},
		// Left to guess the style, the library would send a failed exchange twice.
		Endpoint: oauth2.Endpoint{
			AuthURL: site + "/login/oauth/authorize", TokenURL: site + "/login/oauth/access_token",
			AuthStyle: oauth2.AuthStyleInParams,
		},
	}
}

// Address implements Provider.
func (g GitHub) Address(_ context.Context, a Attempt) (string, error) {
	return g.config(a).AuthCodeURL(a.State, oauth2.S256ChallengeOption(a.Verifier)), nil
}

// Identify implements Provider.
func (g GitHub) Identify(ctx context.Context, a Attempt, code string) (Identity, error) {
	token, err := g.config(a).Exchange(withClient(ctx), code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return Identity{}, fmt.Errorf("exchange the code with GitHub: %w", err)
	}
	api := "https://api.github.com"
	if g.URL != "" {
		api = g.URL + "/api/v3"
	}
	var user struct {
		ID          int64
		Login, Name string
	}
	if err := getJSON(ctx, api+"/user", token.AccessToken, &user); err != nil {
		return Identity{}, fmt.Errorf("ask GitHub for the user: %w", err)
	}
	if user.ID == 0 {
		return Identity{}, errors.New("GitHub named no user")
	}
	// The profile's own address may be missing, and is not known to be verified.
	var emails []struct {
		Email             string
		Primary, Verified bool
	}
	if err := getJSON(ctx, api+"/user/emails", token.AccessToken, &emails); err != nil {
		return Identity{}, fmt.Errorf("ask GitHub for the email addresses: %w", err)
	}
	who := Identity{Subject: strconv.FormatInt(user.ID, 10), Login: user.Login, Name: user.Name}
	for _, each := range emails {
		if each.Primary && each.Verified {
			who.Email = each.Email
		}
	}
	return who, nil
}
