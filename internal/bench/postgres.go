package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A database is made for one benchmark, which must start empty and leave no posts in anyone's site.
type database struct {
	name, url string
	serverURL string
}

func createDatabase(ctx context.Context, serverURL string) (database, error) {
	u, err := url.Parse(serverURL)
	if err != nil || u.Scheme == "" {
		// The parser's own error would quote the password.
		return database{}, errors.New("the database address is not a URL")
	}
	name := "plaza_bench_" + strings.ToLower(rand.Text())
	query := u.Query()
	query.Del("dbname") // either would override the path
	query.Del("database")
	u.Path, u.RawQuery = "/"+name, query.Encode()

	d := database{name: name, url: u.String(), serverURL: serverURL}
	return d, d.exec(ctx, "CREATE DATABASE "+name)
}

// drop takes no context, because it must also run after an interrupt.
func (d database) drop() error {
	return d.exec(context.Background(), "DROP DATABASE "+d.name+" WITH (FORCE)")
}

func (d database) exec(ctx context.Context, statement string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, d.serverURL)
	if err != nil {
		return err
	}
	if _, err = conn.Exec(ctx, statement); err != nil {
		err = fmt.Errorf("%s: %w", statement, err)
	}
	return errors.Join(err, conn.Close(ctx))
}
