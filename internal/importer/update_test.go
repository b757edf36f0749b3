package importer_test

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/importer"
	"plaza/internal/importer/source"
)

const essay = "A first line that is long enough.\n\nA second line that is long enough.\n\nA third that is long too."

func TestAChangedFileUpdatesItsPostAsARevision(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	importEntries(t, site, file("a", "Before"), file("b", "Soon", asDraft))
	first := postsOf(amy)["a"]
	bob.Put(first.Path() + "/like")

	changed := []source.Entry{file("a", "After, says @bob", titled("New")), file("b", "Out")}
	got := importEntries(t, site, changed...)
	apptest.Equal(t, "tally", got.Tally, importer.Tally{Published: 1, Known: 1, Updated: 1})
	p := amy.Read(first)
	apptest.Are[any](t, "post", []any{p.Title, p.Body, p.CreatedAt, p.Counts.Likes},
		"New", "After, says @bob", longAgo, 1)
	apptest.Are(t, "revisions", apptest.Pluck(amy.Revisions(p), func(r apptest.Revision) string { return r.Body }),
		"After, says @bob", "Before")
	apptest.Equal(t, "the draft's date", postsOf(amy)["b"].CreatedAt, longAgo)
	site.Drain()
	apptest.Contains(t, bob.Get("/notifications").Want(200).Body, "mention", false)

	apptest.Equal(t, "again", importEntries(t, site, changed...).Tally, importer.Tally{Known: 2})
	apptest.Equal(t, "version", amy.Read(p).Version, p.Version)

	got = importEntries(t, site, file("a", "After, says @bob", titled("New"), asDraft))
	apptest.Are(t, "hidden at its source", got.lines, "a.md updated was public, now private: draft is true")
	bob.Get(p.Path()).Want(404)
	importEntries(t, site, changed...)
	bob.Get(p.Path()).Want(200)
}

func TestAPostThatWasEditedOrDeletedOnTheSiteIsLeftAloneAndNamed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	all := func(body string) []source.Entry {
		return []source.Entry{
			file("edited", body), file("narrowed", body), file("deleted", body), file("scrapped", body, asDraft),
			file("pinned", body),
		}
	}
	importEntries(t, site, all("Before")...)
	posts := postsOf(amy)
	amy.Edit(posts["edited"], apptest.JSON{"body": "Mine"})
	amy.Edit(posts["narrowed"], apptest.JSON{"visibility": "private"})
	amy.Delete(posts["deleted"].Path())
	amy.Delete(posts["scrapped"].Path())
	amy.Put(posts["pinned"].Path() + "/pin")

	apptest.Are(t, "report", importEntries(t, site, all("After")...).lines,
		"edited.md left_alone it was edited on the site", "narrowed.md left_alone it was edited on the site",
		"deleted.md left_alone it was deleted on the site", "scrapped.md left_alone it was deleted on the site",
		"pinned.md updated")
	posts = postsOf(amy)
	apptest.Are[any](t, "posts", []any{len(posts), posts["edited"].Body, posts["narrowed"].Visibility},
		3, "Mine", "private")
	apptest.Are(t, "hidden at its source", importEntries(t, site, file("edited", "After", asDraft)).lines,
		"edited.md exposed draft is true")

	got := run(t, site.App, apptest.SourceOf(all("After")...), importer.Request{RestoreDeleted: true})
	apptest.Are(t, "restored", []int{got.Published, got.Drafts}, 1, 1)
	apptest.Equal(t, "its old address", leadsTo(site.Visitor(), "/deleted/"), pathOf(postsOf(amy)["deleted"]))
	apptest.Equal(t, "after that", importEntries(t, site, all("After")...).Known, 5)
}

func TestAPostIsKnownAfterAMoveButNeverOverwrittenByAnother(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Member("amy")
	undated, later := dated(time.Time{}), dated(longAgo.AddDate(1, 0, 0))
	for i, c := range []struct {
		name, site    string
		before, after source.Entry
		isSame        bool
	}{
		{"renamed", "", file("a", essay), file("moved", essay, titled("a")), true},
		{"retitled and redated", "", file("b", essay), file("b", essay+"!", titled("B"), later), true},
		{"another under its name", "", file("c", essay), file("c", "Other", titled("C"), later), false},
		{"another undated one", "", file("d", essay, undated), file("d", "Other", titled("D"), undated), false},
		{"on a new domain", "new.example", file("e", essay), file("e", essay+"!"), true},
		{"another blog's, of that name and day", "new.example", file("k", essay), file("k", "Other"), false},
		{"undated on a new domain", "new.example", file("f", essay, undated), file("f", essay+"!", undated), true},
		{"another blog's About", "new.example", file("g", essay, undated), file("g", "Other", undated), false},
		{"its translation", "new.example", file("h", "Hello"), file("h", "你好", titled("你好")), false},
		{"a record, with its line ends", "", apptest.Entry("i", "Mon\n"), apptest.Entry("i", "Mon\r\n\r\n"), true},
		{"a record with its title", "", apptest.Entry("j", "Monday"), apptest.Entry("j", "Tuesday"), false},
	} {
		importEntries(t, site, c.before)
		from := apptest.SourceOf(c.after)
		if c.site != "" {
			from.Site = fmt.Sprint(i, c.site)
		}
		apptest.Equal(t, c.name, run(t, site.App, from, importer.Request{}).Known == 1, c.isSame)
		again := run(t, site.App, from, importer.Request{})
		apptest.Are(t, c.name+", again", []int{again.Known, again.Updated, again.LeftAlone}, 1, 0, 0)
	}
}

func TestEntriesThatSayTheSameAreOnePostAndADraftDoesNotHoldItBack(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	twin, weekly := titled("Twin"), titled("Open thread")
	got := importEntries(t, site, file("draft", "Text", twin, asDraft), file("post", "Text", twin),
		file("week-1", "Go", weekly), file("week-2", "Go", weekly, dated(longAgo.AddDate(0, 0, 7))))
	apptest.Are(t, "report", got.lines, "draft.md skipped it is the same post as post.md")
	apptest.Equal(t, "the draft by itself", importEntries(t, site, file("draft", "Text", twin, asDraft)).Updated, 0)
	apptest.Are(t, "public", site.Visitor().Titles("/posts"), "Open thread", "Open thread", "Twin")

	importEntries(t, site, file("x", "", titled("Untouched"), asDraft), file("y", "", titled("Worked on"), asDraft))
	amy.Edit(postsOf(amy)["Worked on"], apptest.JSON{"title": "Reworked"})
	got = importEntries(t, site, file("x2", "", titled("Untouched")), file("y2", "", titled("Worked on")))
	apptest.Equal(t, "published", got.Published, 2)
	apptest.Are(t, "drafts", amy.Titles("/me/drafts"), "Reworked")
}

// asFirstRelease leaves of each origin what the first release stored: the digest of the title and the body.
func asFirstRelease(site *apptest.Site, posts map[string]apptest.Post) {
	site.Exec("UPDATE post_origins SET site = '', source_key = '', fingerprint = '', dated = 0")
	site.Exec("DELETE FROM redirects")
	for _, p := range posts {
		sum := sha256.Sum256(fmt.Appendf(nil, "[%q,%q]", p.Title, p.Body))
		site.Exec("UPDATE post_origins SET digest = $1 WHERE post_id = "+p.ID, sum[:])
	}
}

func TestPostsThatTheFirstReleaseImportedAreRecognised(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	const tagged, commented = "{% note %}Text{% endnote %}", "a {% comment %}b{% endcomment %}"
	importEntries(t, site, file("same", "Text"), file("tagged", tagged), file("changed", "Before"),
		file("edited", "Text"), file("leaked", "Text"), file("comment", commented), file("diary", "Monday"))
	posts := postsOf(amy)
	asFirstRelease(site, posts)
	amy.Edit(posts["edited"], apptest.JSON{"body": "Mine"})
	amy.Edit(posts["comment"], apptest.JSON{"tags": []string{"mine"}})

	hidden := file("comment", "a <!-- b -->")
	hidden.Post.Wordings = append(hidden.Post.Wordings, source.Wording{Title: "comment", Body: commented})
	now := []source.Entry{
		file("same", "Text"), withText(file("tagged", tagged), source.Text{Body: "> Text"}), file("changed", "After"),
		file("edited", "Text"), file("leaked", "Text", asDraft), hidden,
		file("next-day", "Tuesday", titled("diary"), dated(longAgo.Add(20*time.Hour))),
	}
	got := importEntries(t, site, now...)
	apptest.Are(t, "report", got.lines, "tagged.md updated", "changed.md updated",
		"edited.md left_alone it was edited on the site",
		"leaked.md updated was public, now private: draft is true",
		"comment.md exposed the text of its comments shows")
	apptest.Are(t, "published, and all", []int{got.Published, site.Rows("posts")}, 1, 8)
	apptest.Equal(t, "not shown as edited",
		site.Rows("posts WHERE updated_at = published_at AND id = "+posts["tagged"].ID), 1)
	for _, name := range []string{"same", "edited"} {
		apptest.Equal(t, name, leadsTo(site.Visitor(), "/"+name+"/"), pathOf(posts[name]))
	}
	apptest.Equal(t, "updated again", importEntries(t, site, now...).Updated, 0)
}
