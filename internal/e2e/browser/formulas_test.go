//go:build e2e

package browser_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
)

func TestBrowserLaysOutFormulasWithTheSitesFont(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	wide := strings.Repeat("x_i + ", 40) + "y"
	plain := amy.Publish("Words", apptest.JSON{"body": "No formula."})
	p := amy.Publish("Formulas", apptest.JSON{"body": "Inline $" + wide + "$.\n\n$$\n" + wide + "\n$$\n\n" +
		"$$\n\\begin{pmatrix} a \\\\ b \\\\ c \\end{pmatrix} \\tag{1}\n$$\n\n" +
		"$$" + wide + "\\tag{2}$$\n\n" + strings.Repeat("|63 MB", 12) + "\n" + strings.Repeat("|-", 12)})
	const fonts = `performance.getEntriesByType("resource").filter((r) => r.name.endsWith(".otf")).length`
	tab := browser.Open(t, site)
	tab.Resize(390, 800)

	tab.Go("/p/" + plain.ID)
	tab.Until(`document.fonts.status === "loaded" && ` + fonts + ` === 0`)

	tab.Go("/p/" + p.ID)
	tab.Until(`document.fonts.status === "loaded" && ` + fonts + ` === 1`)
	tab.Until(`document.documentElement.scrollWidth <= 390`)
	tab.Until(`[...document.querySelectorAll("math")].filter((m) => m.scrollWidth > m.clientWidth).length === 3`)
	tab.Run(`window.box = (selector) => document.querySelector(selector).getBoundingClientRect()`)
	tab.Until(`box(".tex-tagged mo").height > 0.8 * box(".tex-tagged mtable").height`)
	tab.Until(`box(".prose").right - box(".tex-tag mtext").right < 8`)
	tab.Screenshot("formulas")

	// The full stop is beside its formula, a cell is on one line, and the tag of a wide formula is in view.
	tab.Until(`box("span.nowrap").right > box("span.nowrap math").right && box("span.nowrap").right <= 390`)
	tab.Until(`box(".prose th").height < 50`)
	tab.Until(`box("[data-pins-tag] .tex-tag mtext").right <= box(".prose").right`)

	tab.Counts(`.prose [data-more="right"][tabindex="0"]`, 4)
	tab.Run(`document.querySelector("math[display]").focus()`)
	tab.Press(kb.ArrowRight)
	tab.Counts(`math[data-more="left right"]`, 1)

	tab.ShowAsPrinted()
	tab.Until(`[...document.querySelectorAll(".prose :is(mi, mtext, th)")].every((part) =>
		part.getBoundingClientRect().right <= box(".prose").right + 1)`)
}
