package search

import (
	"context"
	"fmt"
	"unicode"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/terms"
	"plaza/internal/feature/post"
	"plaza/internal/feature/search/internal/store"
	"plaza/internal/feature/social"
)

// How many of each are suggested.
const (
	MaxSuggestions  = 8 // titles
	suggestedPeople = 3
	suggestedTags   = 3
)

// Suggestions are what starts with the text that is being typed.
type Suggestions struct {
	Posts  []*post.Post // with distinct titles, the newest first
	People []*social.Person
	Tags   []string
}

// Suggest completes a text. Titles and names also match in pinyin.
func (s *Service) Suggest(ctx context.Context, v access.Viewer, text string) (found Suggestions, err error) {
	text, err = s.admit(ctx, suggestions, v, text)
	typed := prefixOf(text)
	if typed == "" || err != nil {
		return found, err
	}
	found.Posts, err = s.suggestPosts(ctx, v, typed)
	if err != nil {
		return found, err
	}
	asked := listing{question: question{method: byName, text: string(typed)}}
	people, err := fill(ctx, s, asked, page.Request{Limit: suggestedPeople},
		func(_ *ranking, ids []id.ID) ([]*social.Person, error) {
			return s.peopleWho(ctx, v, ids, func(p *social.Person) bool { return isCalled(p, typed) })
		})
	if err != nil {
		return found, err
	}
	found.People = people.Items
	found.Tags, err = s.suggestTags(ctx, v, post.TagKey(text))
	return found, err
}

func (s *Service) suggestPosts(ctx context.Context, v access.Viewer, typed prefix) ([]*post.Post, error) {
	seen := map[string]bool{}
	asked := listing{question: question{method: byTitle, text: string(typed)}}
	list, err := fill(ctx, s, asked, page.Request{Limit: MaxSuggestions},
		func(_ *ranking, ids []id.ID) ([]*post.Post, error) {
			posts, err := s.posts.LoadMatching(ctx, v, ids, post.Filter{})
			if err != nil {
				return nil, err
			}
			for i, p := range posts {
				if p == nil {
					continue
				}
				if title := spelling(p.Title); !seen[title] && typed.starts(terms.Words(p.Title)) {
					seen[title] = true
				} else {
					posts[i] = nil
				}
			}
			return posts, nil
		})
	return list.Items, err
}

// suggestTags offers a tag only if the viewer may see one of its newest posts.
func (s *Service) suggestTags(ctx context.Context, v access.Viewer, key string) (names []string, err error) {
	const postsPerTag = 10
	tags, err := store.New(s.db.Standby()).TagsBetween(ctx, store.TagsBetweenParams{
		FirstKey: key, LastKey: key + string(unicode.MaxRune), N: 3 * suggestedTags,
	})
	if err != nil {
		return nil, fmt.Errorf("list the tags with a prefix: %w", err)
	}
	for _, tag := range tags {
		newest, err := s.posts.NewestTagged(ctx, tag.TagKey, postsPerTag)
		if err != nil {
			return nil, err
		}
		visible := false
		err = s.posts.EachVisible(ctx, v, page.IDs(newest), access.ByList, func(_ int, p post.Post) {
			visible = visible || p.Listed()
		})
		if err != nil {
			return nil, err
		}
		if visible {
			names = append(names, tag.Name)
		}
		if len(names) == suggestedTags {
			break
		}
	}
	return names, nil
}
