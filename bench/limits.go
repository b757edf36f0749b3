package bench

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"plaza/internal/infra/picture/picturetest"
)

// memoryTarget is the resident megabytes that nothing within the limits may take the server past.
const memoryTarget = 400

// A scenario is a load that is within the limits, and as costly as they allow.
type scenario struct {
	name           string
	members, posts int // that the site begins with
	// run says what it has measured apart from memory, and whether that misses a target.
	run func(*site) (result string, missed bool)
}

func (c scenario) String() string { return c.name }

func scenarios() []scenario {
	return []scenario{
		{"comments", 2, 2, readHeavyComments},
		{"feed", 2, 2, readLongFeed},
		{"drafts", 2, 2, saveHeavyDrafts},
		{"formulas", 2, 2, saveFormulas},
		{"dense-formulas", 2, 2, saveAndReadDenseFormulas},
		{"pictures", 2, 2, uploadCostlyPictures},
		{"together", 2, 2, uploadWhileReading},
		{"busy-jobs", 3, 3, timeUrgentJobs},
		{"mail-queue", 51, 2, timeResetCode},
		{"restock", 2, 2, timeRestock},
		{"draw", 2, 2, timeDraw},
		{"sections", 2, 2, timeSections},
		{"sign-ups", 2, 2, signUpMany},
		{"export", 2, 2, exportManyLikes},
	}
}

// measureLimits gives each scenario a server of its own, so that the peak of memory is that scenario's.
func measureLimits(ctx context.Context, f Flags, dir string, r *report) {
	r.printf("scenario\tpeak (target: %d MB)\t  result", memoryTarget)
	for _, c := range choose(scenarios(), f.Only) {
		slog.Info("running", "scenario", c.name)
		f.Members, f.Posts = c.members, c.posts
		withSite(ctx, f, dir, func(s *site) {
			result, missed := c.run(s)
			peak := s.megabytes("VmHWM")
			r.row(c.name, missed || peak > memoryTarget, "\t%.0f MB\t  %s", peak, result)
		})
	}
}

var longAddress = "https://example.com/" + strings.Repeat("x", 880)

// usingOneAddress returns Markdown that links to one address of 900 characters so many times.
func usingOneAddress(times int) string {
	return "[a]: " + longAddress + "\n\n" + strings.Repeat("[a]\n\n", times)
}

// heaviestPost has nearly the most characters, and nearly the most HTML for them.
func heaviestPost() string { return usingOneAddress(1400) + strings.Repeat("字", 190_000) }

// readAtOnce asks for a path from many visitors at the same moment, and says how large the reply is.
func (s *site) readAtOnce(visitors int, path string) string {
	sizes := make([]int, visitors)
	took := seconds(func() { s.parallel(visitors, visitors, func(i int) { sizes[i] = len(s.get(visitor, path)) }) })
	return fmt.Sprintf("%d at once of %.1f MB in %.1f s", visitors, float64(slices.Max(sizes))/1e6, took)
}

// readHeavyComments reads a post with 20 comments of 2 MB of HTML each, as older data can hold, and then the longest
// post with the heaviest comments that are accepted.
func readHeavyComments(s *site) (string, bool) {
	author := s.members[0]
	comment := func(times int, on post, body string, status int) {
		for range times {
			s.do(author, "POST "+on.path()+"/comments", object{"body": body}, status)
		}
	}
	short := s.publish(author, untagged("Short", "Words"))
	comment(1, short, usingOneAddress(1800), http.StatusUnprocessableEntity)
	comment(20, short, "Words", http.StatusCreated)
	html := strings.Repeat(`<a href="`+longAddress+`">a</a> `, 2100)
	s.exec("UPDATE comments SET body = '%s', html = '%s'", usingOneAddress(1800), html)
	stored := s.readAtOnce(64, "/p/"+short.ID)

	long := s.publish(author, untagged("Long", heaviestPost()))
	comment(20, long, usingOneAddress(85)+strings.Repeat("字", 8500), http.StatusCreated)
	return "oversized stored comments: " + stored + "; the heaviest page: " + s.readAtOnce(256, "/p/"+long.ID), false
}

func readLongFeed(s *site) (string, bool) {
	for i := range 20 {
		s.publish(s.members[0], untagged(strconv.Itoa(i), strings.Repeat("Some words. ", 190_000/12)))
	}
	return "a feed of 20 posts of 190,000 characters: " + s.readAtOnce(100, "/feed.atom"), false
}

// saveHeavyDrafts sends the drafts that take the most memory to render, all at once.
func saveHeavyDrafts(s *site) (string, bool) {
	const drafts = 25
	bodies := []string{
		heaviestPost(), strings.Repeat("[a](/b)\n\n", 22_000), "[a]: /b\n\n" + strings.Repeat("[a]\n\n", 39_000),
	}
	began := time.Now()
	s.parallel(drafts, drafts, func(i int) {
		draft := object{"title": "Links", "body": bodies[i%len(bodies)], "draft": true}
		s.do(s.members[0], "POST /api/v1/posts", draft, http.StatusCreated)
	})
	return fmt.Sprintf("%d drafts full of links at once, in %.1f s", drafts, time.Since(began).Seconds()), false
}

// uploadCostlyPictures sends, all at once and twice each, the costliest pictures that fit and one that does not.
func uploadCostlyPictures(s *site) (string, bool) {
	png := func(width, height int, depth byte) []byte {
		content, err := picturetest.LargePNG(width, height, depth)
		check(err, "making a PNG")
		return content
	}
	pictures := []struct {
		content []byte
		status  int
	}{
		{picturetest.LargeJPEG(8160, 6144, picturetest.JPEGLayout{Subsampled: true}), http.StatusOK},
		{picturetest.LargeJPEG(8160, 6144, picturetest.JPEGLayout{}), http.StatusOK},
		{picturetest.LargeJPEG(6000, 4000, picturetest.JPEGLayout{Progressive: true}), http.StatusOK},
		{picturetest.LargeJPEG(8000, 8000, picturetest.JPEGLayout{Progressive: true}), http.StatusOK},
		{png(5200, 3900, 16), http.StatusOK},
		{png(1080, 22_000, 8), http.StatusOK},
		{png(8000, 8000, 16), http.StatusRequestEntityTooLarge},
	}
	began, n := time.Now(), 2*len(pictures)
	s.parallel(n, n, func(i int) {
		p := pictures[i%len(pictures)]
		s.upload("image", http.DetectContentType(p.content), asFile(p.content), p.status)
	})
	return fmt.Sprintf("%d pictures of up to 64 megapixels at once, in %.0f s", n, time.Since(began).Seconds()), false
}

// uploadWhileReading sends the costly pictures to a server whose caches are full of the heaviest posts, while
// visitors keep reading those.
func uploadWhileReading(s *site) (result string, missed bool) {
	const visitors = 32
	posts := make([]post, 40)
	for i := range posts {
		posts[i] = s.publish(s.members[0], untagged(strconv.Itoa(i), heaviestPost()))
	}
	var pages atomic.Int64
	read := loop{do: func(int) { s.get(visitor, "/p/"+posts[int(pages.Add(1))%len(posts)].ID) }}
	s.during(func() { result, missed = uploadCostlyPictures(s) }, slices.Repeat([]loop{read}, visitors)...)
	result += fmt.Sprintf(", while %d visitors read %d pages of the heaviest posts", visitors, pages.Load())
	return result, missed
}

// signUpMany hashes as many passwords at a time as the server lets wait.
func signUpMany(s *site) (string, bool) {
	const signUps, atOnce = 200, 100
	took := seconds(func() { s.parallel(signUps, atOnce, func(i int) { s.signUp(fmt.Sprint("crowd", i)) }) })
	return fmt.Sprintf("%d sign-ups, %d at once, in %.1f s", signUps, atOnce, took), false
}

func exportManyLikes(s *site) (string, bool) {
	const likes = 1_000_000
	s.exec(`WITH RECURSIVE k (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM k WHERE n <= %d)
		INSERT INTO posts (id, author_id, kind, state, visibility, section, comments_closed, published_at, updated_at)
		SELECT n, m.id, 'article', 'deleted', 'public', '', FALSE, 1, 1 FROM k, members m WHERE m.username = '%s'`,
		likes, s.members[0].username)
	s.exec(`INSERT INTO reactions (post_id, member_id, kind, created_at)
		SELECT id, author_id, 'like', id FROM posts WHERE state = 'deleted'`)
	var zip []byte
	took := seconds(func() { zip = s.get(s.members[0], "/api/v1/me/export") })
	return fmt.Sprintf("%d likes in a zip of %.0f MB, in %.1f s", likes, float64(len(zip))/1e6, took), false
}
