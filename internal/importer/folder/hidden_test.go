package folder

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// wantDrafts checks that just the posts whose body is "hidden" are drafts.
func wantDrafts(t *testing.T, path string, count int) {
	t.Helper()
	entries := readAll(t, path)
	if len(entries) != count {
		t.Errorf("%d entries, want %d: %v", len(entries), count, places(entries))
	}
	for _, entry := range entries {
		if entry.Err != nil || entry.Post.Draft != (bodyOf(entry) == "hidden") {
			t.Errorf("%s is %+v, %v", entry.File, entry.Post, entry.Err)
		}
	}
}

func TestWhatFrontMatterHidesIsADraft(t *testing.T) {
	soon := time.Now().Add(time.Hour).Format(time.RFC3339)
	files := map[string]string{}
	for matter, body := range map[string]string{
		"expiryDate: 2020-01-01": "hidden", "expiryDate: 2200-01-01": "shown", "status: draft": "hidden",
		"Status: Private": "hidden", "status: publish": "shown", "status: evergreen": "hidden",
		"status: draft.": "hidden", "status: ｄｒａｆｔ": "hidden", "status: [draft]": "hidden", "state: Draft!": "hidden",
		"state: California": "shown", "publish: later": "hidden", "params: {private: true}": "hidden",
		"params: {private: false}": "shown", "params: {status: x}": "hidden", "hide: [toc]": "shown",
		"hide: [toc, everywhere]": "hidden", "visibility: paid": "hidden", "visibility: public": "shown",
		"publish: false": "hidden", "unlisted: true": "hidden", "date: 2020-01-01\npubDate: 2200-01-01": "hidden",
		"date: " + soon: "hidden", "published: 2020-01-01": "shown", "_build: {render: never}": "hidden",
		"build: {render: always}": "shown", "headless: true": "hidden",
	} {
		name := strings.NewReplacer(":", "", "\n", " ").Replace(matter) + ".md"
		files[name] = "---\n" + matter + "\n---\n" + body
	}
	wantDrafts(t, write(t, files), len(files))
}

func TestWhatAHugoSiteHidesIsADraft(t *testing.T) {
	root := write(t, map[string]string{
		"hugo.toml": `ignoreFiles = ['\.old\.md$']
			[[cascade]]
			draft = true
			[cascade._target]
			path = "/{diary,letters}/**"
			[[cascade]]
			draft = true
			[cascade.target]
			kind = "section"`,
		"content/diary/2020/a.md": "hidden", "content/posts/a.md": "shown", "content/posts/a.old.md": "hidden",
		"content/posts/trip/index.md": "shown", "content/posts/trip/notes.md": "hidden",
		"content/ideas/_index.md": "---\ncascade:\n  draft: true\n---\n", "content/ideas/deep/a.md": "hidden",
		"content/ideas/b.md": "---\ndraft: false\n---\nshown", "content/ideas/done/a.md": "shown",
		"content/ideas/done/_index.md": `{"cascade": [{"draft": false}]}`,
		"content/later/_index.md":      "+++\ndraft = true\n+++\n", "content/later/a.md": "hidden",
	})
	wantDrafts(t, root, 9)
	wantDrafts(t, filepath.Join(root, "content/ideas/deep"), 1)
	wantDrafts(t, filepath.Join(root, "content/diary/2020/a.md"), 1)
}

func TestWhatJekyllOrHexoHidesIsADraft(t *testing.T) {
	wantDrafts(t, write(t, map[string]string{
		"_config.yml": `
exclude: [todo.md, notes/]
collections: {recipes: {output: true}, people: {output: false}}
defaults:
  - {scope: {path: _posts/private/ok}, values: {published: true}}
  - {scope: {path: _posts/private, type: posts}, values: {published: false}}
  - {scope: {path: "", type: pages}, values: {layout: page}}`,
		"_posts/2020-01-01-a.md": "shown", "_posts/private/2020-01-01-a.md": "hidden",
		"_posts/private/ok/2020-01-01-a.md": "shown",
		"_posts/private/2020-01-01-b.md":    "---\npublished: true\n---\nshown",
		"todo.md":                           "---\n---\nhidden", "notes/a.md": "---\n---\nhidden",
		"_recipes/a.md": "---\n---\nshown", "_people/a.md": "---\n---\nhidden", "about.md": "---\n---\nshown",
	}), 9)
	wantDrafts(t, write(t, map[string]string{
		"_config.yml": "exclude:\nskip_render: raw/**", "source/_posts/a.md": "shown", "source/_posts/_b.md": "hidden",
		"source/raw/a.md": "hidden", "source/_discarded/a.md": "hidden",
	}), 4)
}

func TestAConfigurationThatCannotBeReadPublishesNothing(t *testing.T) {
	entries := readAll(t, write(t, map[string]string{"hugo.toml": "[cascade", "content/a.md": "a", "b.md": "b"}))
	wantError(t, entries[0].Err, "hugo.toml may mark it as a draft")
	if !errors.Is(entries[1].Err, entries[0].Err) {
		t.Errorf("the second file has an error of its own: %v", entries[1].Err)
	}
}

func TestOnlyAPostThatWaitsForItsPublishDateIsScheduled(t *testing.T) {
	planned := time.Date(2200, 1, 2, 0, 0, 0, 0, shanghai)
	for matter, scheduled := range map[string]bool{
		"publishDate: 2200-01-02": true, "date: 2020-01-01\npublish_at: 2200-01-02": true,
		"date: 2200-01-02\npublishDate: 2200-01-02": true,

		"date: 2200-01-02": false, "publishDate: 2200-01-02\ndraft: true": false,
		"publishDate: 2200-01-02\nparams: {private: true}": false, "publishDate: 2200-01-02\ndate: 2201-01-01": false,
		"publishDate: 2200-01-02\nexpiryDate: 2020-01-01": false,
	} {
		got := readFile(t, "a.md", "---\n"+matter+"\n---\nText")[0].Post
		if got.Scheduled != scheduled || got.Draft == scheduled || scheduled && !got.Date.Equal(planned) {
			t.Errorf("%q gives %+v on %v", matter, got.Audience, got.Date)
		}
	}
	locked := readFile(t, "a.md", "---\npublishDate: 2200-01-02\n---\n{% encrypt a %}b{% endencrypt %}")[0].Post
	if locked.Scheduled || !locked.Draft {
		t.Errorf("a locked post is %+v", locked.Audience)
	}
}
