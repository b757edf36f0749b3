package bench

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"

	"plaza/internal/core/terms"
)

const (
	modestFollowers, famousFollowers = 10, 100_000

	scaleRequests = 300
	scaleTarget   = 30 // ms at p95
	// publishTolerance is the noise allowed between the medians of two interleaved series.
	publishTolerance = 1.2
)

// measureScale times one client on a restarted server, so the first request of each kind finds nothing cached.
func measureScale(s *site, r *report) {
	modest, famous := s.enlarge()
	s.rest()
	s.renewTokens()
	r.printf("request (%d of each)\tfirst ms\tp50 ms\tp95 ms\t", scaleRequests)
	row := func(name string, t timings, missed bool) {
		r.row(name, missed, "\t%.1f\t%.1f\t%.1f\t", t[0], t.percentile(.5), t.percentile(.95))
	}

	fixed := func(path string) func(post) string { return func(post) string { return "/api/v1" + path } }
	// Each of the others asks in turn, and has no timelines yet. The first member follows them all.
	first, others, follows := s.members[:1], s.members[1:], fmt.Sprint(", follows ", len(s.members)-1)
	for _, read := range []struct {
		name    string
		members []member
		path    func(post) string
	}{
		{"following", others, fixed("/feed/following")},
		{"following" + follows, first, fixed("/feed/following")},
		{"for you", others, fixed("/feed/for-you")},
		{"for you" + follows, first, fixed("/feed/for-you")},
		{"hot", others, fixed("/posts?sort=hot")},
		{"search, a word", others, func(p post) string { return searchPath(firstWord(p)) }},
		{"search, a title", others, func(p post) string { return searchPath(p.Title) }},
		// One word that no post has makes it a question, which matches on its rarest terms.
		{"search, a question", others, func(p post) string { return searchPath("whyever " + firstSentence(p)) }},
		{"search, a typo or pinyin", others, func(p post) string { return searchPath(mistyped(p)) }},
		{"search, by an author", others, func(p post) string {
			return searchPath(firstWord(p)) + "&author=" + p.Author.Username
		}},
		{"search, by kind and time", others, func(p post) string {
			return searchPath(lastWords(p)) + "&kind=article&after=2026-01-02"
		}},
		{"suggestions", others, func(p post) string {
			return "/api/v1/search/suggest?q=" + url.QueryEscape(firstWord(p))
		}},
		{"related posts", others, func(p post) string { return p.path() + "/related" }},
	} {
		var t timings
		for n := range scaleRequests {
			m, path := read.members[n%len(read.members)], read.path(s.posts[n%len(s.posts)])
			t.time(func() {
				if bytes.HasPrefix(s.get(m, path), []byte(`{"items":[]`)) {
					fatalf("%s: %s found nothing", read.name, path)
				}
			})
		}
		row(read.name, t, t.percentile(.95) >= scaleTarget)
	}

	var few, many timings
	corpus := newCorpus(1)
	for range scaleRequests {
		a, b := corpus.article(), corpus.article()
		few.time(func() { s.publish(modest, a) })
		many.time(func() { s.publish(famous, b) })
	}
	row(fmt.Sprintf("publish to %d followers", modestFollowers), few, false)
	row(fmt.Sprintf("publish to %d followers", famousFollowers), many,
		many.percentile(.5) > publishTolerance*few.percentile(.5))
}

// enlarge gives the site a like for each post and a comment for every fifth, has its first member
// follow all the others, and adds two authors whom only their numbers of followers tell apart.
func (s *site) enlarge() (modest, famous member) {
	slog.Info("adding likes, comments and followers")
	likes, comments := planLike(s), planComment(s)
	s.parallel(len(s.posts), parallelism, func(n int) { s.try(likes, n) })
	s.parallel(len(s.posts)/5, parallelism, func(n int) { s.try(comments, n) })
	for _, other := range s.members[1:] {
		s.follow(s.members[0], other)
	}
	modest, famous = s.signIn(s.signUp("modest")), s.signIn(s.signUp("famous"))
	s.drain()

	// The first members follow both authors, so that live timelines are among theirs.
	active := fmt.Sprintf("fan.id IN (SELECT id FROM members WHERE username LIKE 'member%%' ORDER BY id LIMIT %d)",
		modestFollowers)
	s.addFans(famousFollowers - modestFollowers)
	s.addFollowers(modest, active)
	s.addFollowers(famous, "fan.username LIKE 'fan%' OR "+active)
	return modest, famous
}

// firstWord is as common as a word drawn from running text, and so mostly very common.
func firstWord(p post) string {
	if word, _, spaced := strings.Cut(p.Title, " "); spaced {
		return word
	}
	return string([]rune(p.Title)[:2])
}

// lastWords are the last two of a title, or its last four characters.
func lastWords(p post) string {
	if words := strings.Fields(p.Title); len(words) > 1 {
		return strings.Join(words[len(words)-2:], " ")
	}
	chars := []rune(p.Title)
	return string(chars[max(0, len(chars)-4):])
}

// mistyped is the end of a Chinese title in pinyin, or an English title's longest word with a letter too many.
func mistyped(p post) string {
	if spelt := terms.Spellings(terms.Words(lastWords(p)), len(p.Title)*2); spelt != nil {
		return spelt[0]
	}
	word := slices.MaxFunc(strings.Fields(p.Title), func(a, b string) int { return len(a) - len(b) })
	if len(word) < 4 {
		return word
	}
	return word[:2] + "q" + word[2:]
}

func firstSentence(p post) string {
	_, text, _ := strings.Cut(p.Body, "\n\n")
	return text[:strings.IndexAny(text, ".。")]
}
