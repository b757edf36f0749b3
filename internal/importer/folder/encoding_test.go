package folder

import (
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"

	"plaza/internal/importer/source"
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

func readEncoded(t *testing.T, path, label string) []source.Entry {
	t.Helper()
	_, entries := readWith(t, path, source.Options{Encoding: label})
	return entries
}

func TestMarkedAndNamedEncodingsAreConverted(t *testing.T) {
	for _, c := range []struct {
		to    encoding.Encoding
		label string
	}{
		{unicode.UTF8BOM, ""},
		{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), ""},
		{unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "gbk"},
		{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "utf-16le"},
		{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "utf-16be"},
		{simplifiedchinese.GBK, "gbk"},
	} {
		const body = chinese + "誠" // its second byte in GBK is a backslash
		root := write(t, map[string]string{"a.md": encode(t, c.to, "---\r\ntitle: 露营\r\n---\r\n"+body)})
		wantPost(t, readEncoded(t, filepath.Join(root, "a.md"), c.label)[0], post{Title: "露营", Body: body})
	}
}

func TestAFolderMayMixUTF8WithTheNamedEncoding(t *testing.T) {
	root := write(t, map[string]string{
		"hugo.toml":    encode(t, simplifiedchinese.GBK, "title = '哔哩哔哩'"),
		"content/a.md": encode(t, simplifiedchinese.GBK, "哔哩哔哩"),
		"content/b.md": "哔哩哔哩",
	})
	entries := readEncoded(t, root, "gbk")
	wantPost(t, entries[0], post{Title: "a", Body: "哔哩哔哩"})
	wantPost(t, entries[1], post{Title: "b", Body: "哔哩哔哩"})

	_, err := Open(t.Context(), root, source.Options{Encoding: "klingon"})
	wantError(t, err, "--encoding: There is no encoding named")
}

func TestAnEncodingIsNeverGuessed(t *testing.T) {
	gbk := encode(t, simplifiedchinese.GBK, chinese)
	for _, content := range []string{
		encode(t, traditionalchinese.Big5, "週末去山裡露營，帳篷和睡袋是最重要的裝備。"),
		encode(t, japanese.ShiftJIS, "週末は山でキャンプをしました。"),
		encode(t, japanese.EUCJP, "週末は山でキャンプをしました。"),
		encode(t, korean.EUCKR, "주말에 산으로 캠핑을 다녀왔습니다."),
		encode(t, charmap.Windows1251, "На выходных мы ходили в поход."),
		encode(t, charmap.Windows1252, "Café crème à côté, Größe"),
		chinese[:len(chinese)-1],
		gbk,
		gbk + gbk + gbk + "\n谢谢",
	} {
		wantError(t, readFile(t, "a.md", content)[0].Err, "not valid UTF-8")
		wantError(t, readFile(t, "a.md", content)[0].Err, "--encoding")
	}
}

func TestDamageInConvertedTextIsNotReplaced(t *testing.T) {
	wantError(t, readFile(t, "a.md", "\xff\xfea\x00\x00\xd8b\x00")[0].Err, "not valid utf-16le")
	root := write(t, map[string]string{"a.md": encode(t, simplifiedchinese.GBK, chinese) + "\xff\n"})
	wantError(t, readEncoded(t, root, "gbk")[0].Err, "not valid gbk")
}
