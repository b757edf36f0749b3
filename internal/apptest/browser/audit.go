//go:build e2e

package browser

import (
	"github.com/chromedp/chromedp"
)

// Audit returns the serious faults that axe-core, given as its source, finds in the
// page, and a page that is wider than its window.
func (b *Tab) Audit(what, axe string) []string {
	b.t.Helper()
	b.Do("load axe-core", chromedp.Evaluate[chromedp.Void](axe))
	b.Run(`void axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) => {
		window.faults = violations.filter(v => ["serious", "critical"].includes(v.impact))
			.map(v => v.id + " at " + v.nodes[0].target + ": " + v.nodes[0].failureSummary)
		if (document.documentElement.scrollWidth > innerWidth) faults.push("it scrolls sideways")
	})`)
	b.Until("window.faults")
	faults, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string]("faults"))
	if err != nil {
		b.t.Fatal(err)
	}
	b.Screenshot(what)
	return faults
}
