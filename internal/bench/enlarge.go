package bench

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the drivers of both engines
	_ "modernc.org/sqlite"
)

const (
	modestFollowers = 10
	famousFollowers = 100_000
)

// enlarge gives the site a like for each post and a comment for every fifth, has its first member
// follow all the others, and adds two authors whom only their numbers of followers tell apart.
func (r *rig) enlarge(ctx context.Context) (modest, famous *member, err error) {
	s := r.site
	for _, writes := range []struct {
		plan plan
		n    int
	}{{planLike(s), len(s.posts)}, {planComment(s), len(s.posts) / 5}} {
		if err := inParallel(ctx, writes.n, parallelism, func(ctx context.Context, n int) error { return writes.plan.try(ctx, s.api, n) }); err != nil {
			return nil, nil, err
		}
	}
	everyone := make([]int, len(s.members)-1)
	for i := range everyone {
		everyone[i] = i
	}
	if err := s.follow(ctx, 0, everyone); err != nil {
		return nil, nil, err
	}

	authors := &site{api: s.api, members: []member{{username: "modest"}, {username: "famous"}}}
	if err := inParallel(ctx, len(authors.members), signUpsAtOnce, authors.signUp); err != nil {
		return nil, nil, err
	}
	if _, err := r.server.drain(ctx); err != nil {
		return nil, nil, err
	}
	return &authors.members[0], &authors.members[1], r.addFans(ctx)
}

// addFans goes behind the API, where so many sign-ups would spend an hour
// on hashing. The fans have small ids and no passwords, and `plaza check` vouches for the counts.
// The first members of the site follow both authors too, so that live timelines are among theirs.
func (r *rig) addFans(ctx context.Context) error {
	now := time.Now().UnixMilli()
	follow := func(author, fans string) string {
		return fmt.Sprintf(`INSERT INTO relations (member_id, other_id, kind, created_at)
			SELECT fan.id, author.id, 'follow', %d FROM members fan, members author WHERE author.username = '%s' AND %s`, now, author, fans)
	}
	active := fmt.Sprintf("fan.id IN (SELECT id FROM members WHERE username LIKE 'member%%' ORDER BY id LIMIT %d)", modestFollowers)
	return r.execute(ctx,
		newFans(famousFollowers-modestFollowers, now),
		follow("modest", active),
		follow("famous", "(fan.username LIKE 'fan%' OR "+active+")"),
		`UPDATE members SET
			follower_count = (SELECT count(*) FROM relations WHERE other_id = members.id AND kind = 'follow'),
			following_count = (SELECT count(*) FROM relations WHERE member_id = members.id AND kind = 'follow')`,
	)
}

// addLikes spreads the likes that the site is to begin with evenly over its posts. They
// come from fans, so that every like by a member of the benchmark is a new one.
func (r *rig) addLikes(ctx context.Context) error {
	const fans = 1000
	each := min(fans, r.cfg.Likes/r.cfg.Posts)
	if each == 0 {
		return nil
	}
	if _, err := r.server.drain(ctx); err != nil {
		return err
	}
	now := time.Now().UnixMilli()
	r.site.fansLikes = each
	return r.execute(ctx,
		newFans(fans, now),
		fmt.Sprintf(`INSERT INTO reactions (member_id, post_id, kind, created_at)
			SELECT 1 + (p.id / 4194304 + fan.id) %% %d, p.id, 'like', %d FROM posts p, members fan WHERE fan.id <= %d ORDER BY 2, 1`, fans, now, each),
		fmt.Sprintf(`UPDATE posts SET like_count = like_count + %d`, each),
		fmt.Sprintf(`UPDATE members SET like_count = like_count + %d * post_count`, each),
	)
}

func newFans(n int, now int64) string {
	return fmt.Sprintf(`WITH RECURSIVE fans (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM fans WHERE n < %d)
		INSERT INTO members (id, username, username_key, role, display_name, created_at)
		SELECT n, 'fan' || n, 'fan' || n, 'member', 'Fan', %d FROM fans`, n, now)
}

func (r *rig) openDatabase() (*sql.DB, error) {
	driver, source := "pgx", r.cfg.DatabaseURL
	if source == "" {
		driver, source = "sqlite", filepath.Join(dataFolder(r.dir, 0), "plaza.db")+"?_busy_timeout=15000"
	}
	return sql.Open(driver, source)
}

func (r *rig) count(ctx context.Context, query string) (n int, err error) {
	conn, err := r.openDatabase()
	if err != nil {
		return 0, err
	}
	err = conn.QueryRowContext(ctx, query).Scan(&n)
	return n, errors.Join(err, conn.Close())
}

func (r *rig) execute(ctx context.Context, statements ...string) (err error) {
	conn, err := r.openDatabase()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	for _, statement := range statements {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("enlarging the site: %w", err)
		}
	}
	return nil
}
