package svg_test

import (
	"bytes"
	"errors"
	"image"
	"strings"
	"testing"

	"plaza/internal/infra/picture/svg"
)

const (
	open = `<svg xmlns="http://www.w3.org/2000/svg">`
	end  = `</svg>`
)

func clean(source string) (string, image.Point, error) {
	var out bytes.Buffer
	size, err := svg.Clean(&out, []byte(source))
	return out.String(), size, err
}

func TestADrawingIsKeptAndTheRestLeftOut(t *testing.T) {
	t.Parallel()
	const drawing = `<style>a &gt; b { fill: red }</style><use xlink:href="#a"></use><text x="1">中文 &amp; more</text>` +
		`<image href="data:image/png;base64,AAAA"></image><foreignObject><p>Label</p></foreignObject>`
	for source, want := range map[string]string{
		drawing: drawing,
		`<script>alert(1)</script><h:SCRIPT><g/></h:SCRIPT><g/>`:                `<g></g>`,
		`<g onload="alert(1)" ONCLICK="alert(2)" id='a"b'/>`:                    `<g id="a&quot;b"></g>`,
		`<a href=" javascript:alert(1)"/><image xlink:href="other.png"/>`:       `<a></a><image></image>`,
		`<a><set attributeName="xlink:href" to="javascript:alert(1)"/></a>`:     `<a></a>`,
		`<foreignObject><iframe srcdoc="x"/></foreignObject>`:                   `<foreignObject></foreignObject>`,
		`<!-- Amy --><metadata>Amy</metadata><g sodipodi:docname="/home/amy"/>`: `<g></g>`,
		`<text><![CDATA[<script>]]></text>`:                                     `<text>&lt;script&gt;</text>`,
	} {
		got, _, err := clean(`<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?>` + open + source + end + "trailer")
		if err != nil || got != open+want+end {
			t.Errorf("%s\nbecame %s, %v", source, got, err)
		}
	}
}

func TestWhatEditorsWriteIsRead(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`<svg><g/></svg>`: `<g></g>`,
		`<!DOCTYPE svg [<!ENTITY ns "http://www.w3.org/2000/svg">]><svg xmlns="&ns;"/>`: ``,
		`<?xml version="1.0" encoding="GBK"?>` + open + "\xd6\xd0" + end:                `中`,
		"\ufeff" + open + end: ``,
	} {
		got, _, err := clean(source)
		if err != nil || got != open+want+end {
			t.Errorf("%s\nbecame %s, %v", source, got, err)
		}
	}
}

func TestSizeComesFromTheRoot(t *testing.T) {
	t.Parallel()
	for attributes, want := range map[string]image.Point{
		`width="640" height="480px"`:         {640, 480},
		`width="72pt" height="1in"`:          {96, 96},
		`width="100%" viewBox="0,0,800,200"`: {800, 200},
		`height="50" viewBox="-5 -5 80 20"`:  {200, 50},
		`width="NaN" height="-1"`:            {300, 150},
		`width="10" height="1e9"`:            {1, 10_000},
	} {
		_, got, err := clean("<svg " + attributes + "/>")
		if err != nil || got != want {
			t.Errorf("%s: got %v, %v", attributes, got, err)
		}
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	t.Parallel()
	swelling := `<!DOCTYPE svg [<!ENTITY a "` + strings.Repeat("x", 200) + `">]><svg>` +
		strings.Repeat("&a;", 30_000) + end
	for source, want := range map[string]error{
		`<html><svg/></html>`:  svg.ErrNotSVG,
		open + `<g>`:           svg.ErrTruncated,
		open + `<g id="a`:      svg.ErrTruncated,
		open + `<g></a>` + end: nil,
		open + strings.Repeat("<g>", 300) + strings.Repeat("</g>", 300) + end: nil,
		`<!DOCTYPE svg [<!ENTITY a SYSTEM "other.txt">]><svg>&a;</svg>`:       nil,
		`<!DOCTYPE svg [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><svg>&b;</svg>`:  nil,
		swelling: nil,
	} {
		_, _, err := clean(source)
		if err == nil || want != nil && !errors.Is(err, want) {
			t.Errorf("%.80s: got %v, want %v", source, err, want)
		}
	}
}

func FuzzClean(f *testing.F) {
	f.Add(open + `<g id="a" onload="b"><script>c</script><text>d &amp; e</text></g>` + end)
	f.Fuzz(func(t *testing.T, source string) {
		once, _, err := clean(source)
		if err != nil {
			return
		}
		twice, _, err := clean(once)
		if err != nil || strings.Count(once, "<") != strings.Count(twice, "<") || strings.Contains(once, "<script>") {
			t.Errorf("%q became %q, and then %q, %v", source, once, twice, err)
		}
	})
}
