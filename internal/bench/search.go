package bench

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	keywordShare = 0.02 // of the posts contain a keyword
	maxKeywords  = 500
)

type hit struct {
	post

	Tags      []string `json:"tags"`
	Highlight struct {
		Title   string `json:"title"`
		Snippet string `json:"snippet"`
	} `json:"highlight"`
}

type hitPage struct {
	Items []hit `json:"items"`
}

func searchPath(text string) string { return "/api/v1/search?q=" + url.QueryEscape(text) }

func planSearch(s *site) plan {
	known := s.postsByID()
	holders := countHolders(s.posts)
	words := keywords(holders, len(s.posts))
	paths := make([]string, len(words))
	for i, word := range words {
		paths[i] = searchPath(word)
	}
	return plan{
		method: http.MethodGet, paths: paths, members: s.members, status: http.StatusOK,
		accept: decoded(func(i int, _ member, got hitPage) bool {
			distinct := map[string]bool{}
			for _, h := range got.Items {
				if !h.sameAs(known[h.ID]) || h.Viewer == nil || !h.shows(words[i]) {
					return false
				}
				distinct[h.ID] = true
			}
			return len(distinct) == len(got.Items) && len(got.Items) >= min(pageSize, holders[words[i]])
		}),
	}
}

// shows reports whether a hit marks a match, or else has one among its tags.
func (h hit) shows(word string) bool {
	chars := []rune(word)
	return strings.Contains(h.Highlight.Title+h.Highlight.Snippet, "<mark>") ||
		strings.Contains(strings.Join(h.Tags, " "), string(chars[:min(2, len(chars))]))
}

// keywords returns the words whose share of the posts is nearest to keywordShare,
// and within a third of it if there are any.
func keywords(holders map[string]int, posts int) []string {
	ideal := max(int(keywordShare*float64(posts)), pageSize)
	distance := func(word string) int { return max(holders[word]-ideal, ideal-holders[word]) }
	words := slices.SortedFunc(maps.Keys(holders), func(a, b string) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a, b))
	})
	near := 1
	for near < min(len(words), maxKeywords) && distance(words[near]) <= ideal/3 {
		near++
	}
	return words[:near]
}

// countHolders says how many posts contain each word.
func countHolders(posts []post) map[string]int {
	chinese := map[string]bool{}
	for _, word := range newCorpus(1).languages[1].words {
		chinese[word] = true
	}
	holders := map[string]int{}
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
			holders[word]++
		}
	}
	return holders
}

// awaitIndex returns once the last post can be found, so that no workload is
// measured while the server is still indexing.
func (s *site) awaitIndex(ctx context.Context) error {
	last := slices.MaxFunc(s.posts, func(a, b post) int { return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID)) })
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	for {
		var found hitPage
		if err := s.api.call(ctx, get(searchPath(last.Title+" "+last.Body)), &found); err != nil {
			return err
		}
		if slices.ContainsFunc(found.Items, func(h hit) bool { return h.ID == last.ID }) {
			return nil
		}
		if err := sleep(ctx, time.Second); err != nil {
			return errors.Join(errors.New("the last post did not become searchable"), err)
		}
	}
}
