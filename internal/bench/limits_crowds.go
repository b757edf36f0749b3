package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	waiters       = 20_000
	signUps       = 200
	exportedLikes = 1_000_000
)

// timeRestock adds a unit for each in a long waiting list, and meanwhile times the site's other writes.
func (r *rig) timeRestock(ctx context.Context) (outcome, error) {
	seller, err := r.openSales(ctx, 1, 1)
	if err != nil {
		return outcome{}, err
	}
	s, writer := r.site.sales[0], r.site.members[1]
	_, err = r.server.api.send(ctx, orderRequest(s, r.site.members[0], s.passes[0]))
	if err != nil {
		return outcome{}, err
	}
	err = r.execute(ctx, newFans(waiters, time.Now().UnixMilli()),
		fmt.Sprintf("INSERT INTO drop_waiters (id, drop_id, member_id) SELECT id, %s, id FROM members WHERE id <= %d", s.id, waiters),
		fmt.Sprintf("UPDATE drops SET waiting = %d", waiters))
	if err != nil {
		return outcome{}, err
	}

	began := time.Now()
	var writes probe
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		_, err := r.server.api.send(ctx, request{
			method: http.MethodPost, path: s.path() + "/stock", token: seller.AccessToken,
			body: map[string]int{"stock": waiters}, status: http.StatusOK,
		})
		return err
	})
	group.Go(func() error {
		return await(ctx, probePause, func() (bool, error) {
			sent := time.Now()
			_, err := r.site.publish(ctx, writer, article{Title: "A note", Body: "Words", Tags: []string{}})
			if err != nil {
				return false, err
			}
			writes.took = append(writes.took, time.Since(sent))
			var now struct{ Stock struct{ Held int } }
			err = r.server.api.call(ctx, get(s.path()), &now)
			return now.Stock.Held == waiters+1, err
		})
	})
	err = group.Wait()
	if err != nil {
		return outcome{}, err
	}
	slowest := writes.percentile(1)
	return outcome{
		figure: fmt.Sprintf("%d in line were served in %.1f s, while %d other writes took at most %.0f ms",
			waiters, time.Since(began).Seconds(), len(writes.took), millis(slowest)),
		missed: slowest >= latenessTarget,
	}, nil
}

// signUpCrowd hashes as many passwords at a time as the server lets wait.
func (r *rig) signUpCrowd(ctx context.Context) (outcome, error) {
	const atOnce = 100
	began := time.Now()
	err := inParallel(ctx, signUps, atOnce, func(ctx context.Context, i int) error {
		name := "crowd" + strconv.Itoa(i)
		_, err := r.server.api.send(ctx, request{
			method: http.MethodPost, path: "/api/v1/accounts", status: http.StatusCreated,
			body: map[string]string{"username": name, "email": name + "@example.com", "password": rand.Text()},
		})
		return err
	})
	return outcome{figure: fmt.Sprintf("%d sign-ups, %d at once, in %.1f s", signUps, atOnce, time.Since(began).Seconds())}, err
}

func (r *rig) exportManyLikes(ctx context.Context) (outcome, error) {
	m := r.site.members[0]
	err := r.execute(ctx,
		fmt.Sprintf(`WITH RECURSIVE k (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM k WHERE n <= %d)
			INSERT INTO posts (id, author_id, kind, state, visibility, section, comments_closed, published_at, updated_at)
			SELECT n, m.id, 'article', 'deleted', 'public', '', FALSE, 1, 1 FROM k, members m WHERE m.username = '%s'`,
			exportedLikes, m.username),
		`INSERT INTO reactions (post_id, member_id, kind, created_at)
			SELECT id, author_id, 'like', id FROM posts WHERE state = 'deleted'`)
	if err != nil {
		return outcome{}, err
	}
	began, export := time.Now(), get("/api/v1/me/export")
	export.token, export.takes = m.AccessToken, time.Minute
	zip, err := r.server.api.send(ctx, export)
	return outcome{figure: fmt.Sprintf("%d likes in a zip of %.0f MB, in %.1f s",
		exportedLikes, float64(len(zip))/1e6, time.Since(began).Seconds())}, err
}
