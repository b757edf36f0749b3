package postfile

import (
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
)

const chinese = "周末去山里露营，帐篷和睡袋是最重要的装备。"

func encode(t *testing.T, to encoding.Encoding, s string) string {
	t.Helper()
	encoded, err := to.NewEncoder().String(s)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestKnownEncodingsAreConverted(t *testing.T) {
	for _, to := range []encoding.Encoding{
		unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		simplifiedchinese.GBK,
	} {
		want := Post{Title: "露营", Body: chinese}
		wantPost(t, readFile(t, "a.md", encode(t, to, "---\r\ntitle: 露营\r\n---\r\n"+chinese))[0], want)
		wantPost(t, readFile(t, "a.jsonl", encode(t, to, `{"title": "露营", "body": "`+chinese+`"}`))[0], want)
	}
}

func TestOtherBytesAreNotTakenForGBK(t *testing.T) {
	gbk := encode(t, simplifiedchinese.GBK, chinese)
	for _, content := range []string{
		encode(t, traditionalchinese.Big5, "週末去山裡露營，帳篷和睡袋是最重要的裝備。"),
		encode(t, japanese.ShiftJIS, "週末は山でキャンプをしました。"),
		encode(t, japanese.EUCJP, "週末は山でキャンプをしました。"),
		encode(t, korean.EUCKR, "주말에 산으로 캠핑을 다녀왔습니다."),
		encode(t, charmap.Windows1251, "На выходных мы ходили в поход."),
		encode(t, charmap.Windows1252, "Café crème à côté, Größe"),
		chinese[:len(chinese)-1],
		gbk + gbk + gbk + "\n谢谢",
	} {
		wantError(t, readFile(t, "a.md", content)[0].Err, "not valid UTF-8")
	}
}

func TestDamageInConvertedTextIsNotReplaced(t *testing.T) {
	wantError(t, readFile(t, "a.md", "\xff\xfea\x00\x00\xd8b\x00")[0].Err, "starts as UTF-16")
	wantError(t, readFile(t, "a.md", encode(t, simplifiedchinese.GBK, chinese)+"\xff\n")[0].Err, "starts as GBK")
}
