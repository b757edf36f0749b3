package post

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

// The limits on a post's tags.
const (
	MaxTags = 30
	MaxTag  = 64 // characters
)

var (
	errTooManyTags = fault.New(fault.Invalid, "too_many_tags", "A post may have at most {max} tags.").On("tags").
			With("max", MaxTags)
	errLongTag = fault.New(fault.Invalid, "tag_too_long", "A tag may have at most {max} characters.").On("tags").
			With("max", MaxTag)
	errDotsTag = fault.New(fault.Invalid, "invalid_tag", "A tag needs more than dots and slashes.").On("tags")
)

var (
	tagSeparator = regexp.MustCompile(`[,，、]|[\s\p{Zs}][#＃]`)
	// hashAfterCJK needs no space before it, as in "#户外#周末". C# and F# stay whole.
	hashAfterCJK = regexp.MustCompile(`([\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}])[#＃]`)
)

// TagKey is equal for tags that differ only in case or width.
func TagKey(name string) string { return text.Fold(tidyTag(name)) }

func tidyTag(name string) string {
	return strings.TrimLeft(strings.Join(strings.Fields(name), " "), "#＃ ")
}

// ParseTags cleans what an author gave. A comma always parts two tags, and so does a # after a space.
func ParseTags(given []string) ([]string, error) {
	tags := []string{}
	seen := map[string]bool{}
	for _, each := range given {
		for _, part := range tagSeparator.Split(hashAfterCJK.ReplaceAllString(each, "$1,"), -1) {
			tag, err := text.Line("tags", tidyTag(part), MaxTag)
			tag = tidyTag(tag)
			key := TagKey(tag)
			switch {
			case errors.Is(err, text.ErrTooLong):
				return nil, errLongTag
			case err != nil:
				return nil, err
			case tag == "" || seen[key]:
				continue
			case strings.Trim(key, "./") == "":
				return nil, errDotsTag // a browser would resolve its address away
			case len(tags) == MaxTags:
				return nil, errTooManyTags
			}
			seen[key] = true
			tags = append(tags, tag)
		}
	}
	return tags, nil
}

func joinTags(tags []string) string { return strings.Join(tags, ",") }

func splitStoredTags(stored string) []string {
	if stored == "" {
		return []string{}
	}
	return strings.Split(stored, ",")
}

// spellTags gives a listed post each tag's established spelling, and establishes
// it for the new ones. It goes in key order, so that two posts cannot deadlock.
func spellTags(ctx context.Context, tx *db.Tx, tags []string, at placement) ([]string, error) {
	if !at.Listed() {
		return tags, nil
	}
	q := store.New(tx)
	names := slices.Clone(tags)
	for _, tag := range slices.SortedFunc(slices.Values(tags), func(a, b string) int {
		return strings.Compare(TagKey(a), TagKey(b))
	}) {
		key := TagKey(tag)
		if err := q.InsertTag(ctx, store.InsertTagParams{TagKey: key, Name: tag}); err != nil {
			return nil, fmt.Errorf("insert tag: %w", err)
		}
		name, err := q.TagName(ctx, key)
		if err != nil {
			return nil, fmt.Errorf("read tag name: %w", err)
		}
		names[slices.Index(tags, tag)] = name
	}
	return names, nil
}
