//go:build e2e

package browser_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
)

// inReach waits until a press on the middle of each element would hit it.
func inReach(tab *browser.Tab, selector string) {
	tab.Until(fmt.Sprintf(`[...document.querySelectorAll(%q)].every((element) => {
		const {x, y, width, height} = element.getBoundingClientRect();
		return width >= 24 && element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
	})`, selector))
}

func withCtrl(tab *browser.Tab, key string) {
	tab.Do("press Ctrl+"+key, chromedp.KeyEvent(key, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
}

// paste does what the browser does with a clipboard that holds both forms.
func paste(tab *browser.Tab, html, plain string) {
	tab.Run(fmt.Sprintf(`{
		const clipboardData = new DataTransfer();
		clipboardData.setData("text/html", %q);
		clipboardData.setData("text/plain", %q);
		body.focus();
		if (body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}))) {
			document.execCommand("insertText", false, clipboardData.getData("text/plain"));
		}
	}`, html, plain))
}

func TestBrowserEditorHelpsWithTypingAndKeepsUndo(t *testing.T) {
	site := apptest.Start(t)
	site.Member("amy")
	site.Member("bobby").Publish("Tents", apptest.JSON{"tags": []string{"Camping"}})
	site.Drain()
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	openEditor(tab, "/write")
	empty := func() { tab.Run(`body.focus(); body.select(); document.execCommand("delete")`) }

	tab.Type("#body", "1. a"+kb.Enter+kb.Tab+"b"+kb.Enter+kb.Enter+"c"+kb.Enter+kb.Enter+"d")
	holdsText(tab, "#body", "1. a\n   1. b\n2. c\n\nd")
	empty()
	tab.Type("#body", "word")
	tab.Run("body.select()")
	withCtrl(tab, "b")
	withCtrl(tab, "i")
	withCtrl(tab, "b")
	holdsText(tab, "#body", "*word*")
	tab.Run(`document.execCommand("undo")`)
	holdsText(tab, "#body", "***word***")

	for keys, want := range map[string]string{
		"b w b": "a **w** rest", "i w i": "a *w* rest", "e w e": "a `w` rest", "k w k u k": "a [w](u) rest",
		"b i w b i": "a ***w*** rest", "b w i u i b": "a **w*u*** rest", "b b w": "a w rest",
	} {
		empty()
		tab.Press("a ")
		for key := range strings.FieldsSeq(keys) {
			if key == "w" || key == "u" {
				tab.Press(key)
			} else {
				withCtrl(tab, key)
			}
		}
		tab.Press(" rest")
		holdsText(tab, "#body", want)
	}

	empty()
	tab.Type("#body", "Hi @bo")
	tab.Shows("#editor-mentions [aria-selected=true]", "bobby")
	tab.Press(kb.Enter)
	holdsText(tab, "#body", "Hi @bobby ")
	paste(tab, "<h2>Plan</h2><p>Go <b>now</b></p>", "Plan\nGo now")
	holdsText(tab, "#body", "Hi @bobby \n\n## Plan\n\nGo **now**")
	tab.Run(`document.execCommand("undo")`)
	holdsText(tab, "#body", "Hi @bobby Plan\nGo now")
	empty()
	paste(tab, strings.Repeat("<h2>a &amp; b</h2>", 300), "a & b")
	holdsText(tab, "#body", strings.TrimSpace(strings.Repeat("## a & b\n\n", 300)))
	tab.Run(`document.execCommand("undo")`)
	holdsText(tab, "#body", "a & b")
	empty()
	paste(tab, "<table><tr><th>a<tr><td>b</table>", "a\nb")
	tab.Until(`body.value.startsWith("|")`)
	tab.Run(`document.execCommand("insertText", false, "Next")`)
	tab.Shows("#preview table + p", "Next")
	empty()
	tab.DropReply(false)
	paste(tab, "<b>Kept</b>", "Kept")
	tab.Until("window.dropped")
	holdsText(tab, "#body", "Kept")

	empty()
	tab.Choose("#attachments", fileOf(t, "plan[1].pdf", []byte("%PDF-1.4\n%%EOF\n")))
	tab.Until(`/^\[plan\\\[1\\\]\.pdf\]\(\/media\/\d+\)\n\n$/.test(body.value)`)
	tab.Shows("#preview a", "plan[1].pdf")

	withCtrl(tab, ";")
	tab.Type("#tags", "#lake #ca")
	tab.Click("#editor-tags [role=option]")
	holdsText(tab, "#tags", "#lake #Camping, ")
}

func TestBrowserEditorSavesNoHalfComposedWord(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	draft := amy.Publish("Draft", apptest.JSON{"draft": true, "body": ""})
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	openEditor(tab, "/p/"+draft.ID+"/edit")

	tab.Run(`body.focus();
		document.execCommand("insertText", false, "- 去");
		queueMicrotask(() => {
			body.dispatchEvent(new CompositionEvent("compositionstart", {bubbles: true}));
			document.execCommand("insertText", false, "gongyuan");
		})`)
	tab.Shows("[data-status]", "Draft saved")
	tab.Shows("#preview li", "去")
	apptest.Equal(t, "saved", amy.Read(draft).Body, "- 去")
	apptest.Equal(t, "previewed", tab.Text("#preview li"), "去")
	tab.Run(`body.value = "- 去公园"; body.dispatchEvent(new CompositionEvent("compositionend", {bubbles: true}))`)
	tab.Eventually("the word is saved", func() bool { return amy.Read(draft).Body == "- 去公园" })
}

func TestBrowserPreviewFollowsTheTextAndNamesABadFormula(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	var body strings.Builder
	for i := range 40 {
		fmt.Fprintf(&body, "## Tags %d\n\n<!--%s-->\n\nSome words.\n\n", i, strings.Repeat("\n", 40-i))
	}
	draft := amy.Publish("Draft", apptest.JSON{"draft": true, "body": "# Tags\n\n$\\frac{a$\n\n" + body.String()})
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	openEditor(tab, "/p/"+draft.ID+"/edit")

	tab.Shows(".preview-problems", "Line 3")
	tab.Shows("[data-words]", "161 words")
	tab.Counts("#tags", 1)
	tab.Run(`{ // every line is short, so a heading's place follows from its number
		const line = body.value.slice(0, body.value.indexOf("## Tags 12")).split("\n").length;
		body.scrollTop = line * parseFloat(getComputedStyle(body).lineHeight) - body.clientHeight / 2;
	}`)
	inReach(tab, "[data-anchor=tags-12]")
	tab.Click("[data-problem-line]")
	tab.Until(`body.value.slice(body.selectionStart, body.selectionEnd) === "$\\frac{a$" && body.scrollTop === 0`)

	tab.Resize(320, 360) // a small phone with its keyboard up
	tab.Counts("#editor[data-view=write]", 1)
	inReach(tab, ".formats button, footer > button, footer summary, [data-pane=preview], #body")
	tab.Click("[data-pane=preview]")
	inReach(tab, ".preview-scroll")
}

func TestBrowserSchedulesInTheAuthorsZoneAndSavesInPlace(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Member("amy")
	draft := amy.Publish("Draft", apptest.JSON{"draft": true})
	year := time.Now().Year() + 2
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	tab.InZone("Asia/Shanghai")
	openEditor(tab, "/p/"+draft.ID+"/edit")
	choose := func(year int) {
		tab.Run(fmt.Sprintf(`publish_at.value = "%d-05-01T20:00";
			publish_at.dispatchEvent(new Event("input", {bubbles: true}))`, year))
	}

	choose(2020)
	tab.Shows("footer .primary", "Schedule")
	tab.Expect("status of 4")
	tab.Click("footer .primary")
	tab.Shows("#editor-settings[open] #publish_at-note", "This time has passed")
	choose(year)
	tab.Follow("footer .primary")

	tab.InZone("Europe/Berlin")
	openEditor(tab, "/p/"+draft.ID+"/edit")
	holdsText(tab, "#publish_at", fmt.Sprintf("%d-05-01T14:00", year))
	tab.Counts("#backup[hidden]", 1)
	saves := func(notice, want string) {
		tab.Run(`body.focus(); body.select()`)
		tab.Press("ac" + kb.ArrowLeft)
		withCtrl(tab, "s")
		tab.Shows("[data-status]", notice)
		tab.Press(want[1:2])
		withCtrl(tab, "s")
		tab.Eventually("it is saved in place", func() bool { return amy.Read(draft).Body == want })
	}
	saves("It is still scheduled", "abc")
	apptest.Are(t, "posts before their time", amy.Titles("/posts"))
	openSettings(tab)
	tab.Follow("[value=now]")
	apptest.Are(t, "posts", amy.Titles("/posts"), "Draft")

	openEditor(tab, "/p/"+draft.ID+"/edit")
	saves("Saved.", "a c")
	tab.Run(`title.focus(); document.execCommand("insertText", false, " and a long title".repeat(6))`)
	tab.Until(`title.clientHeight > 60 && title.scrollHeight <= title.clientHeight + 1`)
}
