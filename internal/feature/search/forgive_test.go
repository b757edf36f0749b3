package search_test

import (
	"fmt"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/importer/source"
)

func TestLettersDigitsAndVowelMarksMatchHoweverTheyAreWritten(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	for _, title := range []string{
		"iPhone15 review", "Selling an iPhone 5s 64G", "Backups on S3", "It's about 3", "مُحَمَّد", "كتاب", "שָׁלוֹם",
	} {
		amy.Publish(title)
	}
	site.Drain()
	for text, want := range map[string]string{
		"iphone 15": "<mark>iPhone15</mark> review", "iPhone15": "<mark>iPhone15</mark> review",
		"iphone review": "<mark>iPhone</mark>15 <mark>review</mark>",
		"iphone5s64g":   "Selling an <mark>iPhone</mark> <mark>5s</mark> <mark>64G</mark>",
		"s3":            "Backups on <mark>S3</mark>",
		"محمد":          "<mark>مُحَمَّد</mark>", "كِتَاب": "<mark>كتاب</mark>", "שלום": "<mark>שָׁלוֹם</mark>",
	} {
		apptest.Are(t, text, highlights(amy, text), highlight{want, "Some words."})
	}
	apptest.Equal(t, "iphone", len(amy.Titles(posts("iphone"))), 2)
}

func TestAModelNumberThatExistsDoesNotFindItsNeighbours(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	for _, title := range []string{"Sony RX100M7 review", "Sony RX100M6 review", "Sony RX10M7 review"} {
		amy.Publish(title)
	}
	site.Drain()
	for _, text := range []string{"rx100m7", "sony rx100m7 review"} {
		apptest.Are(t, text, amy.Titles(posts(text)), "Sony RX100M7 review")
	}
}

func TestOneTypoIsForgivenInALongerWord(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	amy.Publish("Notes", body("Running Kubernetes at home"))
	amy.Publish("A trail")
	amy.Publish("A trial")
	amy.Publish("A tent")
	amy.Publish("We receivv")
	amy.Publish("Hidden", apptest.JSON{"body": "Zeppelin", "visibility": "private"})
	for i := range 10 {
		amy.Publish(fmt.Sprint("To receive ", i))
	}
	editProfile(amy, apptest.JSON{"display_name": "Amelia Jonathan"})
	site.Drain()
	for _, text := range []string{"kubernets", "kuberrnetes", "cubernetes", "kuberentes", "ukbernetes"} {
		apptest.Are(t, text, highlights(amy, text), highlight{"Notes", "Running <mark>Kubernetes</mark> at home"})
	}
	apptest.Are(t, "two words", highlights(amy, "runnign kubernets"),
		highlight{"Notes", "<mark>Running</mark> <mark>Kubernetes</mark> at home"})
	for text, want := range map[string][]string{"trail": {"A trail"}, "kybrnetes": nil, "tnet": nil, "zepelin": nil} {
		apptest.Are(t, text, amy.Titles(posts(text)), want...)
	}
	found := amy.Titles(posts("receivv") + "&limit=3")
	apptest.Equal(t, "a common word follows its rare misspelling", len(found), 11)
	apptest.Equal(t, "first", found[0], "We receivv")
	apptest.Are(t, "a name", amy.Usernames(people("jonahtan")), "amy")
}

func TestChineseTitlesAndNamesAreFoundByPinyin(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	for _, title := range []string{"周末露营装备清单", "重庆银行", "長城音樂節", "西安旅游", "Go 语言方案", "茶"} {
		amy.Publish(title, body("录影"))
	}
	amy.Publish("Lying low", body("We ran"))
	amy.Publish("然")
	editProfile(amy, apptest.JSON{"display_name": "山里的曾小林"})
	site.Drain()
	for text, want := range map[string]string{
		"luying": "周末<mark>露营</mark>装备清单", "Lu Ying": "周末<mark>露营</mark>装备清单",
		"zhoumo luying": "<mark>周末露营</mark>装备清单", "luyingqingdan": "周末<mark>露营</mark>装备<mark>清单</mark>",
		"周末 qingdan": "<mark>周末</mark>露营装备<mark>清单</mark>", "zhoumo luying tuijian": "<mark>周末露营</mark>装备清单",
		"chongqing yinhang": "<mark>重庆银行</mark>", "changchengyinyue": "<mark>長城音樂</mark>節",
		"xianlvyou": "<mark>西安旅游</mark>", "xi'an luyou": "<mark>西安旅游</mark>",
		"go fangan": "<mark>Go</mark> 语言<mark>方案</mark>", "cha": "<mark>茶</mark>",
	} {
		apptest.Are(t, text, highlights(amy, text), highlight{want, "录影"})
	}
	apptest.Are(t, "an English word that is one syllable", amy.Titles(posts("ran")), "Lying low")
	for text, want := range map[string][]string{
		"zhoum": {"周末露营装备清单"}, "zhou mo luying zhuangb": {"周末露营装备清单"}, "zhoumoluyingx": nil,
		"chongq": {"重庆银行"}, "go yuy": {"Go 语言方案"},
	} {
		apptest.Are(t, text, suggested(amy, text), want...)
	}
	for _, text := range []string{"zengxiaolin", "xiao lin", "shanl"} {
		apptest.Are(t, text, amy.Usernames(people(text)), "amy")
	}
	apptest.Are(t, "another name", amy.Usernames(people("xiaoliu")))
}

func TestATitleWithTheWordsBeatsEveryPassingMention(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	amy.Publish("周末露营装备清单", body(strings.Repeat("我们在下雨之前走到了湖边。", 1000)))
	var mentions []source.Entry
	for i := range 60 {
		mentions = append(mentions, apptest.Entry(fmt.Sprint("日记 ", i), "露营清单，露营清单"))
	}
	amy.Import(mentions...)
	site.Drain()
	for _, text := range []string{"露营清单", "露营"} {
		found := amy.Titles(posts(text) + "&limit=100")
		apptest.Equal(t, text, found[0], "周末露营装备清单")
		apptest.Equal(t, "all that match", len(found), 61)
	}
}

func TestAWeakFullMatchHidesNoBetterNearOne(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	filler := strings.Repeat("and so on ", 200)
	amy.Publish("Diary", body("winter "+filler+"camping "+filler+"stove "+filler+"review"))
	amy.Publish("Winter camping stoves")
	amy.Publish("Winter")
	amy.Publish("A review")
	site.Drain()
	apptest.Are(t, "found", amy.Titles(posts("winter camping stove review")), "Winter camping stoves", "Diary")
}
