package moderation_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"plaza/internal/apptest"
)

func TestAnExportLeavesOutWhatABannedMemberSent(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pills", nil)
	apptest.Contains(t, s.amy.Exported("messages.json"), "pills", true)
	s.mod.Do("PUT", "/admin/users/spam/ban", JSON{"reason": "Spam"}).Want(204)
	apptest.Contains(t, s.amy.Exported("messages.json"), "pills", false)
}

func TestWhoLeavesIsGoneFromASellersExportAndTheirReports(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pills", nil)
	order := s.amy.Buy(s.drop)
	s.amy.Do("POST", "/reports", JSON{"target_type": "post", "target_id": s.post.ID, "reason": "I live next door"}).
		Want(201)
	apptest.Contains(t, s.spam.Exported("sales.json"), `"buyer":"amy"`, true)
	apptest.Contains(t, s.amy.Exported("security-log.json"), "127.0.0.1", true)

	s.amy.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	s.Drain()
	sales, queue := s.spam.Exported("sales.json"), s.mod.Get("/admin/reports").Want(200).Body
	apptest.Contains(t, sales, `"buyer":""`, true)
	apptest.Contains(t, sales, order.ID, true)
	apptest.Contains(t, queue, s.post.ID, true)
	apptest.Contains(t, queue, "next door", false)
}

func TestAnExportHasEveryLikeOfManyPages(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Damaged) // the rows have no counts
	amy := site.Member("amy")
	site.Exec(`WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 2509)
		INSERT INTO posts (id, author_id, kind, state, visibility, section, comments_closed, published_at, updated_at)
		SELECT i, CAST($1 AS BIGINT), 'article', 'deleted', 'public', '', FALSE, 1, 1 FROM n`, amy.ID)
	for _, kind := range []string{"like", "bookmark"} {
		site.Exec("INSERT INTO reactions (post_id, member_id, kind, created_at) SELECT id, author_id, CAST($1 AS "+
			"TEXT), id / 700 FROM posts", kind)
	}
	type reaction struct {
		Post string `json:"post_id"`
		Kind string
	}
	var all []reaction
	apptest.Equal(t, "reading", json.Unmarshal([]byte(amy.Exported("reactions.json")), &all), nil)
	distinct := map[reaction]bool{}
	for _, r := range all {
		distinct[r] = true
	}
	apptest.Are(t, "reactions, and different ones", []int{len(all), len(distinct)}, 5000, 5000)
}

func TestAnExportLeavesOutAbsentIDs(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pills", nil)
	for file, field := range map[string]string{
		"comments.json": "parent_id", "messages.json": "post_id", "profile.json": "avatar_id",
	} {
		apptest.Contains(t, s.spam.Exported(file), field, false)
	}
	s.spam.Reply(apptest.Comment{ID: s.comment, PostID: s.amysPost.ID}, "More")
	apptest.Contains(t, s.spam.Exported("comments.json"), `"parent_id":"`+s.comment+`"`, true)
}

// The fields come from the names of columns, so a change of a query must not change them by accident.
func TestAnExportKeepsItsFields(t *testing.T) {
	t.Parallel()
	s := newScene(t, "pills", nil)
	s.amy.Buy(s.drop)
	waiter := s.Member("bob")
	waiter.Put(s.drop.Path() + "/waiting-list")
	s.amy.Put("/comments/" + s.comment + "/like")
	s.amy.Do("POST", "/reports", JSON{"target_type": "post", "target_id": s.post.ID, "reason": "Spam"}).Want(201)
	for member, files := range map[*apptest.Client]map[string]string{
		s.amy: {
			"comment-likes.json": "comment_id created_at",
			"orders.json": "carrier code created_at drop_id id note postage price quantity state title total " +
				"tracking variant",
			"relations.json":    "created_at kind username",
			"reports.json":      "created_at reason target_id target_type",
			"security-log.json": "address at detail device kind",
		},
		s.spam: {
			"comments.json": "body created_at id post_id",
			"drops.json": "delivery description ends_at id instructions max_per_buyer mode payment postage price " +
				"shipping sold starts_at title total",
			"messages.json": "body created_at incoming with",
			"sales.json": "buyer carrier code created_at drop_id id note postage quantity state total " +
				"tracking variant",
		},
		waiter: {"awaited-drops.json": "drop_id kind quantity variant"},
	} {
		for file, want := range files {
			var records []map[string]any
			apptest.Equal(t, "reading "+file, json.Unmarshal([]byte(member.Exported(file)), &records), nil)
			if len(records) == 0 {
				t.Fatalf("%s is empty", file)
			}
			apptest.Equal(t, "fields of "+file, strings.Join(slices.Sorted(maps.Keys(records[0])), " "), want)
			for field, value := range records[0] {
				_, isNumber := value.(float64) // ids, times and prices are strings
				apptest.Equal(t, field+" in "+file+" is a number", isNumber,
					slices.Contains([]string{"sold", "quantity", "max_per_buyer"}, field) ||
						field == "total" && file == "drops.json")
			}
		}
	}
}
