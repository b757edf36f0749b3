package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"plaza/internal/infra/mail/smtptest"
)

const (
	latenessTarget = time.Second
	codeTarget     = 5 * time.Second
	queuedMails    = 2000

	importedPosts = 100
	importedRunes = 190_000
	erasedPosts   = 2000
	erasedFans    = 20_000

	probePause = 20 * time.Millisecond
	probeLimit = 10 * time.Minute
)

// timeUrgentJobs watches order deadlines and notifications while SMTP hangs, an import of long Chinese posts is
// indexed and a large account is erased.
func (r *rig) timeUrgentJobs(ctx context.Context) (_ outcome, err error) {
	leaver, reader, author := r.site.members[0], r.site.members[1], r.site.members[2]
	err = r.enlargeAccount(ctx, leaver)
	if err != nil {
		return outcome{}, err
	}
	file, err := writeLongPosts(r.dir)
	if err != nil {
		return outcome{}, err
	}
	smtp, err := r.useSMTP(ctx, func(ctx context.Context, _ string) string {
		<-ctx.Done()
		return "421 Closing"
	})
	if err != nil {
		return outcome{}, err
	}
	defer func() { err = errors.Join(err, smtp.Close()) }()
	seller, err := r.openSales(ctx, 1, 1)
	if err != nil {
		return outcome{}, err
	}

	var done atomic.Bool
	var deadlines, notifications probe
	group, groupCtx := errgroup.WithContext(ctx)
	repeat := func(into *probe, once func() (time.Duration, error)) {
		group.Go(func() error {
			for !done.Load() {
				late, err := once()
				if err != nil {
					return err
				}
				into.took = append(into.took, late)
			}
			return nil
		})
	}
	repeat(&deadlines, func() (time.Duration, error) { return r.timeDeadline(groupCtx, seller, reader) })
	repeat(&notifications, func() (time.Duration, error) { return r.timeNotification(groupCtx, author, reader) })
	began := time.Now()
	group.Go(func() error {
		defer done.Store(true)
		return r.importAndErase(groupCtx, file, author, leaver)
	})
	err = group.Wait()
	if err != nil {
		return outcome{}, err
	}
	deadline, notification := deadlines.percentile(1), notifications.percentile(1)
	return outcome{
		figure: fmt.Sprintf("in %.0f s of bulk work, %d deadlines at most %.0f ms late, and %d notifications %.0f ms",
			time.Since(began).Seconds(), len(deadlines.took), millis(deadline),
			len(notifications.took), millis(notification)),
		missed: max(deadline, notification) >= latenessTarget,
	}, nil
}

// enlargeAccount gives a member many posts and followers.
func (r *rig) enlargeAccount(ctx context.Context, m member) error {
	article := newCorpus(2).article()
	err := inParallel(ctx, erasedPosts, parallelism, func(ctx context.Context, _ int) error {
		_, err := r.site.publish(ctx, m, article)
		return err
	})
	if err != nil {
		return err
	}
	_, err = r.server.drain(ctx)
	if err != nil {
		return err
	}
	return r.execute(ctx, newFans(erasedFans, time.Now().UnixMilli()),
		fmt.Sprintf(`INSERT INTO relations (member_id, other_id, kind, created_at)
			SELECT fan.id, m.id, 'follow', fan.created_at FROM members fan, members m
			WHERE m.username = '%s' AND fan.id <= %d`, m.username, erasedFans),
		fmt.Sprintf(`UPDATE members SET following_count = 1 WHERE id <= %d`, erasedFans),
		fmt.Sprintf(`UPDATE members SET follower_count = follower_count + %d WHERE username = '%s'`,
			erasedFans, m.username))
}

func writeLongPosts(dir string) (path string, err error) {
	c := newCorpus(3)
	var lines bytes.Buffer
	for range importedPosts {
		var body strings.Builder
		for body.Len() < 3*importedRunes {
			body.WriteString(c.phrase(c.languages[1], 60) + "。\n\n")
		}
		err = json.NewEncoder(&lines).Encode(
			map[string]string{"title": c.phrase(c.languages[1], 5), "body": body.String()})
		if err != nil {
			return "", err
		}
	}
	path = filepath.Join(dir, "posts.jsonl")
	return path, os.WriteFile(path, lines.Bytes(), 0o600)
}

// useSMTP restarts the server with a mail server, and with every member's address verified.
func (r *rig) useSMTP(ctx context.Context, reply func(context.Context, string) string) (*smtptest.Server, error) {
	err := r.execute(ctx, `UPDATE members SET email_verified = TRUE WHERE username LIKE 'member%'`)
	if err != nil {
		return nil, err
	}
	smtp, err := smtptest.Start(reply)
	if err != nil {
		return nil, err
	}
	err = r.server.restart(ctx, "PLAZA_SMTP_URL="+smtp.URL)
	if err != nil {
		return nil, errors.Join(err, smtp.Close())
	}
	return smtp, nil
}

// importAndErase returns once the bulk workers have nothing left to do.
func (r *rig) importAndErase(ctx context.Context, file string, author, leaver member) error {
	cmd := exec.CommandContext(ctx, r.server.binary, "import", "posts", "--author", author.username, file)
	cmd.Env = r.server.nodes[0].env
	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("plaza import posts: %w: %s", err, excerpt(output))
	}
	_, err = r.server.api.send(ctx, request{
		method: http.MethodPost, path: "/api/v1/me/delete", token: leaver.AccessToken,
		body: map[string]string{"password": leaver.password}, status: http.StatusNoContent,
	})
	if err != nil {
		return err
	}
	return await(ctx, time.Second/2, func() (bool, error) {
		left, err := r.count(ctx, "SELECT count(*) FROM outbox WHERE class = 'bulk' AND id > 0")
		return left == 0, err
	})
}

// timeDeadline orders without paying, and returns how long after its deadline the hold was seen to end.
func (r *rig) timeDeadline(ctx context.Context, seller, buyer member) (time.Duration, error) {
	var drop struct{ ID string }
	err := r.server.api.call(ctx, request{
		method: http.MethodPost, path: "/api/v1/drops", token: seller.AccessToken, status: http.StatusCreated,
		body: map[string]any{
			"title": "Print " + rand.Text()[:8], "stock": 1, "price": map[string]any{"amount": 9900, "currency": "CNY"},
			"payment": "manual", "instructions": "Pay by bank transfer.", "pay_within_seconds": 5,
			"starts_at": time.Now().Add(-time.Minute), "ends_at": time.Now().Add(time.Hour),
		},
	}, &drop)
	if err != nil {
		return 0, err
	}
	var held struct {
		ID, State string
		ExpiresAt time.Time `json:"expires_at"`
	}
	pass, err := r.site.pass(ctx, sale{id: drop.ID}, buyer)
	if err != nil {
		return 0, err
	}
	err = r.server.api.call(ctx, orderRequest(sale{id: drop.ID}, buyer, pass), &held)
	if err != nil {
		return 0, err
	}
	deadline, read := held.ExpiresAt, get("/api/v1/orders/"+held.ID)
	read.token = buyer.AccessToken
	err = sleep(ctx, time.Until(deadline))
	if err != nil {
		return 0, err
	}
	err = await(ctx, probePause, func() (bool, error) {
		err := r.server.api.call(ctx, read, &held)
		return held.State == "expired", err
	})
	return time.Since(deadline), err
}

func orderRequest(s sale, buyer member, pass string) request {
	return request{
		method: http.MethodPost, path: s.path() + "/orders", token: buyer.AccessToken,
		body: map[string]string{"pass": pass}, status: http.StatusCreated,
	}
}

// timeNotification returns the time from sending a like to its author's seeing the notification.
func (r *rig) timeNotification(ctx context.Context, author, reader member) (time.Duration, error) {
	liked, err := r.site.publish(ctx, author, article{Title: "A note", Body: rand.Text(), Tags: []string{}})
	if err != nil {
		return 0, err
	}
	began := time.Now()
	_, err = r.server.api.send(ctx, request{
		method: http.MethodPut, path: "/api/v1/posts/" + liked.ID + "/like", token: reader.AccessToken,
		status: http.StatusOK,
	})
	if err != nil {
		return 0, err
	}
	read := get("/api/v1/notifications?limit=1")
	read.token = author.AccessToken
	err = await(ctx, probePause, func() (bool, error) {
		var page struct{ Items []notification }
		err := r.server.api.call(ctx, read, &page)
		return len(page.Items) > 0 && page.Items[0].Post.ID == liked.ID, err
	})
	if err != nil {
		return 0, err
	}
	return time.Since(began), sleep(ctx, time.Second/4)
}

// timeResetCode asks for a reset code while a slow mail server has thousands of order mails ahead of it.
func (r *rig) timeResetCode(ctx context.Context) (_ outcome, err error) {
	forgetful, buyers := r.site.members[0].username+"@example.com", len(r.site.members)-1
	var arrived atomic.Bool
	smtp, err := r.useSMTP(ctx, func(ctx context.Context, recipient string) string {
		_ = sleep(ctx, time.Second) // it ends early only when the server closes
		if recipient == forgetful {
			arrived.Store(true)
		}
		return smtptest.Accept
	})
	if err != nil {
		return outcome{}, err
	}
	defer func() { err = errors.Join(err, smtp.Close()) }()

	sales := queuedMails/buyers + 4 // some mails leave meanwhile
	_, err = r.openSales(ctx, sales, buyers)
	if err != nil {
		return outcome{}, err
	}
	err = inParallel(ctx, sales*buyers, parallelism, func(ctx context.Context, i int) error {
		s, buyer := r.site.sales[i/buyers], 1+i%buyers
		_, err := r.server.api.send(ctx, orderRequest(s, r.site.members[buyer], s.passes[buyer]))
		return err
	})
	if err != nil {
		return outcome{}, err
	}
	var queued int
	err = await(ctx, probePause, func() (_ bool, err error) {
		queued, err = r.count(ctx, "SELECT count(*) FROM letters")
		return queued >= queuedMails, err
	})
	if err != nil {
		return outcome{}, err
	}

	began := time.Now()
	_, err = r.server.api.send(ctx, request{
		method: http.MethodPost, path: "/api/v1/auth/codes", status: http.StatusNoContent,
		body: map[string]string{"purpose": "reset", "to": forgetful},
	})
	if err != nil {
		return outcome{}, err
	}
	err = await(ctx, probePause, func() (bool, error) { return arrived.Load(), nil })
	took := time.Since(began)
	figure := fmt.Sprintf("behind %d mails of 1 s each, a reset code was taken after %.1f s", queued, took.Seconds())
	return outcome{figure: figure, missed: took >= codeTarget}, err
}

// await asks until the answer is yes, for probeLimit at most.
func await(ctx context.Context, pause time.Duration, holds func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	for {
		done, err := holds()
		if done || err != nil {
			return err
		}
		err = sleep(ctx, pause)
		if err != nil {
			return err
		}
	}
}
