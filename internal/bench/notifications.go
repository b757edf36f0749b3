package bench

import (
	"context"
	"fmt"
	"net/url"
)

type notification struct {
	Kind       string `json:"kind"`
	ActorCount int    `json:"actor_count"`
	Post       post   `json:"post"`
	Drop       struct {
		ID string `json:"id"`
	} `json:"drop"`
}

// checkLikeNotifications fails unless every author was told of each like by someone else, once.
func (s *site) checkLikeNotifications(ctx context.Context) error {
	return inParallel(ctx, len(s.members), parallelism, func(ctx context.Context, i int) error {
		m := s.members[i]
		posts, err := listAll[post](ctx, s.api, m, "/api/v1/users/"+m.username+"/posts")
		if err != nil {
			return err
		}
		notifications, err := listAll[notification](ctx, s.api, m, "/api/v1/notifications")
		if err != nil {
			return err
		}
		return compareLikes(posts, notifications, s.fansLikes)
	})
}

// compareLikes takes the posts as their author sees them. Each began with some untold likes.
func compareLikes(posts []post, notifications []notification, untold int) error {
	told := map[string]int{}
	for _, n := range notifications {
		if n.Kind == "like" {
			told[n.Post.ID] += n.ActorCount
		}
	}
	for _, p := range posts {
		want := p.Counts.Likes - untold
		if p.Viewer != nil && p.Viewer.Liked {
			want--
		}
		if told[p.ID] != want {
			return fmt.Errorf("post %s has %d likes by others, but its author was told of %d", p.ID, want, told[p.ID])
		}
	}
	return nil
}

func listAll[T any](ctx context.Context, api *client, as member, path string) (all []T, err error) {
	for query := (url.Values{"limit": {"100"}}); ; {
		var page struct {
			Items      []T    `json:"items"`
			NextCursor string `json:"next_cursor"`
		}
		req := get(path + "?" + query.Encode())
		req.token = as.AccessToken
		err := api.call(ctx, req, &page)
		if all = append(all, page.Items...); err != nil || page.NextCursor == "" {
			return all, err
		}
		query.Set("cursor", page.NextCursor)
	}
}
