//go:build e2e

package browser_test

import (
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
	"plaza/internal/infra/picture/picturetest"
	"plaza/internal/infra/video/videotest"
)

func TestBrowserGivesAVideoSubtitlesAndACoverAndSharesIt(t *testing.T) {
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	video := amy.Upload("video", apptest.File(t, videotest.Phone(t, 90, 160, 2)))
	p := amy.Publish("Lake", apptest.JSON{"media_ids": []string{video.ID}})
	tab := browser.Open(t, site)
	tab.SignIn("amy")

	openEditor(tab, "/p/"+p.ID+"/edit")
	tab.Counts("#subtitles [data-add]", 1)
	tab.Choose("#subtitles input", fileOf(t, "lake.srt", []byte("0:00 --> 0:09\r\n<i>Caf\xe9</i> <img>\r\n")))
	tab.Click("[data-encoding=windows-1252]")
	tab.Counts("#subtitles [data-delete=en]", 1)
	tab.Run(`window.player = document.querySelector("#video-picker video"); player.currentTime = 1`)
	tab.Until(`!player.seeking && player.readyState >= 2`)
	tab.Click("#use-frame")
	tab.Until(`document.querySelector("#cover-picker[data-upright][data-state=ready] img")?.naturalHeight === 160`)
	tab.Follow("footer [value=publish]")
	tab.Until(`document.querySelector(".player").textTracks[0].label === "English"`)
	apptest.Contains(t, amy.Read(p).CoverURL, "/media/"+video.ID+"/", false)

	tab.Go("/videos")
	tab.Shows(".clip-subtitles", "Café <img>")
	tab.Until(`document.querySelector(".clip-subtitles").getBoundingClientRect().bottom <=
		document.querySelector(".clip-about .byline").getBoundingClientRect().top`)
	tab.Run(`{
		const select = document.querySelector(".clip-language select");
		select.value = "";
		select.dispatchEvent(new Event("change", {bubbles: true}));
	}`)
	tab.Counts(".clip-subtitles > *", 0)

	bob.Share(amy, p)
	tab.Go("/messages/bob")
	tab.Shows("#inbox", "Shared a video")
	tab.Counts("[data-chat][data-ready] .shared .thumb.upright img", 1)
	tab.Counts(".attached-picker[data-state=empty]", 1)
	hand(tab, "paste", ".composer textarea", picturetest.JPEG(t, 60, 40, 1))
	tab.Counts(".attached-picker[data-state=ready]", 1)
	tab.Click(".composer .primary")
	tab.Until(`document.querySelector(".mine .message-picture img")?.naturalWidth > 0`)
	tab.Shows("#inbox", "[Picture]")
	tab.Counts(".attached-picker[data-state=empty]", 1)
}
