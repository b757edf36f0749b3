package db

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// Readers and writers have a pool each, so that writers queueing for one hot
	// row cannot starve the readers.
	postgresPoolSize = 10
	// PgBouncer allows 20 sessions by default, and makes the next one wait. A server then takes 14, and leaves the rest
	// to commands.
	pooledPoolSize = 6
	// A migration takes two connections.
	minPoolSize, maxPoolSize = 2, 200
)

// startupParameters are sent while connecting. PgBouncer refuses most others, so those are set afterwards.
var startupParameters = []string{"application_name", "client_encoding", "options"}

var readOnlySession = map[string]string{"default_transaction_read_only": "on"}

// ParsePostgresURL returns a configuration that also connects through PgBouncer, and the URL's pool_size, or 0.
func ParsePostgresURL(url string) (config *pgx.ConnConfig, poolSize int, err error) {
	config, err = pgx.ParseConfig(url)
	if err != nil {
		// The parser's own message can quote the password.
		return nil, 0, errors.New("the database URL is not of the form postgres://user:password@host:port/name, " +
			"with signs in the password percent-encoded")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	if size, given := config.RuntimeParams["pool_size"]; given {
		delete(config.RuntimeParams, "pool_size")
		poolSize, err = strconv.Atoi(size)
		if err != nil || poolSize < minPoolSize || poolSize > maxPoolSize {
			return nil, 0, fmt.Errorf("the database URL's pool_size must be from %d to %d", minPoolSize, maxPoolSize)
		}
	}
	later := map[string]string{}
	for name, value := range config.RuntimeParams {
		if !slices.Contains(startupParameters, name) {
			later[name] = value
			delete(config.RuntimeParams, name)
		}
	}
	return withSettings(config, later), poolSize, nil
}

// withSettings returns a copy whose connections also make some settings for their session. That happens after
// target_session_attrs has chosen the server, so a connection that makes itself read-only still passes for a writer's.
func withSettings(config *pgx.ConnConfig, settings map[string]string) *pgx.ConnConfig {
	config = config.Copy()
	if len(settings) == 0 {
		return config
	}
	var calls []string
	var args [][]byte
	for name, value := range settings {
		calls = append(calls, fmt.Sprintf("set_config($%d, $%d, FALSE)", len(args)+1, len(args)+2))
		args = append(args, []byte(name), []byte(value))
	}
	earlier := config.AfterConnect
	config.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		if earlier != nil {
			if err := earlier(ctx, conn); err != nil {
				return err
			}
		}
		_, err := conn.ExecParams(ctx, "SELECT "+strings.Join(calls, ", "), args, nil, nil, nil).Close()
		return err
	}
	return config
}

// behindPooler relies on a pooler naming a process of its own invention when a client connects.
func behindPooler(ctx context.Context, conn *pgx.Conn) (bool, error) {
	var process uint32
	if err := conn.QueryRow(ctx, "SELECT pg_backend_pid()").Scan(&process); err != nil {
		return false, fmt.Errorf("look for a pooler: %w", err)
	}
	return process != conn.PgConn().PID(), nil
}
