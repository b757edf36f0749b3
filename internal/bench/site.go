package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	followsEach = 20

	// The server hashes only a few passwords at once, and turns a crowd away.
	signUpsAtOnce = 2
)

// A site is what the benchmark has put on the server.
type site struct {
	fansLikes int // on each post

	api     *client
	totals  func(ctx context.Context, series ...string) ([]float64, error)
	hot     post   // while that workload is being measured
	sales   []sale // of the rush that is being measured
	members []member
	posts   []post // as they were sent, in shuffled order
}

type member struct {
	username string
	password string
	cookie   string // empty until a page needs it
	remark   string // what this member writes in comments
	follows  map[string]bool
	tokens
	signedInAt time.Time
}

// fill signs members up, has them follow each other, and has them publish, all through the API.
func fill(ctx context.Context, api *client, members, posts int) (*site, error) {
	s := &site{api: api, members: make([]member, members), posts: make([]post, posts)}
	corpus := newCorpus(1)
	for i := range s.members {
		s.members[i] = member{username: fmt.Sprintf("member%d", i), remark: corpus.remark(), follows: map[string]bool{}}
	}
	if err := inParallel(ctx, members, signUpsAtOnce, s.signUp); err != nil {
		return nil, err
	}

	follows := make([][]int, members)
	for i := range follows {
		follows[i] = corpus.rand.Perm(members - 1)[:min(followsEach, members-1)]
	}
	if err := inParallel(ctx, members, parallelism, func(ctx context.Context, i int) error {
		return s.follow(ctx, i, follows[i])
	}); err != nil {
		return nil, err
	}

	articles := make([]article, posts)
	for i := range articles {
		articles[i] = corpus.article()
	}
	// Shuffled, so that the workloads do not walk the table in the order in which it was written.
	place := corpus.rand.Perm(posts)
	return s, inParallel(ctx, posts, parallelism, func(ctx context.Context, i int) (err error) {
		s.posts[place[i]], err = s.publish(ctx, s.members[i%members], articles[i])
		return err
	})
}

func (s *site) signUp(ctx context.Context, i int) error {
	m := &s.members[i]
	m.password = rand.Text()
	if _, err := s.api.send(ctx, request{
		method: http.MethodPost, path: "/api/v1/accounts", status: http.StatusCreated,
		body: map[string]string{"username": m.username, "email": m.username + "@example.com", "password": m.password},
	}); err != nil {
		return err
	}
	return s.getTokens(ctx, m, "/api/v1/auth/login", map[string]string{"login": m.username, "password": m.password})
}

// renewTokens replaces the access tokens that would expire within the given time.
func (s *site) renewTokens(ctx context.Context, within time.Duration) error {
	return inParallel(ctx, len(s.members), parallelism, func(ctx context.Context, i int) error {
		m := &s.members[i]
		if time.Since(m.signedInAt)+within < time.Duration(m.ExpiresIn)*time.Second {
			return nil
		}
		return s.getTokens(ctx, m, "/api/v1/auth/refresh", map[string]string{"refresh_token": m.RefreshToken})
	})
}

func (s *site) getTokens(ctx context.Context, m *member, path string, proof map[string]string) error {
	m.signedInAt = time.Now()
	return s.api.call(ctx, request{method: http.MethodPost, path: path, body: proof, status: http.StatusOK}, &m.tokens)
}

// follow takes the others by their distance after the follower, who therefore cannot be one of them.
func (s *site) follow(ctx context.Context, follower int, distances []int) error {
	for _, distance := range distances {
		other := s.members[(follower+1+distance)%len(s.members)]
		if _, err := s.api.send(ctx, request{
			method: http.MethodPut, path: "/api/v1/users/" + other.username + "/follow",
			token: s.members[follower].AccessToken, status: http.StatusNoContent,
		}); err != nil {
			return err
		}
		s.members[follower].follows[other.username] = true
	}
	return nil
}

func (s *site) publish(ctx context.Context, author member, a article) (post, error) {
	var made post
	err := s.api.call(ctx, request{
		method: http.MethodPost, path: "/api/v1/posts", token: author.AccessToken, body: a, status: http.StatusCreated,
	}, &made)
	return post{ID: made.ID, Title: a.Title, Body: a.Body, Author: user{author.username}}, err
}

func (s *site) postsByID() map[string]post {
	known := make(map[string]post, len(s.posts))
	for _, p := range s.posts {
		known[p.ID] = p
	}
	return known
}

func (s *site) postPaths(suffix string) []string {
	paths := make([]string, len(s.posts))
	for i, p := range s.posts {
		paths[i] = "/api/v1/posts/" + p.ID + suffix
	}
	return paths
}

// eachListedPost pages through the public list, and fails unless it holds as many posts as were made.
func (s *site) eachListedPost(ctx context.Context, visit func(post)) error {
	query, seen := url.Values{"limit": {"100"}}, 0
	for range len(s.posts) {
		var page postPage
		if err := s.api.call(ctx, get("/api/v1/posts?"+query.Encode()), &page); err != nil {
			return err
		}
		for _, p := range page.Items {
			visit(p)
		}
		if seen += len(page.Items); page.NextCursor == "" {
			break
		}
		query.Set("cursor", page.NextCursor)
	}
	if seen != len(s.posts) {
		return fmt.Errorf("the list holds %d posts, but %d were published", seen, len(s.posts))
	}
	return nil
}

// inParallel calls do for 0 to n-1, at most limit at a time, and stops at the first error.
func inParallel(ctx context.Context, n, limit int, do func(context.Context, int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i := 0; i < n && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return do(groupCtx, i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
