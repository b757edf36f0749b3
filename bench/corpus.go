package bench

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	bodyBytes      = 1000
	vocabularySize = 20_000
	tagCount       = 200 // in each language
)

// Each vocabulary starts with real words and goes on with invented ones, made from these parts.
const (
	englishWords = "the of and to in is that it for with was on as at this but from we not have"
	englishParts = "al ar ben cal con dar den el en fer for gal har in ing ler lin man mer mon nor " +
		"on or pen per ran ren ser sol ter tin tor un val ven ver win"

	chineseWords = "的 是 了 在 我们 一个 这个 可以 没有 因为 所以 但是 已经 还是 时候 觉得 今天 问题 需要 开始"
	chineseParts = "山水风云花草树林江河湖海天地日月星光春夏秋冬东西南北城乡街路桥门窗房书画诗歌茶酒米面菜果" +
		"鱼鸟马牛车船电网机器数据系统算法程序设计工作学习生活旅行摄影音乐故事时间文化历史科技市场经济社区朋友" +
		"家庭食物味道颜色声温度速距离方向结构模型测试记录分析观察思考练运动健康清新长短高低远近轻重快慢明暗冷暖" +
		"红黄蓝绿白黑金银铁石火土雨雪"
)

// A corpus writes posts and comments, the same ones for the same seed. Words follow Zipf's law as in
// real text, which gives a search index a few very common terms and a long tail of rare ones.
type corpus struct {
	rand      *rand.Rand
	zipf      *rand.Zipf
	languages [2]language
}

type language struct {
	words       []string // most frequent first
	space, stop string
}

type article struct {
	Title string   `json:"title"`
	Body  string   `json:"body"`
	Tags  []string `json:"tags"`
}

func newCorpus(seed uint64) *corpus {
	r := rand.New(rand.NewPCG(seed, 0))
	return &corpus{
		rand: r,
		zipf: rand.NewZipf(r, 1.07, 2.7, vocabularySize-1),
		languages: [2]language{
			{words: vocabulary(r, englishWords, strings.Fields(englishParts)), space: " ", stop: "."},
			{words: vocabulary(r, chineseWords, strings.Split(chineseParts, "")), stop: "。"},
		},
	}
}

func vocabulary(r *rand.Rand, common string, parts []string) []string {
	words, taken := strings.Fields(common), map[string]bool{}
	for _, word := range words {
		taken[word] = true
	}
	for len(words) < vocabularySize {
		var word strings.Builder
		for range 2 + r.IntN(2) {
			word.WriteString(parts[r.IntN(len(parts))])
		}
		if w := word.String(); !taken[w] {
			taken[w] = true
			words = append(words, w)
		}
	}
	return words
}

func (c *corpus) article() article {
	lang := c.language()
	paragraphs, size := []string{"## " + c.phrase(lang, 3)}, 0
	for size < bodyBytes {
		var sentences []string
		for len(sentences) < 4 && size < bodyBytes {
			sentence := c.sentence(lang)
			sentences = append(sentences, sentence)
			size += len(sentence)
		}
		paragraphs = append(paragraphs, strings.Join(sentences, lang.space))
	}
	// The commonest words would make poor tags. The two ranges keep a post's tags distinct.
	tags := lang.words[100:][:tagCount]
	return article{
		Title: c.phrase(lang, 3+c.rand.IntN(4)),
		Body:  strings.Join(paragraphs, "\n\n"),
		Tags:  []string{tags[c.rand.IntN(10)], tags[10+c.rand.IntN(tagCount-10)]},
	}
}

func (c *corpus) remark() string { return c.sentence(c.language()) }

func (c *corpus) language() language { return c.languages[c.rand.IntN(len(c.languages))] }

func (c *corpus) sentence(lang language) string { return c.phrase(lang, 6+c.rand.IntN(8)) + lang.stop }

func (c *corpus) phrase(lang language, length int) string {
	words := make([]string, length)
	for i := range words {
		words[i] = lang.words[c.zipf.Uint64()]
	}
	return strings.Join(words, lang.space)
}

// keywords returns up to 500 words that are each in about 2% of the posts: within a third of that, if there are any.
func keywords(counts map[string]int, posts int) []string {
	ideal := max(posts/50, pageSize)
	distance := func(word string) int { return max(counts[word]-ideal, ideal-counts[word]) }
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a, b))
	})
	near := 1
	for near < min(len(words), 500) && distance(words[near]) <= ideal/3 {
		near++
	}
	return words[:near]
}

// countPostsByWord says how many posts contain each word.
func countPostsByWord(posts []post) map[string]int {
	chinese := map[string]bool{}
	for _, word := range newCorpus(1).languages[1].words {
		chinese[word] = true
	}
	counts := map[string]int{}
	for _, p := range posts {
		words := map[string]bool{}
		for run := range strings.FieldsFuncSeq(p.Title+" "+p.Body, func(r rune) bool { return !unicode.IsLetter(r) }) {
			if run[0] < utf8.RuneSelf {
				words[run] = true
				continue
			}
			const width = len("山") // of every character in the vocabulary
			for ; len(run) >= 2*width; run = run[width:] {
				for _, word := range []string{run[:2*width], run[:min(3*width, len(run))]} {
					if chinese[word] {
						words[word] = true
					}
				}
			}
		}
		for word := range words {
			counts[word]++
		}
	}
	return counts
}
