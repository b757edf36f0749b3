package demo

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed content
var content embed.FS

type sampleMember struct {
	Username       string
	DisplayName    string `yaml:"display_name"`
	Bio            string
	Links, Follows []string
	Seller         bool
}

type samplePost struct {
	Author, Title, Summary, Section string
	Tags, Likes, Bookmarks          []string
	HoursAgo                        int `yaml:"hours_ago"`
	Landscape                       int // the number of its cover, if it has one
	Slug, Language                  string
	Series                          string // its title
	DueInHours                      int    `yaml:"due_in_hours"` // from now, if it is scheduled
	Views                           []int  // on each day, from its first
	Edits                           []sampleEdit
	Pinned, Paid, Mailed, Question  bool
	Comments                        []sampleComment
	body                            string
}

// sampleEdit is a change that was made after publishing. The post's file has the text as it is now.
type sampleEdit struct{ Was, Now string }

type sampleSeries struct {
	Author, Title, Description string
	Paid                       bool
}

type sampleComment struct {
	Author, Body string
	Accepted     bool // as the answer
	Likes        []string
	Replies      []sampleComment
}

type sampleMessage struct {
	From, To, Body string
	Shares         string // a post's title
}

func readList[T any](name string) (items []T, err error) {
	source, err := content.ReadFile("content/" + name)
	if err != nil {
		return nil, err
	}
	err = yaml.Unmarshal(source, &items)
	return items, err
}

func readPosts() ([]samplePost, error) {
	names, err := fs.Glob(content, "content/posts/*.md")
	if err != nil {
		return nil, err
	}
	posts := make([]samplePost, len(names))
	for i, name := range names {
		source, err := content.ReadFile(name)
		if err != nil {
			return nil, err
		}
		front, body, _ := strings.Cut(strings.ReplaceAll(string(source), "\r\n", "\n"), "\n---\n")
		if err := yaml.Unmarshal([]byte(front), &posts[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		posts[i].body = strings.TrimSpace(body)
	}
	return posts, nil
}
