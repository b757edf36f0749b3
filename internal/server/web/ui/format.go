package ui

import (
	"fmt"
	"strconv"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/a-h/templ"
	"golang.org/x/text/currency"

	"plaza/internal/core/money"
	"plaza/internal/core/when"
	"plaza/internal/feature/account"
	"plaza/internal/feature/post"
	"plaza/internal/feature/tier"
)

func IsDeleted(m *account.Member) bool { return m == nil || m.Deleted }

func (v *View) NameOf(m *account.Member) string {
	if IsDeleted(m) {
		return v.T("moderation.deleted_member")
	}
	return m.DisplayName
}

// HandleOf names a member within a sentence.
func (v *View) HandleOf(m *account.Member) string {
	if IsDeleted(m) {
		return v.NameOf(m)
	}
	return "@" + m.Username
}

func First[T any](n int, all []T) []T { return all[:min(n, len(all))] }

const Day = 24 * time.Hour

// Duration writes a length of time in the largest unit that it is a whole number of.
func (v *View) Duration(d time.Duration) string {
	switch {
	case d%Day == 0:
		return v.Count("span.days", int64(d/Day))
	case d%time.Hour == 0:
		return v.Count("span.hours", int64(d/time.Hour))
	case d%time.Minute == 0:
		return v.Count("span.minutes", int64(d/time.Minute))
	}
	return v.Count("span.seconds", int64(d/time.Second))
}

// InZone writes a time on a zone's clocks, and names the zone.
func (v *View) InZone(t time.Time, name string) string {
	zone, err := when.Zone(name)
	if err != nil {
		zone = time.UTC
	}
	return v.Date("time.moment_layout", t.In(zone)) + " (" + zone.String() + ")"
}

// Grouped writes a number with its thousands apart.
func (v *View) Grouped(n int64) string { return v.Format(n) }

// AtLatest reports whether the page lists the newest posts, as a visitor's home does.
func (v *View) AtLatest() bool {
	return v.Path == "/latest" || v.Path == "/" && v.Me == nil
}

func (v *View) atHome() bool {
	return v.AtLatest() || v.Path == "/" || v.Path == "/hot" || v.Path == "/following" || v.Under("/sections")
}

// SectionName is in English for every language but Chinese, since a section stores only those two names.
func (v *View) SectionName(slug string) string {
	if v.Code == "zh" {
		return v.section(slug).NameZh
	}
	return v.section(slug).NameEn
}

func (v *View) section(slug string) post.Section {
	for _, s := range v.Sections {
		if s.Slug == slug {
			return s
		}
	}
	return post.Section{Slug: slug, NameEn: slug, NameZh: slug}
}

func (v *View) TitleOf(p *post.Post) string {
	if p.Title == "" {
		return v.T("post.untitled")
	}
	return p.Title
}

// recent is how long a time is shown as its age, which is the same in every
// zone. Older ones are dates, which a script puts into the reader's zone.
const recent = 30 * 24 * time.Hour

func (v *View) age(t time.Time) string {
	switch d := v.Now.Sub(t); {
	case d < time.Minute:
		return v.T("time.now")
	case d < time.Hour:
		return v.Count("time.minutes", int64(d/time.Minute))
	case d < 24*time.Hour:
		return v.Count("time.hours", int64(d/time.Hour))
	case d < recent:
		return v.Count("time.days", int64(d/(24*time.Hour)))
	}
	return v.Date("time.date_layout", t)
}

// Space returns what stands between two phrases: a space, except between Chinese characters.
func Space(before, after string) string {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	if unicode.Is(unicode.Han, last) && unicode.Is(unicode.Han, first) {
		return ""
	}
	return " "
}

func Number(n int64) string { return strconv.FormatInt(n, 10) }

// CountText leaves out a zero, which beside an icon would only discourage.
func CountText(n int64) string {
	if n == 0 {
		return ""
	}
	return Number(n)
}

// BadgeCount is CountText for a badge, which has little room.
func BadgeCount(n int64) string {
	if n > 99 {
		return "99+"
	}
	return CountText(n)
}

// ToggleValue is the value that a toggle's button sends.
func ToggleValue(on bool) string {
	if on {
		return "0"
	}
	return "1"
}

// Current marks the link to the page that is shown.
func Current(is bool) templ.OrderedAttributes {
	if !is {
		return nil
	}
	return templ.OrderedAttributes{{Key: "aria-current", Value: "page"}}
}

// Money writes money with the symbol that the reader knows its currency by.
func (v *View) Money(m money.Money) string {
	if m.Amount < 0 {
		return "−" + v.Money(money.Money{Amount: -m.Amount, Currency: m.Currency})
	}
	unit, err := currency.ParseISO(m.Currency)
	if err != nil {
		return m.String()
	}
	symbol := v.Format(currency.Symbol(unit))
	if symbol == m.Currency {
		symbol += "\u00a0"
	}
	if money.Decimals(m.Currency) == 0 {
		return symbol + v.Format(m.Amount)
	}
	return symbol + v.Format(m.Amount/100) + fmt.Sprintf(".%02d", m.Amount%100)
}

// TierName tells a tier from others of its name: "Supporter · $5.00 a month".
func (v *View) TierName(t *tier.Tier) string { return t.Name + " · " + v.PricePer(t) }

// PricePer writes a tier's price with its period: "$5.00 a month".
func (v *View) PricePer(t *tier.Tier) string {
	return v.Money(t.Price) + " " + v.T("tier.per_"+string(t.Period))
}
