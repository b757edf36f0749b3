package bench

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// sampleSite has posts 0, 1, … titled "t" with the body "b", all by member m0.
func sampleSite(posts, members int) *site {
	s := &site{drops: []drop{{id: "7"}}, hot: post{ID: "5", Title: "t", Body: "b", Author: user{"m0"}}}
	for i := range posts {
		s.posts = append(s.posts, post{ID: fmt.Sprint(i), Title: "t", Body: "b", Author: user{"m0"}})
	}
	for i := range members {
		name := fmt.Sprint("m", i)
		s.members = append(s.members, member{
			username: name, remark: "谢谢 " + name, follows: map[string]bool{"m0": i == 0},
			header: http.Header{"Authorization": {name}},
		})
	}
	return s
}

func TestPlanHasEveryPairOnce(t *testing.T) {
	for _, size := range [][2]int{{1, 5}, {6, 6}, {12, 4}, {7, 30}} {
		p, seen := planLike(sampleSite(size[0], size[1])), map[[2]int]bool{}
		for n := range p.len() {
			path, member := p.at(n)
			seen[[2]int{path, member}] = true
		}
		if want := size[0] * size[1]; len(seen) != want {
			t.Errorf("%d posts and %d members gave %d pairs, want %d", size[0], size[1], len(seen), want)
		}
	}
}

func TestARushCrowdsOneDropAtATime(t *testing.T) {
	s := sampleSite(0, 2)
	s.drops = []drop{{id: "7", passes: []string{"a", "b"}}, {id: "8", passes: []string{"c", "d"}}}
	p := planOrder(s)
	for n, want := range []string{
		"7/orders m0 map[pass:a]", "7/orders m1 map[pass:b]", "8/orders m0 map[pass:c]", "8/orders m1 map[pass:d]",
	} {
		path, member := p.at(n)
		got := fmt.Sprint(p.paths[path], " ", p.members[member].username, " ", p.body(path, member))
		if got != "/api/v1/drops/"+want {
			t.Errorf("request %d is %s, want %s", n, got, want)
		}
	}
}

func zipped(accept func(int, member, []byte) bool) func(int, member, []byte) bool {
	return func(path int, m member, reply []byte) bool {
		var out bytes.Buffer
		z := gzip.NewWriter(&out)
		_, _ = z.Write(reply)
		return z.Close() == nil && accept(path, m, out.Bytes()) && !accept(path, m, reply)
	}
}

func TestWorkloadsRefuseWrongReplies(t *testing.T) {
	var cards, articles []string
	for i := range pageSize {
		cards = append(cards, fmt.Sprintf(`{"id":"%d","title":"t","author":{"username":"m0"},"viewer":{}}`, i))
		articles = append(articles,
			fmt.Sprintf(`<article class="card" id="p%d"><a href="/u/m0">m0</a><h2>t</h2></article>`, i))
	}
	cases := map[string]struct {
		right  string
		faults [][2]string // replacements that each make the reply wrong
	}{
		"detail": {
			`{"id":"0","title":"t","body":"b","html":"h","author":{"username":"m0"},"viewer":{}}`,
			[][2]string{{`"0"`, `"1"`}, {`"t"`, `"x"`}, {`"b"`, `""`}, {`"h"`, `""`}, {"m0", "m1"}, {"{}", "null"}},
		},
		"hot-post": {
			`{"id":"5","title":"t","body":"b","html":"h","author":{"username":"m0"},"viewer":{}}`,
			[][2]string{{`"5"`, `"0"`}, {`"b"`, `""`}, {"{}", "null"}},
		},
		"article": {"<h1>t</h1></html>", [][2]string{{">t<", ">x<"}, {"</html>", ""}}},
		"home": {
			`<a href="/u/m0"></a><form action="/signout">` + strings.Join(articles, "") + `</html>`,
			[][2]string{
				{"m0", "m1"}, {"signout", "signin"}, {articles[0], ""}, {`"p0"`, `"p1"`}, {`"p0"`, `"p99"`},
				{">t<", ">x<"}, {`m0">m0`, `m1">m1`}, {"</html>", ""},
			},
		},
		"list": {
			`{"items":[` + strings.Join(cards, ",") + `]}`,
			[][2]string{{cards[0] + ",", ""}, {`"0"`, `"1"`}, {`"0"`, `"99"`}, {`"t"`, `"x"`}},
		},
		"search": {
			`{"items":[` + strings.ReplaceAll(strings.Join(cards, ","), `"viewer"`,
				`"highlight":{"snippet":"<mark>b</mark>"},"viewer"`) + `]}`,
			[][2]string{{"<mark>", ""}, {`"0"`, `"1"`}, {`"0"`, `"99"`}, {`"t"`, `"x"`}, {`"items"`, `"none"`}},
		},
		"following": {
			`{"items":[` + strings.Join(cards, ",") + `]}`,
			[][2]string{{cards[0] + ",", ""}, {"m0", "m1"}},
		},
		"like": {
			`{"counts":{"likes":1},"viewer":{"liked":true}}`,
			[][2]string{{"1", "0"}, {"true", "false"}},
		},
		"order": {
			`{"id":"9","drop_id":"7","state":"held","buyer":{"username":"m0"},"instructions":"pay"}`,
			[][2]string{{`"9"`, `""`}, {"7", "8"}, {"held", "paid"}, {"m0", "m1"}, {"pay", ""}},
		},
		"sold-out": {`{"code":"sold_out"}`, [][2]string{{"sold_out", "ended"}}},
		"comment": {
			`{"id":"9","body":"谢谢 m0","html":"h","author":{"username":"m0"}}`,
			[][2]string{{"谢谢", "??"}, {`"m0"`, `"m1"`}, {"}}", ""}},
		},
	}
	s := sampleSite(pageSize, 2)
	if planFollowing(s).accept(0, s.members[1], []byte(cases["following"].right)) {
		t.Error("accepted a feed of someone who is not followed")
	}
	for _, w := range workloads() {
		t.Run(w.name, func(t *testing.T) {
			name := strings.TrimPrefix(strings.TrimSuffix(w.name, "-variants"), "any-")
			c, accept := cases[name], w.plan(s).accept
			if name == "article" {
				accept = zipped(accept)
			}
			if !accept(0, s.members[0], []byte(c.right)) {
				t.Errorf("refused %q", c.right)
			}
			for _, fault := range c.faults {
				if accept(0, s.members[0], []byte(strings.Replace(c.right, fault[0], fault[1], 1))) {
					t.Errorf("accepted a reply with %q for %q", fault[1], fault[0])
				}
			}
		})
	}
}

func TestGrowthMustLieBetweenAcknowledgedAndSent(t *testing.T) {
	for growth, ok := range map[int]bool{0: false, 99: false, 100: true, 164: true, 165: false} {
		if err := catch(func() { checkGrowth(growth, 100, 164) }); (err == nil) != ok {
			t.Errorf("growth of %d: %v", growth, err)
		}
	}
}

func TestUnknownWorkloadIsRefused(t *testing.T) {
	if err := catch(func() { choose(workloads(), []string{"like", "lkie"}) }); err == nil {
		t.Error("a misspelt name was ignored")
	}
}
