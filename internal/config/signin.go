package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"

	"plaza/internal/feature/account"
	"plaza/internal/infra/oauth"
)

// SignInSettings say how members are reached, and how they can prove who they are.
type SignInSettings struct {
	Captcha    string `env:"PLAZA_CAPTCHA" enum:"auto,always,off" default:"auto" help:"When to ask for a captcha: ${enum}."`
	SMSURL     string `name:"sms-url" env:"PLAZA_SMS_URL" placeholder:"URL" help:"Post text messages to this webhook, and let phone numbers sign up."`
	SMSURLFile string `name:"sms-url-file" env:"PLAZA_SMS_URL_FILE" placeholder:"FILE" help:"Read the SMS URL from a file."`

	GitHub   ProviderSettings `embed:"" prefix:"github-" envprefix:"PLAZA_GITHUB_"`
	QQ       ProviderSettings `embed:"" prefix:"qq-" envprefix:"PLAZA_QQ_"`
	OIDC     ProviderSettings `embed:"" prefix:"oidc-" envprefix:"PLAZA_OIDC_"`
	OIDCName string           `name:"oidc-name" env:"PLAZA_OIDC_NAME" placeholder:"NAME" help:"What the OpenID Connect button says (default: SSO)."`
}

// ProviderSettings are the site's registration with a sign-in provider.
type ProviderSettings struct {
	ClientID         string `env:"CLIENT_ID" placeholder:"ID" help:"Offer sign-in through this provider."`
	ClientSecret     string `env:"CLIENT_SECRET" placeholder:"SECRET" help:"The secret of that registration."`
	ClientSecretFile string `env:"CLIENT_SECRET_FILE" placeholder:"FILE" help:"Read that secret from a file."`
	URL              string `env:"URL" placeholder:"URL" help:"The provider's address; for OpenID Connect, its issuer."`
}

func (p ProviderSettings) client(prefix string, needsURL bool) (client oauth.Client, err error) {
	err = ReadSecret(prefix+"CLIENT_SECRET", &p.ClientSecret, &p.ClientSecretFile)
	if err != nil || p == (ProviderSettings{}) {
		return client, err
	}
	if p.ClientID == "" || p.ClientSecret == "" {
		return client, fmt.Errorf("set both %sCLIENT_ID and %[1]sCLIENT_SECRET, or neither", prefix)
	}
	if u, err := url.Parse(p.URL); (needsURL || p.URL != "") && (err != nil || u.Host == "") {
		return client, fmt.Errorf("%sURL must be like https://id.example.com", prefix)
	}
	return oauth.Client{ID: p.ClientID, Secret: p.ClientSecret, URL: p.URL}, nil
}

// Providers returns the sign-in providers that are set up, or all that is wrong with their settings.
func (s SignInSettings) Providers() (all []account.Provider, err error) {
	gitHub, gitHubErr := s.GitHub.client("PLAZA_GITHUB_", false)
	qq, qqErr := s.QQ.client("PLAZA_QQ_", false)
	oidc, oidcErr := s.OIDC.client("PLAZA_OIDC_", true)
	if gitHub.ID != "" {
		all = append(all, account.Provider{Name: "github", Label: "GitHub", Provider: oauth.GitHub(gitHub)})
	}
	if qq.ID != "" {
		all = append(all, account.Provider{Name: "qq", Label: "QQ", Provider: oauth.QQ(qq)})
	}
	if oidc.ID != "" {
		all = append(all, account.Provider{Name: "oidc", Label: cmp.Or(s.OIDCName, "SSO"), Provider: oauth.OIDC(oidc)})
	}
	return all, errors.Join(gitHubErr, qqErr, oidcErr)
}
