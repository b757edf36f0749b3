package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	followsEach   = 20
	signUpsAtOnce = 2 // the server hashes only a few passwords at once, and refuses the rest
)

// A site is a running server, and what the benchmark has put on it.
type site struct {
	Flags

	ctx      context.Context
	cancel   context.CancelCauseFunc
	cleanups []func()

	dir                       string
	addr, floorAddr           string
	databaseURL, databaseName string  // empty on SQLite
	nodes                     []*node // profiles and memory figures are those of the first
	client                    *http.Client

	members  []member
	posts    []post // as they were sent, in shuffled order
	fanLikes int    // that each post began with
	hot      post   // while that workload is being measured
	drops    []drop // of the rush that is being measured
}

type member struct {
	username, password string
	header             http.Header // that each of their requests has
	cookie             string      // empty until a page needs it
	remark             string      // what this member writes in comments
	follows            map[string]bool
	refreshToken       string
	expires            time.Time // when their access token does
}

// withSite starts a server, fills it, calls use, and removes it again.
func withSite(ctx context.Context, f Flags, parent string, use func(*site)) {
	dir, err := os.MkdirTemp(parent, "")
	check(err, "making a scratch folder")
	s := &site{Flags: f, dir: dir, client: newClient(f.Duration)}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	defer s.cancel(nil)
	defer func() { // also after a bug's panic, which must not leave servers running
		for _, cleanup := range slices.Backward(s.cleanups) {
			err = errors.Join(err, catch(cleanup))
		}
		if err != nil {
			log, _ := os.ReadFile(filepath.Join(dir, "log")) // there is none if nothing was started
			fatalf("%w\nthe server's log ends:\n%s", err, log[max(0, len(log)-4<<10):])
		}
	}()
	err = catch(func() {
		s.configure()
		s.start()
		s.fill()
		use(s)
		s.checkRunning()
	})
}

// cleanup has f called when the site is removed. It must work after an interrupt, so it cannot use s.ctx.
func (s *site) cleanup(f func()) { s.cleanups = append(s.cleanups, f) }

// fill signs members up, has them follow each other, and has them publish, all through the API.
func (s *site) fill() {
	slog.Info("filling the site", "members", s.Members, "posts", s.Posts)
	s.members, s.posts = make([]member, s.Members), make([]post, s.Posts)
	s.parallel(s.Members, signUpsAtOnce, func(i int) { s.members[i] = s.signIn(s.signUp(fmt.Sprint("member", i))) })

	corpus := newCorpus(1)
	for i := range s.members {
		s.members[i].remark = corpus.remark()
	}
	distances := make([][]int, s.Members)
	for i := range distances {
		distances[i] = corpus.rand.Perm(s.Members - 1)[:min(followsEach, s.Members-1)]
	}
	s.parallel(s.Members, parallelism, func(i int) {
		for _, distance := range distances[i] {
			s.follow(s.members[i], s.members[(i+1+distance)%s.Members])
		}
	})

	articles := make([]article, s.Posts)
	for i := range articles {
		articles[i] = corpus.article()
	}
	// Shuffled, so that the workloads do not walk the table in the order in which it was written.
	order := corpus.rand.Perm(s.Posts)
	s.parallel(s.Posts, parallelism, func(i int) { s.posts[order[i]] = s.publish(s.members[i%s.Members], articles[i]) })
}

// awaitIndex returns once the last post can be found, so that nothing is measured while the server is indexing.
func (s *site) awaitIndex() {
	last := s.posts[0]
	for _, p := range s.posts {
		if len(p.ID) > len(last.ID) || len(p.ID) == len(last.ID) && p.ID > last.ID {
			last = p
		}
	}
	s.await("the last post to be searchable", 10*time.Minute, time.Second, func() bool {
		found := decode[page[created]](s.get(visitor, searchPath(last.Title+" "+last.Body)))
		return slices.Contains(found.Items, created{last.ID})
	})
}

func searchPath(text string) string { return "/api/v1/search?q=" + url.QueryEscape(text) }

func (s *site) signUp(name string) member {
	m := member{username: name, password: rand.Text(), follows: map[string]bool{}}
	account := object{"username": name, "email": name + "@example.com", "password": m.password}
	s.do(visitor, "POST /api/v1/accounts", account, http.StatusCreated)
	return m
}

func (s *site) signIn(m member) member {
	return s.withTokens(m, "POST /api/v1/auth/login", object{"login": m.username, "password": m.password})
}

// renewTokens replaces the access tokens that might expire during the next measurement.
func (s *site) renewTokens() {
	s.parallel(len(s.members), parallelism, func(i int) {
		if m := s.members[i]; time.Until(m.expires) < s.Duration+5*time.Minute {
			s.members[i] = s.withTokens(m, "POST /api/v1/auth/refresh", object{"refresh_token": m.refreshToken})
		}
	})
}

func (s *site) withTokens(m member, route string, proof object) member {
	tokens := decode[struct {
		Access    string `json:"access_token"`
		Refresh   string `json:"refresh_token"`
		ExpiresIn int    `json:"expires_in"`
	}](s.do(visitor, route, proof, http.StatusOK))
	m.header, m.refreshToken = http.Header{"Authorization": {"Bearer " + tokens.Access}}, tokens.Refresh
	m.expires = time.Now().Add(time.Duration(tokens.ExpiresIn) * time.Second)
	return m
}

func (s *site) follow(follower, other member) {
	s.do(follower, "PUT /api/v1/users/"+other.username+"/follow", nil, http.StatusNoContent)
	follower.follows[other.username] = true
}

func (s *site) publish(author member, a article) post {
	made := decode[created](s.do(author, "POST /api/v1/posts", a, http.StatusCreated))
	return post{ID: made.ID, Title: a.Title, Body: a.Body, Author: user{author.username}}
}

func untagged(title, body string) article { return article{title, body, []string{}} }

// upload announces, sends and confirms a file of the first member's, and returns its id. status is the confirmation's.
func (s *site) upload(purpose, contentType string, file *io.SectionReader, status int) string {
	announcement := object{"purpose": purpose, "content_type": contentType, "size": file.Size()}
	made := decode[struct {
		ID     string
		Upload struct {
			Method, URL string
			Headers     map[string]string
		}
	}](s.do(s.members[0], "POST /api/v1/uploads", announcement, http.StatusCreated))
	sender := member{header: http.Header{"Content-Type": {contentType}}}
	for name, value := range made.Upload.Headers {
		sender.header.Set(name, value)
	}
	s.do(sender, made.Upload.Method+" "+made.Upload.URL, file, http.StatusOK)
	s.do(s.members[0], "POST /api/v1/uploads/"+made.ID+"/complete", nil, status)
	return made.ID
}
