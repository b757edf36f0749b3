//go:build e2e

package browser_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
	"plaza/internal/infra/picture/picturetest"
)

// essay has each thing that a post can hold, apart from uploads. Backticks are written as ′.
var essay = strings.ReplaceAll(`滤波器把噪声变成估计 :tada: 只要 $5 to $9。[^1]

<!--more-->

$$\newcommand{\E}{\mathbb{E}} \E[x] = \begin{cases} \sqrt{a} & \text{若 } a > 0 \\ 0 \end{cases} \tag{1}$$

## 模型

> [!NOTE]
> 状态 \(x_k\) 存在 List<T> 里，见[代码](#代码)。

\[ `+strings.Repeat(`\frac{a_i}{b_i} + `, 30)+`\begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix} \]

<details><summary>读音</summary>

<ruby>滤<rt>lǜ</rt></ruby> <mark>**波**</mark> <b onclick="alert(1)" style="color:red">器</b>

</details>

https://www.bilibili.com/video/BV1xx411c7mD

`+strings.Repeat("这一段只是为了让文章足够长。\n\n", 25)+`## 代码

′′′go
x := gain * z
′′′

`+strings.Repeat("这一段也是。\n\n", 25)+`## 附件

[^1]: 价格不是公式。

`, "′", "`")

func TestBrowserWritesSchedulesRevisesAndReadsAnArticle(t *testing.T) {
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	series := amy.StartSeries("滤波入门")
	amy.Publish("第一篇", apptest.JSON{"series_id": series.ID})
	tab := browser.Open(t, site)
	tab.SignIn("amy")
	tab.InZone("Asia/Shanghai")

	p := writeAndSchedule(t, tab, amy, series, site.Clock.Now().Add(5*time.Minute).Truncate(time.Minute))
	bob.Get(p.Path()).Problem(404, "not_found")
	site.Clock.Advance(6 * time.Minute)
	site.Drain()
	apptest.Equal(t, "excerpt", bob.Read(p).Excerpt, "滤波器把噪声变成估计 🎉 只要 $5 to $9。")

	openEditor(tab, "/p/"+p.ID+"/edit")
	tab.Run(`body.focus(); body.setSelectionRange(0, 3); document.execCommand("insertText", false, "笔误")`)
	tab.Follow("footer .primary")
	tab.Shows(".post .prose", "笔误把噪声")
	tab.Click(".post-header .menu summary")
	tab.Follow(".post-header [href$='/revisions']")
	tab.Shows(".revision", "笔误")
	tab.Follow(".revision .primary")
	apptest.Equal(t, "restored", strings.HasPrefix(bob.Read(p).Body, "滤波器"), true)

	reader := browser.Open(t, site)
	reader.CallsItself("Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0 Safari/537.36")
	readArticle(reader, "/p/"+p.ID+"/kalman")
	apptest.Equal(t, "views", amy.PostStats(p).Views, 1)
}

func writeAndSchedule(
	t *testing.T, tab *browser.Tab, amy *apptest.Client, series apptest.Series, at time.Time,
) apptest.Post {
	t.Helper()
	openEditor(tab, "/write")
	tab.Type("#title", "卡尔曼滤波")
	tab.Run(fmt.Sprintf(`body.focus(); document.execCommand("insertText", false, %q)`, essay))
	const drawing = `<svg xmlns="http://www.w3.org/2000/svg" width="80" height="40"><circle r="20"/></svg>`
	tab.Choose("#pictures", fileOf(t, "photo.png", picturetest.PNG(t, picturetest.Quarters(400, 300))),
		fileOf(t, "drawing.svg", []byte(drawing)))
	tab.Counts("#preview img", 2)
	tab.Choose("#attachments", fileOf(t, "notes.pdf", []byte("%PDF-1.4\n%%EOF\n")))
	tab.Shows("#preview a.attachment", "notes.pdf")
	tab.Run(`{ const end = body.value.indexOf(")", body.value.indexOf("/media/"));
		body.focus(); body.setSelectionRange(end, end); document.execCommand("insertText", false, ' "四个色块"') }`)
	tab.Shows("#preview figcaption", "四个色块")
	tab.Counts("#preview math", 3)
	tab.Counts("[data-problem-line]", 0)

	openSettings(tab)
	tab.Type("#slug", "Kalman")
	tab.Type("#tags", "#数学 #滤波")
	tab.Run(fmt.Sprintf(`series_id.value = %q; publish_at.value = %q;
		publish_at.dispatchEvent(new Event("input", {bubbles: true}))`,
		series.ID, at.In(time.FixedZone("", 8*60*60)).Format("2006-01-02T15:04")))
	tab.Follow("footer .primary")

	p := apptest.All[apptest.Post](amy, "/me/drafts")[0]
	apptest.Equal(t, "its time", p.PublishAt, at.UTC())
	apptest.Are(t, "tags", p.Tags, "数学", "滤波")
	return p
}

func readArticle(tab *browser.Tab, path string) {
	tab.Resize(1280, 800)
	tab.Go(path)
	tab.Counts("article[lang=zh] math", 3)
	tab.Shows(".post-header", "Part 2 of 2")
	tab.Shows(".post-header", "min read")
	tab.Shows(".callout", "List<T>")
	tab.Shows(".post-neighbours [rel=prev]", "第一篇")
	tab.Counts(".prose :is([onclick], [style], iframe)", 0)
	tab.Counts(".prose [href*='bilibili.com']", 1)
	tab.Click(".prose summary")
	tab.Shows(".prose mark strong", "波")
	tab.Screenshot("article on a desktop")

	tab.Click(".callout a")
	tab.Shows(".post-contents [aria-current]", "代码")
	tab.Run(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
	tab.Click(".post-code button")
	tab.Until(`window.copied === "x := gain * z"`)
	tab.Click(".prose sup a")
	tab.Shows(".prose li:target", "价格不是公式")

	tab.Click(".prose figure img")
	tab.Until(`document.querySelector(".zoom img")?.naturalWidth === 400`)
	tab.Press(kb.Escape)
	tab.Until(`!document.querySelector(".zoom") && document.activeElement.matches("figure img")`)
	tab.Until(`document.querySelector("img.drawing").naturalWidth === 80`)

	tab.Resize(390, 844)
	tab.Run("scrollTo(0, 0)")
	tab.Until("document.documentElement.scrollWidth === 390")
	inReach(tab, ".post > footer .actions .action, .post-contents-fold summary")
	tab.Screenshot("article on a phone")
	tab.Follow(".post > footer [href$='/share']")
	tab.Until(`document.querySelector("#sharing figure img").naturalWidth > 0`)
}
