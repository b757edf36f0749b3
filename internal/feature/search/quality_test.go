package search_test

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/testenv"
)

func readLines[T any](t *testing.T, path string) (lines []T) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var line T
		if err := decoder.Decode(&line); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line)
	}
	return lines
}

// QBQTC is titles of pages, and what people typed into a search engine. The other sets
// are paragraphs of Wikipedia, and questions that people wrote about one of them.
func TestQuestionsFindTheirParagraphs(t *testing.T) {
	t.Parallel()
	for set, want := range map[string]float64{
		"cmrc-dev": 0.980, "drcd-dev": 0.960, "xquad-en": 0.958, "qbqtc-dev": 0.815,
	} {
		t.Run(set, func(t *testing.T) {
			t.Parallel()
			folder := testenv.Data(t, "search/"+set)
			docs := readLines[struct{ ID, Title, Body string }](t, filepath.Join(folder, "docs.jsonl"))
			questions := readLines[struct {
				Text     string
				Relevant []string
			}](t, filepath.Join(folder, "queries.jsonl"))

			site := apptest.Start(t, apptest.Searching(t))
			amy, docOf := site.Member("amy"), map[string]string{}
			for i, doc := range docs {
				if i%1000 == 0 {
					amy = amy.SignIn() // on a slow machine the run outlasts a token
				}
				title := cmp.Or(strings.TrimSpace(doc.Title), "—") // a few have none
				docOf[amy.Publish(title, apptest.JSON{"body": doc.Body}).ID] = doc.ID
			}
			site.Drain()

			amy = amy.SignIn()
			sum := 0.0
			for _, question := range questions {
				found := apptest.Page[struct{ ID string }](amy,
					"/search?limit=10&q="+url.QueryEscape(question.Text), nil)
				for place, post := range found.Items {
					if slices.Contains(question.Relevant, docOf[post.ID]) {
						sum += 1 / float64(place+1)
						break
					}
				}
			}
			apptest.Contains(t, site.Log(), "searches go to PostgreSQL", false)
			mrr := sum / float64(len(questions))
			if t.Logf("MRR@10 is %.4f over %d questions", mrr, len(questions)); !(mrr >= want) {
				t.Errorf("want at least %.3f", want)
			}
		})
	}
}
