//go:build e2e

package browser_test

import (
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
)

func TestBrowserLaysOutFormulasWithTheSitesFont(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	wide := strings.Repeat("x_i + ", 40) + "y"
	plain := amy.Publish("Words", apptest.JSON{"body": "No formula."})
	p := amy.Publish("Formulas", apptest.JSON{"body": "Inline $" + wide + "$.\n\n$$\n" + wide + "\n$$\n\n" +
		"$$\n\\begin{pmatrix} a \\\\ b \\\\ c \\end{pmatrix} \\tag{1}\n$$"})
	const fonts = `performance.getEntriesByType("resource").filter((r) => r.name.endsWith(".otf")).length`
	tab := browser.Open(t, site)
	tab.Resize(390, 800)

	tab.Go("/p/" + plain.ID)
	tab.Until(`document.fonts.status === "loaded" && ` + fonts + ` === 0`)

	tab.Go("/p/" + p.ID)
	tab.Until(`document.fonts.status === "loaded" && ` + fonts + ` === 1`)
	tab.Until(`document.documentElement.scrollWidth <= 390`)
	tab.Until(`[...document.querySelectorAll("math")].filter((m) => m.scrollWidth > m.clientWidth).length === 2`)
	tab.Run(`window.box = (selector) => document.querySelector(selector).getBoundingClientRect()`)
	tab.Until(`box(".tex-tagged mo").height > 0.8 * box(".tex-tagged mtable").height`)
	tab.Until(`box(".prose").right - box(".tex-tag mtext").right < 8`)
	tab.Screenshot("formulas")
}
