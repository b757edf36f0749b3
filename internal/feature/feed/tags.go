package feed

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"plaza/internal/core/page"
	"plaza/internal/feature/feed/internal/store"
	"plaza/internal/infra/db"
)

const (
	// MaxHotTags is the length of the list of hot tags.
	MaxHotTags = page.MaxLimit
	// tagSample is how many of the hottest posts lend their score to their tags.
	tagSample = 2000
)

// Tag is a hot tag.
type Tag struct {
	Name  string
	Posts int64   // all the public ones
	Score float64 // the sum of its hot posts' scores
}

type rankedTag = store.HotTagsRow

// HotTags lists the tags of the hottest public posts, the hottest first.
func (s *Service) HotTags(ctx context.Context, req page.Request) (page.List[Tag], error) {
	ranked, err := s.hotTags.Get(ctx, struct{}{})
	if err != nil {
		return page.List[Tag]{}, err
	}
	list, err := page.Cut(s.cursors, req, "hot-tags", ranked)
	if err != nil {
		return page.List[Tag]{}, err
	}
	now := s.db.Now().UnixMilli()
	return page.List[Tag]{Next: list.Next, Items: each(list.Items, func(t rankedTag) Tag {
		return Tag{Name: t.Name, Posts: t.Posts, Score: scoreAt(t.Rank, now)}
	})}, nil
}

func (s *Service) loadHotTags(ctx context.Context, _ struct{}) ([]rankedTag, error) {
	return store.New(s.db.Standby()).HotTags(ctx)
}

// rankTags replaces the hot tags if the ranking of posts has moved on.
func (s *Service) rankTags(ctx context.Context) error {
	state, err := store.New(s.db).HotState(ctx)
	if err != nil || state.TagsGeneration == state.Generation {
		return err
	}
	tags, err := s.hottestTags(ctx)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		if claimed, err := q.ClaimTags(ctx, state.Generation); claimed == 0 || err != nil {
			return err
		}
		if err := q.DeleteHotTags(ctx); err != nil {
			return fmt.Errorf("delete hot tags: %w", err)
		}
		for _, tag := range tags {
			if err := q.InsertHotTag(ctx, tag); err != nil {
				return fmt.Errorf("insert hot tag: %w", err)
			}
		}
		return s.hotTags.Invalidate(ctx, tx, struct{}{})
	})
}

func (s *Service) hottestTags(ctx context.Context) ([]store.InsertHotTagParams, error) {
	q := store.New(s.db)
	rows, err := q.TagsOfHottest(ctx, tagSample)
	if err != nil {
		return nil, fmt.Errorf("read the tags of the hottest posts: %w", err)
	}
	ranks := map[string][]int64{}
	for _, row := range rows {
		if row.Rank >= 0 { // a demoted newcomer makes no tag hot
			ranks[row.TagKey] = append(ranks[row.TagKey], row.Rank)
		}
	}
	var tags []store.InsertHotTagParams
	for key, of := range ranks {
		tags = append(tags, store.InsertHotTagParams{TagKey: key, Rank: sumRanks(of)})
	}
	slices.SortFunc(tags, func(a, b store.InsertHotTagParams) int {
		return cmp.Or(cmp.Compare(b.Rank, a.Rank), cmp.Compare(a.TagKey, b.TagKey))
	})
	tags = tags[:min(len(tags), MaxHotTags)]
	for i := range tags {
		facts, err := q.TagSummary(ctx, tags[i].TagKey)
		if err != nil {
			return nil, fmt.Errorf("count a tag's posts: %w", err)
		}
		tags[i].Name, tags[i].Posts = facts.Name, facts.Posts
	}
	return tags, nil
}

// sumRanks returns the rank of the sum of some scores. It adds them as of the
// highest rank, where even those of posts from years ago are not yet zero.
func sumRanks(ranks []int64) int64 {
	highest, sum := slices.Max(ranks), 0.0
	for _, rank := range ranks {
		sum += scoreAt(rank, highest)
	}
	return highest + int64(math.Round(math.Log2(sum)*float64(HalfLife.Milliseconds())))
}
