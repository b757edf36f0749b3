package ui

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"plaza/internal/core/lang"
	"plaza/internal/feature/account"
	"plaza/internal/server"
)

const (
	languageCookie = "plaza_language"
	themeCookie    = "plaza_theme"
	noticeCookie   = "plaza_notice" // names a message for the next page to show once

	preferenceLife = 365 * 24 * time.Hour

	// Parsing Accept-Language takes a twentieth of a cached page's time, so its usual values are remembered.
	maxRememberedTags   = 128
	languageMemoryBytes = 256 << 10
)

func cookieValue(r *http.Request, name string) string {
	cookie, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// Cookie returns a cookie's value, or "".
func (r *Request) Cookie(name string) string { return cookieValue(r.HTTP, name) }

// SetCookie sets a cookie, or removes it if the value is empty.
func (r *Request) SetCookie(name, value string, life time.Duration) {
	http.SetCookie(r.W, r.newCookie(name, value, life))
	if name == server.LoginCookie && value == "" {
		r.W.Header().Set("Clear-Site-Data", `"cache"`) // it holds the private pictures that the member saw
	}
}

func (r *Request) newCookie(name, value string, life time.Duration) *http.Cookie {
	cookie := &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(r.BaseURL, "https:"),
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	return cookie
}

// Language returns the language that the reader chose, or else the one that their browser prefers.
func (r *Request) Language() *lang.Language {
	if chosen := r.router.features.Strings.Find(r.Cookie(languageCookie)); chosen != nil {
		return chosen
	}
	return r.LanguageFor(r.HTTP.Header.Get("Accept-Language"))
}

// LanguageFor returns the site's language that is nearest to some tags.
func (r *Request) LanguageFor(tags string) *lang.Language {
	catalog := r.router.features.Strings
	if len(tags) > maxRememberedTags {
		return catalog.Match(tags)
	}
	code, _ := r.router.languages.Get(tags, func() (string, error) { return catalog.Match(tags).Code, nil })
	return catalog.Find(code)
}

// SetLanguage chooses the language of this browser's next pages.
func (r *Request) SetLanguage(code string) { r.SetCookie(languageCookie, code, preferenceLife) }

// savePreferences sets the theme for this browser, and the language for the account too.
func savePreferences(r *Request) error {
	if r.Form.Has("theme") {
		r.SetCookie(themeCookie, ParseTheme(r.Form.Get("theme")), preferenceLife)
	}
	if language := r.router.features.Strings.Find(r.Form.Get("language")); language != nil {
		r.SetLanguage(language.Code)
		if r.Viewer.SignedIn() {
			change := account.ProfileChange{Language: &language.Code}
			if _, err := r.router.features.Accounts.EditProfile(r.Ctx, r.Viewer, change); err != nil {
				return fmt.Errorf("save the language: %w", err)
			}
		}
	}
	return r.Redirect(r.Next("/"), "")
}

// ParseTheme returns "light", "dark", or "" for following the system.
func ParseTheme(name string) string {
	if name == "light" || name == "dark" {
		return name
	}
	return ""
}
