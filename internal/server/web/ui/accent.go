package ui

import (
	"fmt"
	"strings"

	"plaza/internal/core/colour"
	"plaza/internal/core/fault"
)

// AccentStyles overrides the accent's tokens in each place where css/ sets them. Paper keeps the light ones.
func AccentStyles(accent colour.RGB) string {
	tokens := func(p colour.Palette) string {
		return fmt.Sprintf("{ --accent: %s; --accent-hover: %s; --accent-wash: %s; --on-accent: %s; }",
			p.Accent, p.Hover, p.Wash, p.On)
	}
	return fmt.Sprintf(`:root[data-theme] %[1]s
@media screen { :root[data-theme="dark"], .always-dark, [data-immersive] .tab-bar %[2]s }
@media screen and (prefers-color-scheme: dark) { :root[data-theme=""] %[2]s }
`, tokens(accent.Light()), tokens(accent.Dark()))
}

// accentURL names the colour and the program's version, so what it serves never changes.
func (v *View) accentURL() string {
	return "/accent/" + strings.TrimPrefix(v.Site.Accent, "#") + ".css?v=" + v.Assets.version
}

func serveAccent(r *Request) error {
	digits, isCSS := strings.CutSuffix(r.PathValue("file"), ".css")
	accent, err := colour.Parse("accent", digits)
	if err != nil || !isCSS {
		return fault.ErrNotFound
	}
	return r.Send(assetTypes[".css"], CacheForever, []byte(AccentStyles(accent)))
}
