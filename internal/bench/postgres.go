package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// errNotURL stands in for a parser's own error, which would quote the password.
var errNotURL = errors.New("its address is not a URL")

// A database is made for one benchmark, which must start empty and leave no posts in anyone's site.
type database struct {
	name, url string
	serverURL string
}

func createDatabase(ctx context.Context, serverURL string) (database, error) {
	u, err := url.Parse(serverURL)
	if err != nil || u.Scheme == "" {
		return database{}, fmt.Errorf("PostgreSQL: %w", errNotURL)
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
	return withConn(ctx, d.serverURL, func(ctx context.Context, conn *pgx.Conn) (err error) {
		if _, err = conn.Exec(ctx, statement); err != nil {
			err = fmt.Errorf("%s: %w", statement, err)
		}
		return err
	})
}

func withConn(ctx context.Context, databaseURL string, use func(context.Context, *pgx.Conn) error) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	return errors.Join(use(ctx, conn), conn.Close(ctx))
}

// ordersPerCommit tells commits apart by the transaction that PostgreSQL records in each row.
// Nothing updates an order while it is held.
func (d database) ordersPerCommit(ctx context.Context, sales []sale) (orders float64, err error) {
	drops := make([]string, len(sales))
	for i, each := range sales {
		drops[i] = each.id
	}
	err = withConn(ctx, d.url, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `SELECT count(*)::float / count(DISTINCT xmin::text) FROM orders WHERE drop_id::text = ANY($1)`, drops).Scan(&orders)
	})
	return orders, err
}

// backendTimes returns the CPU time of each process that serves this database, if Linux shows any.
// PostgreSQL puts the database's name in their titles.
func (d database) backendTimes() map[string]time.Duration {
	if d.name == "" {
		return nil
	}
	times := map[string]time.Duration{}
	processes, _ := filepath.Glob("/proc/[0-9]*") // only a bad pattern fails
	for _, dir := range processes {
		title, err := os.ReadFile(filepath.Join(dir, "cmdline"))
		if err != nil || !strings.HasPrefix(string(title), "postgres: ") || !strings.Contains(string(title), d.name) {
			continue
		}
		var used time.Duration
		if stat, err := os.ReadFile(filepath.Join(dir, "schedstat")); err == nil { // else it has just exited
			if _, err := fmt.Sscan(string(stat), &used); err == nil {
				times[dir] = used
			}
		}
	}
	return times
}

type tableSize struct {
	Name        string
	Rows, Bytes int64
}

// tableSizes leaves out the outbox, which is emptied, and tables so small that their empty pages would count.
func (d database) tableSizes(ctx context.Context) (sizes []tableSize, err error) {
	err = withConn(ctx, d.url, func(ctx context.Context, conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, "ANALYZE"); err != nil {
			return err
		}
		rows, err := conn.Query(ctx, `SELECT relname, reltuples::bigint, pg_total_relation_size(oid) FROM pg_class
			WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace AND reltuples >= 1000 AND relname <> 'outbox' ORDER BY relname`)
		if err == nil {
			sizes, err = pgx.CollectRows(rows, pgx.RowToStructByPos[tableSize])
		}
		return err
	})
	return sizes, err
}
