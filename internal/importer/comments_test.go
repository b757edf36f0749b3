package importer_test

import (
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/importer"
	"plaza/internal/importer/source"
)

func TestCommentsComeNestedUnderTheirWritersNamesAndOnlyOnce(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	comments := []source.Comment{
		{Key: "1", Name: "<b>Ann</b>", Body: "First, @bob", Date: longAgo},
		{Key: "2", Parent: "1", Name: "小林", Body: "See [this](/a/)"},
		{Key: "3", Parent: "unapproved", Body: "Spam, really"},
		{Key: "4", Name: "Long", Body: strings.Repeat("x", 10_001), Line: 40},
	}
	got := importEntries(t, site, withText(file("a", "Text"), source.Text{Body: "Text", Comments: comments}))
	apptest.Equal(t, "comments", got.Comments, 3)
	apptest.Contains(t, got.said(), `a.md:40 lost the comment by "Long" is left out`, true)

	p := postsOf(amy)["a"]
	top := apptest.All[apptest.Comment](site.Visitor(), p.Path()+"/comments")
	first := top[0]
	apptest.Are[any](t, "the first", []any{first.GuestName, first.Author == nil, first.Deleted, first.CreatedAt},
		"<b>Ann</b>", true, false, longAgo)
	apptest.Equal(t, "without a name or a parent", top[1].GuestName, "Anonymous")
	apptest.Are(t, "replies", bob.Bodies(p.Path()+"/comments?parent_id="+first.ID), "See [this](/p/"+p.ID+")")
	page := bob.Browser().At("GET", pathOf(p), nil).Want(200).Body
	apptest.Contains(t, page, "&lt;b&gt;Ann&lt;/b&gt;", true)
	apptest.Equal(t, "members", site.Rows("members"), 2)

	bob.Put(first.Path() + "/like")
	bob.Reply(first, "Welcome")
	site.Drain()
	apptest.Are(t, "what amy is told", kindsOf(amy), "comment")
	apptest.Are(t, "what bob is told", kindsOf(bob))
	apptest.Contains(t, string(apptest.File(t, unpackedExport(t, amy)+"/comments.json")), "First", false)

	bob.Do("DELETE", top[1].Path(), nil).Want(403)
	amy.Delete(top[1].Path())
	amy.Edit(p, apptest.JSON{"body": "Edited"})
	comments = append(comments, source.Comment{Key: "5", Parent: "2", Name: "Ann", Body: "Later"})
	got = importEntries(t, site, withText(file("a", "Text"), source.Text{Body: "Text", Comments: comments}))
	apptest.Are(t, "added later, and all", []int{got.Comments, amy.Read(p).Counts.Comments}, 1, 4)

	from := apptest.SourceOf(withText(file("a", "Text"), source.Text{Body: "Text", Comments: comments[1:]}))
	from.HasIDs = true
	apptest.Contains(t, run(t, site.App, from, importer.Request{}).said(), "/c/"+first.ID+" is not among", true)

	root := site.Admin("root")
	bob.Do("POST", "/reports", apptest.JSON{"target_type": "comment", "target_id": first.ID, "reason": "Rude"}).
		Want(201)
	queue := root.Browser().Get("/admin").Want(200).Body
	apptest.Contains(t, queue, "A guest wrote this", true)
	apptest.Contains(t, queue, "/clear", false)
	root.Do("POST", "/admin/content/"+first.ID+"/decision", apptest.JSON{"action": "remove", "reason": "Rude"}).
		Want(204)
	site.Drain()
	apptest.Are(t, "what amy is told of that", kindsOf(amy), "comment")

	amy.Delete(p.Path())
	site.Drain()
	apptest.Are(t, "rows left", []int{site.Rows("comments"), site.Rows("imported_comments")}, 0, 0)
}

func kindsOf(member *apptest.Client) []string {
	type notification struct{ Kind string }
	all := apptest.All[notification](member, "/notifications")
	return apptest.Pluck(all, func(n notification) string { return n.Kind })
}

func TestADeletedMemberLeavesNothingOfAnImport(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	importEntries(t, site, withText(file("a", ""), source.Text{
		Body: "![](" + dataAddress(t, 11) + ")", Comments: []source.Comment{{Key: "1", Name: "Ann", Body: "Hi"}},
	}))
	amy.Do("POST", "/me/delete", apptest.JSON{"password": apptest.Password}).Want(204)
	site.Drain()
	for _, rows := range []string{"post_origins", "imported_files", "imported_comments", "redirects", "comments"} {
		apptest.Equal(t, rows, site.Rows(rows), 0)
	}
}
