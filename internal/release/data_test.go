package release_test

import (
	"archive/zip"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"plaza/internal/apptest"
	"plaza/internal/importer"
	"plaza/internal/infra/db"
)

// upgraded is this version, running on a copy of a fixture's data folder a minute after the release stopped.
// Like every site in a test, it must pass `plaza check` at the end.
type upgraded struct {
	*apptest.Site
	memory
	oldTokens map[string]apptest.Tokens // as the release had issued them
}

func unpack(t *testing.T, fixture string) (folder string) {
	t.Helper()
	archive, err := zip.OpenReader(filepath.Join(fixture, "data.zip"))
	must(t, err)
	defer archive.Close()
	folder = t.TempDir()
	must(t, os.CopyFS(folder, archive))
	return folder
}

// upgrade first runs any statements on the data as the release left it.
func upgrade(t *testing.T, fixture string, statements ...string) upgraded {
	t.Helper()
	folder := unpack(t, fixture)
	old, err := sql.Open("sqlite", filepath.Join(folder, "plaza.db"))
	must(t, err)
	for _, statement := range statements {
		_, err = old.Exec(statement)
		must(t, err)
	}
	must(t, old.Close())

	s := startAfter(t, fixture)
	s.resume(inFolder(folder))
	return s
}

// startAfter starts an empty site, so that its clock is set before it sees the data.
func startAfter(t *testing.T, fixture string) upgraded {
	t.Helper()
	old := readJSON[memory](t, fixture, "memory.json")
	s := upgraded{apptest.Start(t, inFolder(t.TempDir()), apptest.WithoutWorkers), old, maps.Clone(old.Tokens)}
	s.Clock.Advance(time.Until(s.At) + time.Minute)
	return s
}

// resume restarts the site where the old data is.
func (s upgraded) resume(where apptest.Option) {
	s.Restart(where)
	for name, old := range s.oldTokens { // as a program does once its access token is refused
		renewed := s.Visitor().Do("POST", "/auth/refresh", JSON{"refresh_token": old.Refresh}).Want(200)
		s.Tokens[name] = apptest.As[apptest.Tokens](renewed)
	}
}

func (s upgraded) as(name string) *apptest.Client { return s.Visitor().WithTokens(s.Tokens[name]) }

// lost lists what an answer had and no longer has. It may have gained fields.
func lost(where string, was, now any) (all []string) {
	switch was := was.(type) {
	case JSON:
		if now, ok := now.(JSON); ok {
			for name, field := range was {
				all = append(all, lost(where+"."+name, field, now[name])...)
			}
			return all
		}
	case []any:
		if now, ok := now.([]any); ok && len(now) == len(was) {
			for i := range was {
				all = append(all, lost(fmt.Sprintf("%s[%d]", where, i), was[i], now[i])...)
			}
			return all
		}
	default:
		if was == now {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %.80v and is %.80v", where, was, now)}
}

func (s upgraded) wantOldAnswers(t *testing.T) {
	t.Helper()
	files := map[string]string{}
	if len(s.Answers) == 0 || len(s.Files) == 0 {
		t.Fatal("the fixture remembers nothing")
	}
	for _, old := range s.Answers {
		for _, loss := range lost("body", old.Body, ask(t, s.Site, s.Tokens[old.As], old.Path, files)) {
			t.Errorf("%s as %q: %s", old.Path, old.As, loss)
		}
	}
	for path, sum := range s.Files {
		apptest.Equal(t, "the checksum of "+path, files[path], sum)
	}
	mismatches, err := s.Checks.Run(t.Context())
	if len(mismatches) > 0 || err != nil {
		t.Errorf("check: %v, %v", mismatches, err)
	}
}

func TestOldDataGivesTheSameAnswersAndFiles(t *testing.T) {
	eachRelease(t, func(t *testing.T, fixture string) { upgrade(t, fixture).wantOldAnswers(t) })
}

func TestOldLoginsAndSecretsStillWork(t *testing.T) {
	eachRelease(t, func(t *testing.T, fixture string) {
		s := upgrade(t, fixture)
		visitor := s.Visitor()
		apptest.Contains(t, visitor.WithHeader("Cookie", s.Cookie).At("GET", "/settings", nil).Want(200).Body,
			`value="amy"`, true)
		renewed := apptest.As[apptest.Tokens](visitor.Do("POST", "/auth/refresh", JSON{
			"refresh_token": s.Tokens["bob"].Refresh,
		}).Want(200))
		apptest.Equal(t, "member", visitor.WithTokens(renewed).Me().Username, "bob")

		visitor.Do("POST", "/auth/login", JSON{"login": "小林", "password": "another password"}).
			Problem(401, "wrong_credentials")
		visitor.Do("POST", "/auth/login", JSON{"login": "小林", "password": password}).Want(200)
		visitor.Do("POST", "/auth/login", JSON{"login": "spammer", "password": password}).Problem(403, "banned")
		visitor.Do("POST", "/auth/login", JSON{"login": "tom", "password": password}).Problem(401, "totp_required")
		code, err := totp.GenerateCode(s.TOTPSecret, s.Clock.Now())
		must(t, err)
		for _, second := range []string{code, s.RecoveryCode} {
			visitor.Do("POST", "/auth/login", JSON{"login": "tom", "password": password, "totp": second}).Want(200)
		}

		newcomer := JSON{"username": "new", "email": "new@example.com", "password": password}
		visitor.Do("POST", "/accounts", newcomer).Problem(403, "invitation_required")
		newcomer["invitation"] = s.Invitation
		visitor.Do("POST", "/accounts", newcomer).Want(201)
	})
}

func TestOldLinksStillLead(t *testing.T) {
	eachRelease(t, func(t *testing.T, fixture string) {
		s, open := upgrade(t, fixture), apptest.Link{Code: "open"}
		before := s.as("amy").Stats(open).Clicks
		apptest.Equal(t, "target", s.Click(open).Want(302).Header.Get("Location"), "https://example.com/open")
		apptest.Equal(t, "clicks", s.as("amy").Stats(open).Clicks, before+1)
		s.Click(apptest.Link{Code: "spent"}).Want(410)

		person := s.Visitor().WithHeader("User-Agent", apptest.Person)
		apptest.Equal(t, "target without the password",
			person.At("POST", "/s/locked", url.Values{"password": {"wrong"}}).Header.Get("Location"), "")
		apptest.Equal(t, "target",
			person.At("POST", "/s/locked", url.Values{"password": {password}}).Header.Get("Location"),
			"https://example.com/locked")
	})
}

func TestOldPostsAndMembersAreStillFound(t *testing.T) {
	eachRelease(t, func(t *testing.T, fixture string) {
		s := upgrade(t, fixture)
		s.Drain()
		// A version may find the index outdated, and rebuild it.
		must(t, s.Search.CatchUp(t.Context()))
		apptest.Are(t, "in Chinese", s.Visitor().Titles("/search?q="+url.QueryEscape("露营")), "周末露营")
		apptest.Are(t, "in English", s.Visitor().Titles("/search?q=kilns"), "A short clip")
		apptest.Are(t, "what is private", s.Visitor().Titles("/search?q=diary"))
		apptest.Are(t, "members", s.Visitor().Usernames("/search?type=users&q="+url.QueryEscape("小林")), "小林")
		apptest.Equal(t, "a hot post is listed", slices.Contains(s.Visitor().Titles("/posts?sort=hot"), "周末露营"), true)
	})
}

func TestWorkThatAReleaseLeftIsFinished(t *testing.T) {
	eachRelease(t, func(t *testing.T, fixture string) {
		s := upgrade(t, fixture)
		told := func() int { return len(apptest.All[apptest.Notification](s.as("tom"), "/notifications")) }
		apptest.Equal(t, "notifications", told(), 0)
		s.Drain()
		apptest.Equal(t, "notifications of the last follow", told(), 1)

		state := func() string { return apptest.As[apptest.Order](s.as("bob").Get(s.HeldOrder).Want(200)).State }
		apptest.Equal(t, "state", state(), "held")
		s.Clock.Advance(timeToPay)
		s.Drain()
		apptest.Equal(t, "state after the deadline", state(), "expired")

		s.as("bob").Do("POST", "/posts", JSON{"title": "Cheap pills", "body": ""}).Problem(422, "filtered")
		fresh := s.as("amy").Publish("After the upgrade")
		s.Drain()
		apptest.Equal(t, "the newest in a follower's feed", s.as("bob").Titles("/feed/following")[0], fresh.Title)
	})
}

func TestAnOldImportIsNotImportedAgain(t *testing.T) {
	eachRelease(t, func(t *testing.T, fixture string) {
		s := upgrade(t, fixture)
		tally, err := s.Importer.Run(t.Context(), apptest.SourceOf(apptest.Entry("From my blog", "Moved here.")),
			importer.Request{Author: "bob", Report: func(importer.Note) {}})
		must(t, err)
		apptest.Equal(t, "tally", tally, importer.Tally{Known: 1})
	})
}

// schemaOf returns the number of the last migration that a folder's database has had.
func schemaOf(t *testing.T, folder string) (version int) {
	t.Helper()
	file, err := sql.Open("sqlite", filepath.Join(folder, db.FileName))
	must(t, err)
	defer file.Close()
	must(t, file.QueryRowContext(t.Context(), "SELECT max(version_id) FROM migrations").Scan(&version))
	return version
}

// The newest fixture has this version's schema until a migration is added. A dry run must open that one.
func TestADryRunDoesNotUpgradeOldData(t *testing.T) {
	eachRelease(t, func(t *testing.T, fixture string) {
		folder, fresh := unpack(t, fixture), t.TempDir()
		apptest.Start(t, inFolder(fresh), apptest.WithoutWorkers)
		before := schemaOf(t, folder)
		var want error
		if fixture == firstRelease || before < schemaOf(t, fresh) {
			want = db.ErrOlder
		}
		opened, err := db.Open(t.Context(),
			db.Options{Folder: folder, Now: time.Now, Log: slog.Default(), KeepSchema: true})
		if err == nil {
			must(t, opened.Close())
		}
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		apptest.Equal(t, "schema", schemaOf(t, folder), before)
	})
}
