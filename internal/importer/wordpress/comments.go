package wordpress

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/core/dom"
	"plaza/internal/importer/htmlpost"
	"plaza/internal/importer/source"
)

// Some people type their address where the form asks for a name.
var addressInName = regexp.MustCompile(`\S+@\S+\.\S+|(?i:https?://|www\.)\S+|\b\d{1,3}(?:\.\d{1,3}){3}\b`)

const anonymous = "Anonymous"

func (s *site) addComments(text *source.Text, it *item) {
	for _, c := range it.comments {
		body, losses, err := commentBody(c)
		switch {
		case err != nil:
			losses = []source.Loss{{Line: c.content.Line, What: "a comment is left out: " + err.Error()}}
		case body == "":
			losses = []source.Loss{{Line: c.content.Line, What: "a comment without text is left out"}}
		default:
			text.Comments = append(text.Comments, source.Comment{
				Key: c.id, Parent: c.parent, Name: writerName(c.author), Body: body, Date: s.date(c.dateGMT, c.date),
				Line: c.content.Line,
			})
		}
		text.Losses = append(text.Losses, losses...)
	}
	text.Comments = inOrder(text.Comments)
	for _, left := range []struct {
		count int
		what  string
	}{
		{it.unapproved, "comments that were not approved"}, {it.pings, "pingbacks, trackbacks and editors' notes"},
		{it.commentsWithoutRoom, fmt.Sprintf("comments beyond the first %d MiB", maxItemBytes>>20)},
	} {
		if left.count > 0 {
			what := fmt.Sprintf("%s are left out: %d", left.what, left.count)
			text.Losses = append(text.Losses, source.Loss{Line: it.line, What: what})
		}
	}
}

// inOrder puts the oldest comment first, but none before the one that it answers. A reply whose parent is left out
// stands by itself.
func inOrder(comments []source.Comment) (ordered []source.Comment) {
	slices.SortStableFunc(comments, func(a, b source.Comment) int { return a.Date.Compare(b.Date) })
	place := map[string]int{}
	for i, c := range comments {
		place[c.Key] = i
	}
	taken := make([]bool, len(comments))
	for i := range comments {
		var chain []source.Comment
		for at, found := i, true; found && !taken[at]; at, found = place[comments[at].Parent] {
			taken[at] = true
			c := comments[at]
			if _, kept := place[c.Parent]; !kept {
				c.Parent = ""
			}
			chain = append(chain, c)
		}
		slices.Reverse(chain)
		ordered = append(ordered, chain...)
	}
	return ordered
}

func writerName(typed string) string {
	name := strings.Trim(addressInName.ReplaceAllString(htmlpost.PlainText(typed), ""), " (<")
	if name == "" {
		return anonymous
	}
	return name
}

func commentBody(c comment) (string, []source.Loss, error) {
	post, err := htmlpost.Parse(withFormulas(c.content.Text), c.content)
	if err != nil {
		return "", nil, err
	}
	post.SetPaywall(nil)
	dom.Remove(post.FindComment(htmlpost.More))
	addParagraphs(post.Body)
	return post.Markdown()
}

var jetpackFormula = regexp.MustCompile(`\$latex[ =]([^$]+)\$`)

// withFormulas replaces the one kind of shortcode that works in comments.
func withFormulas(text string) string {
	return jetpackFormula.ReplaceAllStringFunc(text, func(typed string) string {
		return formula(jetpackFormula.FindStringSubmatch(typed)[1], false)
	})
}
