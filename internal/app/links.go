package app

import (
	"errors"
	"fmt"

	"plaza/internal/feature/link"
)

// LinkSettings concern short links.
type LinkSettings struct {
	ShortURL       string   `env:"PLAZA_SHORT_URL" placeholder:"URL" help:"Serve short links at the root of this other domain."`
	BlockedDomains []string `env:"PLAZA_BLOCKED_DOMAINS" placeholder:"DOMAIN" help:"Domains to which no short link may lead."`
	CountryHeader  string   `env:"PLAZA_COUNTRY_HEADER" placeholder:"NAME" help:"The header in which a trusted proxy names the client's country."`
}

// nameSetting says which setting the link service has refused.
func nameSetting(err error) error {
	if errors.Is(err, link.ErrShortURL) {
		return fmt.Errorf("PLAZA_SHORT_URL: %w", err)
	}
	return fmt.Errorf("PLAZA_BLOCKED_DOMAINS: %w", err)
}
