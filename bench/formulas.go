package bench

import (
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// The long post is as long as a post may be, and has ten times the short one's characters and formulas.
	shortCharacters, shortFormulas = 20_000, 200
	growth                         = 10
	// leastPairs keeps the medians meaningful in a short run.
	leastPairs = 15
)

// formulaShapes are what technical articles use. Each takes a number, so that no two formulas are alike.
var formulaShapes = []string{
	`$x_{%d}^2 + y^2 \le r^2$`,
	`$\frac{a + %d}{\sqrt{b^2 - 4ac}}$`,
	`\(\hat\theta_{%d} \in \mathbb{R}^n\)`,
	"\n\n" + `$$\sum_{k=1}^{%d} \binom{n}{k} p^k (1-p)^{n-k}$$` + "\n\n",
	`$\lim_{t \to %d} \sin(\omega t)$`,
	"\n\n" + `$$A = \begin{pmatrix} %d & b \\ c & d \end{pmatrix}$$` + "\n\n",
	`$\left\| \nabla f(\vec v) \right\| < %d\varepsilon$`,
	"\n\n" + `$$\begin{aligned} u &= \alpha + %d \\ v &= \log u \end{aligned}$$` + "\n\n",
	`$\int_0^{%d} e^{-\lambda t} \, dt$`,
	"\n\n" + `$$f = \begin{cases} 1 & \text{if } x > 0 \\ 0 & x \le 0 \end{cases} \tag{%d}$$` + "\n\n",
}

// withFormulas returns prose with formulas spread evenly through it, of exactly so many characters.
func (c *corpus) withFormulas(characters, formulas int) string {
	var body strings.Builder
	for i := range formulas {
		formula := fmt.Sprintf(formulaShapes[i%len(formulaShapes)], c.rand.IntN(1_000_000))
		room := characters/formulas - utf8.RuneCountInString(formula) - len("  .")
		var prose []rune
		for len(prose) < room {
			prose = append(prose, []rune(c.remark()+" ")...)
		}
		body.WriteString(string(prose[:room]) + " " + formula + " .")
	}
	return body.String()
}

// saveFormulas checks that saving grows no faster than the post. It saves a short and a long one in turn, so that
// a drift in the machine's speed reaches both.
func saveFormulas(s *site) (result string, missed bool) {
	corpus := newCorpus(2)
	save := func(scale int, t *timings) {
		formulas := scale * shortFormulas
		body := corpus.withFormulas(scale*shortCharacters, formulas)
		var reply []byte
		t.time(func() {
			reply = s.do(s.members[0], "POST /api/v1/posts", untagged("Formulas", body), http.StatusCreated)
		})
		converted := strings.Count(decode[post](reply).HTML, "</math>")
		if converted != formulas {
			fatalf("%d of a post's %d formulas were converted", converted, formulas)
		}
		s.drain() // one post's indexing must not count towards the next
	}
	var warming, short, long timings
	save(1, &warming)
	save(growth, &warming)
	s.profiled("formulas", func() {
		for end := time.Now().Add(s.Duration); len(long) < leastPairs*s.Runs || time.Now().Before(end); {
			save(1, &short)
			save(growth, &long)
		}
	})
	ratio := long.percentile(.5) / short.percentile(.5)
	return fmt.Sprintf("%d saves each of %d characters in %.1f ms and %d in %.1f ms: %.1f times (target: under %d)",
		len(long), shortCharacters, short.percentile(.5), growth*shortCharacters, long.percentile(.5), ratio, growth,
	), ratio >= growth
}

// saveAndReadDenseFormulas uses posts that are nothing but formulas, which have the most HTML for their length.
func saveAndReadDenseFormulas(s *site) (string, bool) {
	const posts = 12
	bodies := []string{strings.Repeat("$x$ ", 50_000), strings.Repeat(`$a^2+b_1=\sqrt c$`+"\n\n", 10_000)}
	saved := make([]post, posts)
	took := seconds(func() {
		s.parallel(posts, posts, func(i int) {
			saved[i] = s.publish(s.members[0], untagged("Formulas", bodies[i%len(bodies)]))
		})
	})
	read := s.readAtOnce(256, "/p/"+saved[0].ID)
	return fmt.Sprintf("%d posts of nothing but formulas at once, in %.1f s; reading one: %s", posts, took, read), false
}
