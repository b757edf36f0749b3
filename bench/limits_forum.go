package bench

import (
	"bytes"
	"fmt"
	"net/http"
)

// timeSections reads, in turn and as a member, the pages of two sections of which one has ten times the topics. Every
// topic has a reply, and the member has left those on the first page unread.
func timeSections(s *site) (string, bool) {
	const topics, reads, tolerance = 2000, 1000, 1.2
	signInBrowsers(s)
	author, reader := s.members[0], s.members[1]
	sizes := map[string]int{"life": topics, "tech": 10 * topics}
	for slug, size := range sizes {
		add := func(n int) post {
			topic := map[string]string{"title": fmt.Sprint("Topic ", n), "body": "Opening", "section": slug}
			return decode[post](s.do(author, "POST /api/v1/posts", topic, http.StatusCreated))
		}
		reply := func(p post) {
			s.do(author, "POST "+p.path()+"/comments", map[string]string{"body": "Reply"}, http.StatusCreated)
		}
		s.parallel(size-pageSize, parallelism, func(n int) { reply(add(n)) })
		for n := range pageSize {
			p := add(n)
			s.do(reader, "POST "+p.path()+"/read", nil, http.StatusNoContent)
			reply(p)
		}
	}
	s.drain()

	reader.header = http.Header{"Cookie": {reader.cookie}}
	took := map[string]*timings{"life": {}, "tech": {}}
	for range reads {
		for slug, t := range took {
			t.time(func() {
				if unread := bytes.Count(s.get(reader, "/sections/"+slug), []byte("1 new reply")); unread != pageSize {
					fatalf("the section %s shows %d unread topics, want %d", slug, unread, pageSize)
				}
			})
		}
	}
	small, large := took["life"].percentile(.5), took["tech"].percentile(.5)
	return fmt.Sprintf("a page takes %.2f ms with %d topics, and %.2f ms with %d", small, topics, large, 10*topics),
		large > tolerance*small
}
