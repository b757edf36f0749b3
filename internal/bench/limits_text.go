package bench

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// usingOneAddress returns Markdown that links to one address of 900 characters so many times.
func usingOneAddress(times int) string {
	return "[a]: " + longAddress + "\n\n" + strings.Repeat("[a]\n\n", times)
}

var longAddress = "https://example.com/" + strings.Repeat("x", 880)

// readAtOnce asks for a path from many visitors at the same moment, and says how large the reply is.
func (r *rig) readAtOnce(ctx context.Context, visitors int, path string) (string, error) {
	var size atomic.Int64
	began := time.Now()
	err := inParallel(ctx, visitors, visitors, func(ctx context.Context, _ int) error {
		reply, err := r.server.api.send(ctx, get(path))
		size.Store(int64(len(reply)))
		return err
	})
	return fmt.Sprintf("%d at once of %.1f MB in %.1f s", visitors, float64(size.Load())/1e6, time.Since(began).Seconds()), err
}

func (r *rig) comment(ctx context.Context, on post, body string, status int) error {
	_, err := r.server.api.send(ctx, request{
		method: http.MethodPost, path: "/api/v1/posts/" + on.ID + "/comments", token: r.site.members[0].AccessToken,
		body: map[string]string{"body": body}, status: status,
	})
	return err
}

// readHeavyComments reads a post with 20 comments of 2 MB of HTML each, as older data can hold, and then the longest
// post with the heaviest comments that are accepted.
func (r *rig) readHeavyComments(ctx context.Context) (outcome, error) {
	const comments = 20
	author := r.site.members[0]
	short, err := r.site.publish(ctx, author, article{Title: "Short", Body: "Words", Tags: []string{}})
	if err != nil {
		return outcome{}, err
	}
	err = r.comment(ctx, short, usingOneAddress(1800), http.StatusUnprocessableEntity)
	if err != nil {
		return outcome{}, err
	}
	err = inParallel(ctx, comments, 1, func(ctx context.Context, _ int) error {
		return r.comment(ctx, short, "Words", http.StatusCreated)
	})
	if err != nil {
		return outcome{}, err
	}
	html := strings.Repeat(`<a href="`+longAddress+`">a</a> `, 2100)
	err = r.execute(ctx, fmt.Sprintf("UPDATE comments SET body = '%s', html = '%s'", usingOneAddress(1800), html))
	if err != nil {
		return outcome{}, err
	}
	stored, err := r.readAtOnce(ctx, 64, "/p/"+short.ID)
	if err != nil {
		return outcome{}, err
	}

	long, err := r.site.publish(ctx, author, article{Title: "Long", Body: heaviestPost(), Tags: []string{}})
	if err != nil {
		return outcome{}, err
	}
	err = inParallel(ctx, comments, 1, func(ctx context.Context, _ int) error {
		return r.comment(ctx, long, usingOneAddress(85)+strings.Repeat("字", 8500), http.StatusCreated)
	})
	if err != nil {
		return outcome{}, err
	}
	accepted, err := r.readAtOnce(ctx, 256, "/p/"+long.ID)
	return outcome{figure: "oversized stored comments: " + stored + "; the heaviest page: " + accepted}, err
}

// heaviestPost has nearly the most characters, and nearly the most HTML for them.
func heaviestPost() string { return usingOneAddress(1400) + strings.Repeat("字", 190_000) }

func (r *rig) readLongFeed(ctx context.Context) (outcome, error) {
	err := inParallel(ctx, 20, 1, func(ctx context.Context, i int) error {
		body := strings.Repeat("Some words. ", 190_000/12)
		_, err := r.site.publish(ctx, r.site.members[0], article{Title: strconv.Itoa(i), Body: body, Tags: []string{}})
		return err
	})
	if err != nil {
		return outcome{}, err
	}
	figure, err := r.readAtOnce(ctx, 100, "/feed.atom")
	return outcome{figure: "a feed of 20 posts of 190,000 characters: " + figure}, err
}

// saveHeavyDrafts sends the drafts that take the most memory to render, all at once.
func (r *rig) saveHeavyDrafts(ctx context.Context) (outcome, error) {
	const drafts = 25
	bodies := []string{heaviestPost(), strings.Repeat("[a](/b)\n\n", 22_000), "[a]: /b\n\n" + strings.Repeat("[a]\n\n", 39_000)}
	began := time.Now()
	err := inParallel(ctx, drafts, drafts, func(ctx context.Context, i int) error {
		_, err := r.server.api.send(ctx, request{
			method: http.MethodPost, path: "/api/v1/posts", token: r.site.members[0].AccessToken, status: http.StatusCreated,
			body: map[string]any{"title": "Links", "body": bodies[i%len(bodies)], "draft": true},
		})
		return err
	})
	return outcome{figure: fmt.Sprintf("%d drafts full of links at once, in %.1f s", drafts, time.Since(began).Seconds())}, err
}
