package config

import (
	"net/url"
	"strings"
)

// Redact hides the secrets of these settings, and those of more URLs, in a text that another server or a library wrote.
func (s Settings) Redact(text string, urls ...string) string {
	secrets := []string{s.SecretKey, s.PreviousSecretKey, s.StripeKey, s.StripeWebhookSecret, s.SMSURL}
	urls = append(urls, s.DatabaseURL, s.DatabaseReplicaURL, s.RedisURL, s.NATSURL, s.OpenSearchURL, s.S3URL, s.SMTPURL)
	for _, address := range urls {
		if u, err := url.Parse(address); err == nil {
			password, _ := u.User.Password()
			secrets = append(secrets, password, url.QueryEscape(password), u.Query().Get("password"))
		}
	}
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}
