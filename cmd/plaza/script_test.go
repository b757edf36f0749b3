//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
	"plaza/internal/infra/index/opensearch/opensearchtest"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata")
}

// runScripts runs each story in a folder against the real program, on a site of
// its own. Besides testscript's commands, the stories have those of script.
func runScripts(t *testing.T, folder string) {
	params := testscript.Params{
		Dir: folder, RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PLAZA_LISTEN", "127.0.0.1:0")
			env.Setenv("PLAZA_DATABASE_URL", dbtest.URL(t))
			if strings.HasSuffix(env.WorkDir, "reindex") && dbtest.OnPostgres() {
				env.Setenv("PLAZA_OPENSEARCH_URL", opensearchtest.URL(t))
			}
			env.Values[stateKey{}] = &script{}
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "postgres" {
				return false, fmt.Errorf("unknown condition %s", name)
			}
			return dbtest.OnPostgres(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){},
	}
	for name, command := range map[string]func(*script, *testscript.TestScript, []string){
		"serve": (*script).serve, "terminate": (*script).terminate, "crash": (*script).crash,
		"get": (*script).get, "post": (*script).post, "await": (*script).await, "login": (*script).login,
		"sql": (*script).sql, "status": (*script).status,
	} {
		params.Cmds[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated {
				ts.Fatalf("%s cannot be negated", name)
			}
			command(ts.Value(stateKey{}).(*script), ts, args)
		}
	}
	testscript.Run(t, params)
}

type stateKey struct{}

// script is the state of one story.
type script struct {
	server *server
	token  string
}

// serve [FLAG...] starts a server, prints its greeting, and sets $ADDRESS,
// $METRICS and $PASSWORD from it.
func (s *script) serve(ts *testscript.TestScript, args []string) {
	var env []string
	for _, flag := range allFlags() {
		for _, name := range flag.Envs {
			env = append(env, name+"="+ts.Getenv(name))
		}
	}
	started, err := startServer(ts.MkAbs("."), append(env, "PATH="+ts.Getenv("PATH")), args...)
	ts.Check(err)
	ts.Defer(started.kill)
	s.server = started
	ts.Setenv("ADDRESS", started.address())
	ts.Setenv("METRICS", started.told("metrics are at "))
	ts.Setenv("PASSWORD", started.told("the password "))
	fmt.Fprint(ts.Stdout(), started.greeting)
}

// terminate stops the server, which must exit with 0, and prints its log.
func (s *script) terminate(ts *testscript.TestScript, _ []string) {
	ts.Check(errors.Join(s.server.terminate(), s.server.wait()))
	fmt.Fprint(ts.Stderr(), &s.server.log)
}

// crash kills the server.
func (s *script) crash(ts *testscript.TestScript, _ []string) {
	if s.server.kill(); s.server.wait() == nil {
		ts.Fatalf("the server had ended already")
	}
}

// get PATH prints the status and the body of the answer.
func (s *script) get(ts *testscript.TestScript, args []string) {
	fmt.Fprint(ts.Stdout(), s.request(ts, http.MethodGet, args[0], ""))
}

// post PATH BODY is like get.
func (s *script) post(ts *testscript.TestScript, args []string) {
	fmt.Fprint(ts.Stdout(), s.request(ts, http.MethodPost, args[0], args[1]))
}

// await PATH PATTERN repeats get until its answer matches. What another process
// has done gives no signal.
func (s *script) await(ts *testscript.TestScript, args []string) {
	pattern, deadline := regexp.MustCompile(args[1]), time.Now().Add(patience)
	for range time.Tick(20 * time.Millisecond) {
		switch answer := s.request(ts, http.MethodGet, args[0], ""); {
		case pattern.MatchString(answer):
			fmt.Fprint(ts.Stdout(), answer)
			return
		case time.Now().After(deadline):
			ts.Fatalf("the answer is still %s", answer)
		}
	}
}

// login NAME PASSWORD makes the requests that follow a member's.
func (s *script) login(ts *testscript.TestScript, args []string) {
	answer := s.request(ts, http.MethodPost, "/api/v1/auth/login",
		fmt.Sprintf(`{"login": %q, "password": %q}`, args[0], args[1]))
	body, ok := strings.CutPrefix(answer, "200 ")
	if !ok {
		ts.Fatalf("%s", answer)
	}
	var tokens struct {
		Access string `json:"access_token"`
	}
	ts.Check(json.Unmarshal([]byte(body), &tokens))
	s.token = tokens.Access
}

func (s *script) request(ts *testscript.TestScript, method, url, body string) string {
	if strings.HasPrefix(url, "/") {
		url = "http://" + s.server.address() + url
	}
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	ts.Check(err)
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	request.Close = true
	reply, err := (&http.Client{Timeout: patience}).Do(request)
	ts.Check(err)
	defer reply.Body.Close()
	answer, err := io.ReadAll(reply.Body)
	ts.Check(err)
	return fmt.Sprintf("%d %s", reply.StatusCode, answer)
}

// sql STATEMENT changes the site's database behind the program's back.
func (*script) sql(ts *testscript.TestScript, args []string) {
	ctx := context.Background()
	database, err := db.Open(ctx, db.Options{
		URL: ts.Getenv("PLAZA_DATABASE_URL"), Folder: ts.MkAbs("plaza-data"), Now: time.Now,
		Log: slog.New(slog.DiscardHandler),
	})
	ts.Check(err)
	err = database.Write(ctx, func(tx *db.Tx) error {
		_, err := tx.ExecContext(ctx, args[0])
		return err
	})
	ts.Check(errors.Join(err, database.Close()))
}

// status CODE COMMAND... is exec for a command that must exit with that code.
func (*script) status(ts *testscript.TestScript, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("ended with %v, want exit status %s", err, args[0])
	}
}
