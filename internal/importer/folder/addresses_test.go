package folder

import (
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"plaza/internal/importer/source"
)

func TestOldAddressesAreThoseOfTheGenerator(t *testing.T) {
	const (
		hugo, jekyll, hexo = "hugo.toml", "_config.yml", "_config.yaml"
		languages          = "[languages.en]\n[languages.fr-CA]\n"
		dated              = "date: 2020-03-04T23:30:00-08:00\n"
	)
	for _, c := range []struct{ name, config, file, matter, want string }{
		{hugo, "baseURL = 'https://a.test/blog/'", "content/posts/A b (c).md", "", "/blog/posts/a-b-c/"},
		{hugo, "", "content/posts/trip/index.md", "slug: My Trip!", "/posts/my-trip/"},
		{hugo, "", "content/posts/a.md", "url: own/a\naliases: [/old, b]", "/own/a/ /old /own/b"},
		{"config.toml", "base_url = 'https://a.test'", "content/a.md", "path: 2020/b", "/2020/b/"},
		{hugo, "uglyURLs = true\ndisablePathToLower = true", "content/posts/Ab.md", "", "/posts/Ab.html"},
		{hugo, languages, "content/posts/a.fr-ca.md", "", "/fr-ca/posts/a/"},
		{"config/_default/languages.yaml", "{en: {}, fr-CA: {}}", "content/a.fr-ca.md", "", "/fr-ca/a/"},
		{hugo, "defaultContentLanguageInSubdir = true\n" + languages, "content/a.md", "", "/en/a/"},
		{hugo, "[languages.de]\ncontentDir = 'de'", "de/posts/a.md", "", "/de/posts/a/"},
		{hugo, "removePathAccents = true\npermalinks.posts = '/:year/:month/:day/:slug/'", "content/posts/a.md",
			dated + "title: Héllo, 世界 & C++", "/2020/03/04/hello-世界-c/ /2020/03/04/hello-世界-c++/"},
		{hugo, "permalinks.page.posts = '/:sections/:06/:monthname/:yearday/:filename.html'", "content/posts/b/a.md",
			dated, "/posts/20/march/64/a.html"},
		{hugo, "frontmatter.date = [':filename']\npermalinks.posts = ':year/:slugorcontentbasename'",
			"content/posts/2019-01-02-a.md", "", "/2019/a/"},
		{hugo, "[[permalinks]]\npattern = '/z/:contentbasename'\ntarget.path = '/posts/**'", "content/posts/a.md", "",
			"/z/a/"},

		{jekyll, "baseurl: /blog", "news/_posts/2020-01-02-A b.md", "categories: Go web",
			"/blog/news/go/web/2020/01/02/A-b.html"},
		{jekyll, "permalink: pretty\ntimezone: Asia/Tokyo", "_posts/2020-03-04-a.md", dated, "/2020/03/05/a/"},
		{jekyll, "permalink: pretty", "_posts/2020-03-04-a.md", dated, "/2020/03/04/a/ /2020/03/05/a/"},
		{jekyll, "permalink: /:short_year/:i_month/:y_day/:slug", "_posts/2020-01-02-a.md", "slug: B_c",
			"/20/1/002/b-c"},
		{jekyll, "defaults: [{values: {permalink: '/p/:title/'}}]", "_posts/2020-01-02-a.md", "redirect_from: [/b/]",
			"/p/a/ /b/"},
		{jekyll, "collections: {recipes: {output: true}}", "_recipes/soup/a.md", "", "/recipes/soup/a.html"},
		{jekyll, "permalink: pretty", "me/about.md", "", "/me/about/"},
		{jekyll, "", "_drafts/a.md", "", ""},

		{hexo, "url: https://a.test/blog", "source/_posts/b/A_c.md", "date: 2020-03-04\nalias: old/",
			"/blog/2020/03/04/b/A_c/ /blog/old/"},
		{hexo, "permalink: :category/:post_title.html\ncategory_map: {生活: life}", "source/_posts/a.md",
			"title: Hé, you\ncategories: [Big Cat, 生活]", "/Big-Cat/life/he-you.html"},
		{hexo, "permalink: :hash/", "source/_posts/a.md", "date: 2020-01-01", "/8eecf2dbed4f/"},
		{hexo, "permalink: :lang/:abbrlink/:name\nnew_post_name: :year-:month-:day-:title.md\n" +
			"permalink_defaults: {lang: en}", "source/_posts/2020-01-02-a.md", "abbrlink: 0e12", "/en/0e12/a"},
		{hexo, "permalink: p/:abbrlink/", "source/_posts/a.md", "", ""},
		{hexo, "", "source/_posts/a.md", "permalink: own/a/", "/own/a/"},
		{hexo, "", "source/about/index.md", "", "/about/"},

		{"notes.txt", "", "content/posts/a.md", "", "/posts/a/"},
		{"notes.txt", "", "_posts/2020-01-02-a.md", "", "/2020/01/02/a.html"},
		{"notes.txt", "", "2020-01-02-a.md", "slug: b", ""},
		{"notes.txt", "", "a.md", "url: https://a.test/b\npermalink: /c/\naliases: [d]", "/c/ /d"},
	} {
		root := write(t, map[string]string{c.name: c.config, c.file: "---\n" + c.matter + "\n---\nText"})
		entry := byFile(t, root)[c.file]
		if got := strings.Join(entry.Post.Addresses, " "); got != c.want || entry.Err != nil {
			t.Errorf("%s with %q is at %q, %v; want %q", c.file, c.config, got, entry.Err, c.want)
		}
	}
}

func TestListsOfTagsAndFeedsAreKnown(t *testing.T) {
	const page = "---\ntags: [Big Cat]\ncategories: [life]\n---\nText"
	for _, c := range []struct {
		files map[string]string
		pages map[string]string
		feeds []string
	}{
		{
			map[string]string{"hugo.toml": "permalinks.term.tags = '/t/:slug'", "content/posts/a.md": page},
			map[string]string{"/t/big-cat/": "Big Cat", "/categories/life/": "life"}, []string{"/posts/index.xml"},
		},
		{
			map[string]string{"_config.yml": "baseurl: /b\njekyll-archives: {}", "_posts/2020-01-02-a.md": page},
			map[string]string{"/b/tag/big-cat/": "Big Cat", "/b/category/life/": "life"}, []string{"/b/feed.xml"},
		},
		{
			map[string]string{"_config.yml": "tag_dir: t\nfeed: {path: news.xml}", "source/_posts/a.md": page},
			map[string]string{"/t/Big-Cat/": "Big Cat", "/categories/life/": "life"}, []string{"/news.xml"},
		},
	} {
		found, entries := readWith(t, write(t, c.files), local)
		if !maps.Equal(entries[0].Post.TagPages, c.pages) || !slices.Equal(found.Feeds, c.feeds) {
			t.Errorf("%s has %v and %q", found.Format, entries[0].Post.TagPages, found.Feeds)
		}
	}
}

func TestAPostIsTheSameHoweverMuchOfItsSiteIsImported(t *testing.T) {
	for key, config := range map[string][2]string{
		"content/posts/a/index.md": {"hugo.toml", ""}, "content/posts/b.md": {"notes.txt", ""},
		"source/_posts/a.md": {"_config.yml", ""}, "source/_posts/b.md": {"notes.txt", ""},
		"_posts/2020-01-02-a.md": {"notes.txt", ""}, "news/_posts/2020-01-02-a.md": {"_config.yml", ""},
		"blog/a.md": {"hugo.toml", "contentDir = 'blog'"},
	} {
		around := write(t, map[string]string{"site/" + key: "Text", "site/" + config[0]: config[1]})
		for path := filepath.Join(around, "site", key); path != filepath.Dir(around); path = filepath.Dir(path) {
			found, entries := readWith(t, path, local)
			if entries[0].Post.Key != key || found.Site != filepath.Join(around, "site") {
				t.Errorf("%s gives %q of %s", path, entries[0].Post.Key, found.Site)
			}
		}
	}
}

func TestASiteIsKnownByItsConfiguredAddress(t *testing.T) {
	root := write(t, map[string]string{
		"a/_config.yml": "url: https://A.test\nbaseurl: /blog/", "a/_posts/2020-01-02-a.md": "Text",
		"b/_config.yml": "url: http://yoursite.com", "b/source/CNAME": "b.test\n", "b/source/_posts/a.md": "Text",
	})
	named := &url.URL{Scheme: "https", Host: "c.test", Path: "/old/"}
	for _, c := range []struct {
		folder    string
		old       *url.URL
		site, url string
	}{
		{"a", nil, "a.test/blog", "https://A.test/blog/"},
		{"a", named, "a.test/blog", "https://c.test/old/"},
		{"b", nil, filepath.Join(root, "b"), "https://b.test/"},
	} {
		found, _ := readWith(t, filepath.Join(root, c.folder), source.Options{OldURL: c.old})
		if found.Site != c.site || found.URL.String() != c.url {
			t.Errorf("%s is %s at %v", c.folder, found.Site, found.URL)
		}
	}
	found, entries := readWith(t, root, local)
	if found.Site != root || found.URL != nil || entries[0].Post.Key != "a/_posts/2020-01-02-a.md" {
		t.Errorf("two sites are %s at %v, with %q", found.Site, found.URL, entries[0].Post.Key)
	}
}

func TestWhatStandsOutsideASitesPostsIsAPage(t *testing.T) {
	const dated = "---\ndate: 2020-01-02\n---\n"
	for _, files := range []map[string]string{
		{
			"hugo.toml": "", "content/about.md": "page", "content/me/index.md": dated + "page",
			"content/docs/a.md": "page", "content/trips/a.md": dated + "post", "content/posts/a.md": "post",
			"content/posts/b.md": "---\ntype: page\n---\npage",
		},
		{"hugo.toml": "", "content/a.md": dated + "post", "content/about.md": "page"},
		{"_config.yml": "", "about.md": "page", "_posts/2020-01-02-a.md": "post"},
		{"_config.yml": "", "source/about/index.md": dated + "page", "source/_posts/a.md": "post"},
		{"about.md": "---\nlayout: page\n---\npost", "notes/a.md": "post"},
	} {
		for _, entry := range readAll(t, write(t, files)) {
			if entry.Post.Page != (bodyOf(entry) == "page") {
				t.Errorf("%s: page is %v", entry.File, entry.Post.Page)
			}
		}
	}
}
