package bench

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

// popularPosts is how many articles the visitors of the workload "article" read.
const popularPosts = 1000

func (s *site) popular() []post { return s.posts[:min(len(s.posts), popularPosts)] }

func planPopular(s *site) plan    { return planArticles(s.popular()) }
func planAnyArticle(s *site) plan { return planArticles(s.posts) }

// planArticles has visitors from several sites open posts as a browser does. Each page must be compressed and whole.
func planArticles(posts []post) plan {
	articles := plan{method: http.MethodGet, status: http.StatusOK}
	for _, p := range posts {
		articles.paths = append(articles.paths, "/p/"+p.ID)
	}
	for i := range 3 {
		articles.members = append(articles.members, member{header: http.Header{
			"User-Agent":      {fmt.Sprintf("Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/%d.0", 140+i)},
			"Accept-Encoding": {"gzip, deflate, br"},
			"Accept-Language": {"en-US,en;q=0.9"},
			"Referer":         {fmt.Sprintf("https://site%d.example/page", i)},
		}})
	}
	articles.accept = func(i int, _ member, reply []byte) bool {
		unzipped, err := gzip.NewReader(bytes.NewReader(reply))
		if err != nil {
			return false
		}
		text, err := io.ReadAll(unzipped)
		return err == nil && bytes.Contains(text, []byte(">"+html.EscapeString(posts[i].Title)+"</h1>")) &&
			bytes.HasSuffix(text, []byte("</html>"))
	}
	return articles
}

// openPopular reads each popular post once, so that its related posts are known, as a popular post's would be.
func openPopular(s *site) {
	articles := planPopular(s)
	for n := range articles.paths {
		s.try(articles, n)
	}
}

// checkViews waits until the authors' statistics hold every page that was served.
func checkViews(s *site) {
	authors := map[string]member{}
	for _, m := range s.members {
		authors[m.username] = m
	}
	s.await("every page that was served to be counted as a view", 2*time.Minute, time.Second, func() bool {
		var views atomic.Int64
		s.parallel(len(s.posts), parallelism, func(i int) {
			p := s.posts[i]
			views.Add(decode[struct{ Views int64 }](s.get(authors[p.Author.Username], p.path()+"/stats")).Views)
		})
		served := s.replies("GET /p/{id}", http.StatusOK)
		return served > 0 && views.Load() >= int64(served)
	})
}

// signInBrowsers gives each member a cookie, since pages take no tokens.
func signInBrowsers(s *site) {
	s.parallel(len(s.members), signUpsAtOnce, func(i int) {
		m := &s.members[i]
		form := url.Values{"login": {m.username}, "password": {m.password}}
		_, header := s.exchange(visitor, "POST /signin", form, http.StatusSeeOther)
		for _, cookie := range header["Set-Cookie"] {
			if strings.HasPrefix(cookie, "plaza_login=") {
				m.cookie, _, _ = strings.Cut(cookie, ";")
			}
		}
	})
}

// planHome asks for the page that a browser opens first. It must be whole, be the member's own,
// and be full of posts with their titles and authors.
func planHome(s *site) plan {
	home := plan{method: http.MethodGet, paths: []string{"/"}, status: http.StatusOK}
	for _, m := range s.members {
		m.header = http.Header{"Cookie": {m.cookie}}
		home.members = append(home.members, m)
	}
	known := s.postsByID()
	profile := func(username string) string { return `href="/u/` + username + `"` }
	home.accept = func(_ int, m member, reply []byte) bool {
		parts, seen := strings.Split(string(reply), "<article "), map[string]bool{}
		frame, cards := parts[0], parts[1:]
		for _, part := range cards {
			card, rest, _ := strings.Cut(part, "</article>")
			_, id, _ := strings.Cut(card, ` id="p`)
			id, _, _ = strings.Cut(id, `"`)
			p, found := known[id]
			if !found || seen[id] || !strings.Contains(card, ">"+html.EscapeString(p.Title)+"<") ||
				!strings.Contains(card, profile(p.Author.Username)) {
				return false
			}
			frame, seen[id] = frame+rest, true
		}
		return len(cards) == pageSize && strings.Contains(frame, profile(m.username)) &&
			strings.Contains(frame, `action="/signout"`) && strings.Contains(frame, "</html>")
	}
	return home
}
