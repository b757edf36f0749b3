package people

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/server/web/ui"
)

// serveDrawing serves what is drawn from a member's id alone.
func serveDrawing(draw func(member id.ID) []byte) ui.Handler {
	return func(r *ui.Request) error {
		name, isSVG := strings.CutSuffix(r.PathValue("file"), ".svg")
		member := id.OrNone(name)
		if !isSVG || member == 0 {
			return fault.ErrNotFound
		}
		return r.Send("image/svg+xml", ui.CacheForever, draw(member))
	}
}

// Deep backgrounds and light faces, chosen so that any two go together.
var (
	backgrounds = [...]string{
		"#d9622b", "#2a8a83", "#3d6fb6", "#c2456b", "#d99a22", "#5c8a3c", "#7a5bb0", "#34506b", "#b5483a", "#2f93b8",
		"#8a6248",
	}
	faces  = [...]string{"#ffe2bf", "#ffd2c9", "#fff0b3", "#d7f0e0", "#d9e8ff", "#f3ddf7", "#fdf3e7"}
	mouths = [...]string{
		`<path d="M26 40q6 6 12 0" fill="none"/>`,
		`<path d="M26 39h12a6 6 0 0 1-12 0z"/>`,
		`<path d="M28 41q5 3 9-2" fill="none"/>`,
		`<path d="M24 39q8 9 16 0" fill="none"/>`,
	}
)

// traits are the choices in a member's pictures, always the same for one member.
type traits [sha256.Size]byte

func traitsOf(member id.ID) traits { return sha256.Sum256([]byte(member.String())) }

func (t traits) within(i, low, high int) int { return low + int(t[i])%(high-low+1) }

func (t traits) background() string { return backgrounds[int(t[0])%len(backgrounds)] }

func (t traits) face() string { return faces[int(t[1])%len(faces)] }

// drawAvatar returns a member's generated face as SVG.
func drawAvatar(member id.ID) []byte {
	t := traitsOf(member)
	apart := t.within(2, 6, 10)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64">`+
		`<rect width="64" height="64" fill="%s"/>`+
		`<g transform="translate(%d %d) rotate(%d 32 36)">`+
		`<rect x="10" y="13" width="44" height="60" rx="%d" fill="%s"/>`+
		`<g fill="#33241f" stroke="#33241f" stroke-width="2.2" stroke-linecap="round" stroke-linejoin="round">`+
		`<circle cx="%d" cy="31" r="1.5"/><circle cx="%d" cy="31" r="1.5"/>%s</g></g></svg>`,
		t.background(), t.within(3, -4, 4), t.within(4, -1, 4), t.within(5, -16, 16), t.within(6, 14, 22), t.face(),
		32-apart, 32+apart, mouths[int(t[7])%len(mouths)])
}

// drawBanner returns hills under a sun, in the colours of a member's avatar.
func drawBanner(member id.ID) []byte {
	t := traitsOf(member)
	return fmt.Appendf(nil,
		`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 120" preserveAspectRatio="xMidYMid slice">`+
			`<rect width="700" height="120" fill="%s"/><g fill="%s"><circle cx="%d" cy="%d" r="22" opacity=".85"/>`+
			`<path d="M0 120V%dQ120 %d 300 78T700 %dV120z" opacity=".22"/>`+
			`<path d="M0 120V%dQ220 %d 420 96T700 %dV120z" opacity=".3"/></g></svg>`,
		t.background(), t.face(), t.within(8, 380, 520), t.within(9, 32, 46),
		t.within(10, 55, 90), t.within(11, 20, 60), t.within(12, 45, 80), t.within(13, 85, 105), t.within(14, 105, 135),
		t.within(15, 75, 105))
}
