package bench

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// likePause is how often the hot post changes, and so leaves every cache.
const likePause = 200 * time.Millisecond

func (s *site) hotPath() string { return "/api/v1/posts/" + s.hot.ID }

// publishHot makes a post for one run, so that its likes are in no other workload's tally.
func (r *rig) publishHot(ctx context.Context, _ int) (err error) {
	r.site.hot, err = r.site.publish(ctx, r.site.members[0], newCorpus(1).article())
	return err
}

func planHot(s *site) plan {
	return plan{
		method: http.MethodGet, paths: []string{s.hotPath()}, members: s.members, status: http.StatusOK,
		accept: decoded(func(_ int, _ member, got post) bool { return got.isWhole(s.hot) }),
	}
}

// likeHot has the members like the hot post in turn, and on their next turn take that back.
func (s *site) likeHot(ctx context.Context, finished <-chan struct{}) error {
	for n, want := 0, 0; ; n++ {
		method, change := http.MethodPut, 1
		if n/len(s.members)%2 == 1 {
			method, change = http.MethodDelete, -1
		}
		var got post
		req := request{method: method, path: s.hotPath() + "/like", token: s.members[n%len(s.members)].AccessToken, status: http.StatusOK}
		if err := s.api.call(ctx, req, &got); err != nil {
			return err
		}
		if want += change; got.Counts.Likes != want {
			return fmt.Errorf("the hot post has %d likes, want %d", got.Counts.Likes, want)
		}
		select {
		case <-finished:
			return nil
		case <-time.After(likePause):
		}
	}
}

func (r *rig) deleteHot(ctx context.Context) error {
	s := r.site
	if _, err := s.api.send(ctx, request{method: http.MethodDelete, path: s.hotPath(), token: s.members[0].AccessToken, status: http.StatusNoContent}); err != nil {
		return err
	}
	_, err := r.server.drain(ctx)
	return err
}
