package view

import (
	"crypto/sha256"
	"fmt"

	"plaza/internal/core/id"
)

// DrawAvatar returns a small face as SVG, always the same for one member.
func DrawAvatar(member id.ID) []byte {
	seed := sha256.Sum256([]byte(member.String()))
	within := func(i, low, high int) int { return low + int(seed[i])*(high-low+1)/256 }

	hue := within(0, 0, 359)
	mouths := [...]string{
		`<path d="M26 40q6 6 12 0" fill="none"/>`,
		`<path d="M26 39h12a6 6 0 0 1-12 0z"/>`,
		`<path d="M28 41q5 3 9-2" fill="none"/>`,
		`<path d="M24 39q8 9 16 0" fill="none"/>`,
	}
	apart := within(1, 6, 10)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64">`+
		`<rect width="64" height="64" fill="hsl(%d 55%% 52%%)"/>`+
		`<g transform="translate(%d %d) rotate(%d 32 36)">`+
		`<rect x="8" y="12" width="48" height="60" rx="%d" fill="hsl(%d 85%% 84%%)"/>`+
		`<g fill="#33241f" stroke="#33241f" stroke-width="2.2" stroke-linecap="round" stroke-linejoin="round">`+
		`<circle cx="%d" cy="31" r="1.5"/><circle cx="%d" cy="31" r="1.5"/>%s</g></g></svg>`,
		hue, within(2, -4, 4), within(3, -1, 4), within(4, -16, 16), within(5, 15, 24), (hue+within(6, -70, 70)+360)%360,
		32-apart, 32+apart, mouths[int(seed[7])%len(mouths)])
}
